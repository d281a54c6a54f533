// Built into one component, with a helper and a library, by make/js.mk.

import { env, needs, resource, s, tool } from "mcp-wasm:tool";

import { exclaim } from "./_punctuation.ts";

needs({ kind: "env", value: "GREETING", reason: "How to greet" });

const greeting = env.GREETING ?? "Hello";
const seeds = [Math.random(), crypto.randomUUID()];
let calls = 0;

tool("greet", { input: { name: s.string() } }, ({ name }) => exclaim(`${greeting}, ${name}`));
tool("count", {}, () => ++calls);
tool("seeds", {}, () => seeds);
tool("crash", {}, () => exclaim(""));
resource("standalone://greeting", {}, () => greeting);
