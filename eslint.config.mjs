// Lint rules for all JavaScript and TypeScript in the repository.

import { createRequire } from "node:module";

// The linter's packages are installed with the other test tools.
const require = createRequire(new URL("tests/", import.meta.url));
const globals = require("globals");

export default [
  { ignores: ["**/target/", "**/dist/"] },
  require("@eslint/js").configs.recommended,
  ...require("typescript-eslint").configs.recommended,
  { languageOptions: { globals: globals.node } },
];
