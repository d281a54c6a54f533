// The driver overwrites the edit's number, and also serves this file as TypeScript.
import { s, tool } from "mcp-wasm:tool";
import { countPrimes } from "./_primes.js";

const input = { text: s.string() };
tool("echo", { description: "Return the text.", input }, ({ text }) => text);
tool("version", { description: "Say which edit this is.", input }, ({ text }) => `edit 000000: ${text}`);
tool("primes", { description: "Count the primes below a number.", input: { below: s.integer() } }, ({ below }) =>
  String(countPrimes(below)),
);
