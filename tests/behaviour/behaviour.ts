// The shared behaviour fixture, in TypeScript. tests/it/sdk_behaviour.rs holds what each part must do.

import { ToolError, env, files, image, prompt, resource, s, store, tool } from "mcp-wasm:tool";

tool(
  "echo",
  {
    description: "Return the text unchanged.",
    input: { text: s.string().describe("The text to return.") },
    readOnly: true,
  },
  ({ text }) => text,
);

tool("add", { input: { a: s.bigint(), b: s.bigint() }, output: s.bigint() }, ({ a, b }) => a + b);

tool(
  "greet",
  { input: { name: s.string(), greeting: s.string().default("Hello") } },
  ({ name, greeting }) => `${greeting}, ${name}!`,
);

tool("paint", { input: { colour: s.enum(["red", "green"]) } }, ({ colour }) => colour);

tool(
  "stats",
  { input: { values: s.array(s.number()) }, output: s.object({ count: s.integer(), total: s.number() }) },
  ({ values }) => ({ count: values.length, total: values.reduce((sum, value) => sum + value, 0) }),
);

tool("distance", { input: { point: s.object({ x: s.number(), y: s.number() }) } }, ({ point }) =>
  Math.hypot(point.x, point.y),
);

tool("refuse", { input: { reason: s.string() } }, ({ reason }) => {
  throw new ToolError(reason);
});

tool("crash", {}, () => {
  throw new Error("boom");
});

tool("pixel", {}, () => image(new Uint8Array([0x89, 0x50, 0x4e, 0x47]), "image/png"));

tool("chatter", {}, () => {
  console.log("chatter on stdout");
  return "done";
});

let calls = 0;
tool("count", {}, () => ++calls);

tool("random", {}, () => String(Math.random()));

tool("remember", { input: { key: s.string(), value: s.string() } }, ({ key, value }) => {
  store.set(key, value);
  return "ok";
});

tool("recall", { input: { key: s.string() } }, ({ key }) => store.get<string>(key) ?? "nothing");

tool("read_text", { input: { path: s.string() } }, ({ path }) => files.readText(path));

tool("write_text", { input: { path: s.string(), text: s.string() } }, ({ path, text }) => {
  files.write(path, text);
  return "ok";
});

tool("variable", { input: { name: s.string() } }, ({ name }) => env[name] ?? "unset");

tool("download", { input: { url: s.string() } }, async ({ url }) => (await fetch(url)).text());

tool("work", { input: { steps: s.integer() } }, ({ steps }, context) => {
  for (let step = 1; step <= steps; step++) context.progress(step, steps);
  context.log("info", "worked");
  return "done";
});

tool("ask_name", {}, async (_, context) => {
  const answer = await context.ask("What is your name?", { name: s.string() });
  return answer ? `Hello, ${answer.name}!` : "No name given.";
});

resource("behaviour://readme", {}, () => "Read me.");
resource("behaviour://bytes", {}, () => new Uint8Array([0x00, 0x01, 0xff]));
resource("behaviour://shout/{word}", {}, ({ word }) => word.toUpperCase());

prompt(
  "review",
  { input: { title: s.string() }, complete: { title: ["alpha", "alps", "beta"] } },
  ({ title }) => `Review ${title}.`,
);
