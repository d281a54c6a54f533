// The parts of the API that the shared behaviour fixture does not reach.

import { audio, block, files, image, prompt, resource, result, s, store, tool } from "mcp-wasm:tool";

const bytes = new Uint8Array([0, 1, 2, 3]).subarray(1);

tool(
  "declared",
  {
    title: "Declared",
    input: {
      code: s
        .string()
        .min(2)
        .max(3)
        .regex(/^[a-z]+$/),
      tags: s.array(s.string()).max(2).default([]),
      note: s.string().nullable().optional(),
      sizes: s.record(s.bigint()).optional(),
      raw: s.json({ type: "array", uniqueItems: true }).optional(),
    },
    destructive: false,
    longRunning: true,
  },
  (input) => {
    input.tags.push("seen");
    return { ...input, kinds: Object.values(input.sizes ?? {}).map((size) => typeof size) };
  },
);

tool("numbers", { input: { integer: s.integer().optional(), number: s.number().optional(), any: s.json() } }, (input) =>
  Object.values(input).map((value) => `${typeof value} ${value}`),
);

const RESULTS: Record<string, unknown> = {
  nothing: undefined,
  null: null,
  collections: { map: new Map([["a", 1n << 64n]]), set: new Set([1]), date: new Date(0), half: "👍".slice(0, 1) },
  blocks: ["a", audio(bytes, "audio/wav"), block({ type: "resource_link", uri: "a://b", name: "b" })],
  both: result({ n: 1 }, image(bytes, "image/png")),
  bytes,
};
tool("returning", { input: { what: s.string() } }, ({ what }) => RESULTS[what]);

tool("use_store", {}, () => {
  for (let index = 0; index < 1100; index++) store.set(`page/${index}`, index);
  store.set("value", { big: 1n << 60n });
  store.setBytes("bytes", bytes);
  store.delete("page/0");
  return {
    value: store.get("value"),
    bytes: store.getBytes("bytes") instanceof Uint8Array && [...store.getBytes("bytes")!],
    has: [store.has("page/0"), store.has("page/1")],
    keys: store.keys("page/").length,
    counter: [store.increment("n"), store.increment("n", 5), store.get("n")],
  };
});
tool("fill_store", {}, () => store.set("large", "x".repeat(2 << 20)));

tool("use_files", {}, () => {
  files.makeFolder("~/a/b/");
  files.write("~/a/large", new Uint8Array(3 << 20).fill(7));
  files.write("~/a/draft", "one");
  files.append("~/a/draft", " two");
  files.rename("~/a/draft", "~/a/b/final");
  const listed = files.list("~/a");
  const { kind, size, modified } = files.stat("~/a/large");
  const large = files.readBytes("~/a/large");
  files.remove("~/a/large");
  const recent = Math.abs(Date.now() - Number(modified)) < 600_000;
  return { listed, kind, size, recent, read: [large.length, large.at(-1)], left: files.exists("~/a/large") };
});
tool("read", { input: { path: s.string() } }, ({ path }) => files.readText(path));

let started = 0;
tool("interview", {}, async (_, context) => {
  const run = ++started;
  const [person, roots] = await Promise.all([context.ask("Who?", { name: s.string() }), context.request("roots/list")]);
  const sure = await context.ask(`Is ${person?.name} right?`);
  return { run, name: person?.name, roots: roots.roots, sure: sure !== undefined };
});

resource("item://{id}", { complete: { id: async (typed) => [`${typed}1`] } }, ({ id }) =>
  id === "1" ? { id } : undefined,
);

prompt("chat", { input: { tone: s.enum(["warm", "dry"]).default("warm") } }, ({ tone }) => [
  `Be ${tone}.`,
  { role: "assistant", content: image(bytes, "image/png") },
]);
