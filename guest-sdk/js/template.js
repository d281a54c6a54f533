// @ts-check
/// <reference path="./_mcp-wasm.d.ts" />
import { s, tool } from "mcp-wasm:tool";

tool(
  "greet",
  {
    description: "Greet someone by name.",
    input: { name: s.string().describe("Who to greet.") },
    readOnly: true,
  },
  ({ name }) => `Hello, ${name}!`,
);
