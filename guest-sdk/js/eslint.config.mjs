import repository from "../../eslint.config.mjs";

// A tools folder has no tsconfig.json, so a reference is the only way for a script to name its types.
export default [...repository, { rules: { "@typescript-eslint/triple-slash-reference": "off" } }];
