// Ways to use `fetch`.

import { s, tool } from "mcp-wasm:tool";

const url = s.string();

tool("request", { input: { url, init: s.json<RequestInit>().optional() } }, async ({ url, init }) => {
  const response = await fetch(url, init);
  const { status, ok, redirected, headers } = response;
  return { status, ok, redirected, url: response.url, tag: headers.get("x-tag"), text: await response.text() };
});

tool("bodies", { input: { url } }, async ({ url }) => {
  const form = new FormData();
  form.append("file", new Blob(["in a blob"]), "a.txt");
  for (const body of [new URLSearchParams({ q: "a b" }), form, new Uint8Array(3 << 20)]) {
    await fetch(new Request(url, { method: "POST", body }));
  }
});

tool("together", { input: { urls: s.array(url) } }, ({ urls }) =>
  Promise.all(urls.map(async (url) => (await (await fetch(url)).arrayBuffer()).byteLength)),
);

tool("impatient", { input: { url } }, async ({ url }) =>
  (await fetch(url, { signal: AbortSignal.timeout(50) })).text(),
);

tool("first_chunk", { input: { url } }, async ({ url }) => {
  for await (const chunk of (await fetch(url)).body!) return new TextDecoder().decode(chunk);
});

tool("many", { input: { url, times: s.integer() } }, async ({ url, times }) => {
  let good = 0;
  // The bodies are never read.
  for (let index = 0; index < times; index++) good += Number((await fetch(url)).ok);
  return good;
});
