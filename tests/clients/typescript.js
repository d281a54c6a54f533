// Uses the server through an official TypeScript client, and prints what it saw for tests/it/clients/real.rs.

import { renameSync } from "node:fs";

const { sdk, server, era, staged, live } = JSON.parse(process.argv[2]);
const patience = { timeout: 180_000 };
const seen = {};

async function importAll(modules) {
  return Object.assign({}, ...(await Promise.all(modules.map((name) => import(name)))));
}

async function loadSdk() {
  if (sdk === "typescript-2") {
    const all = await importAll(["@modelcontextprotocol/client", "@modelcontextprotocol/client/stdio"]);
    return { ...all, elicit: "elicitation/create" };
  }
  const parts = ["client/index.js", "client/stdio.js", "client/streamableHttp.js", "types.js"];
  const all = await importAll(parts.map((part) => `@modelcontextprotocol/sdk/${part}`));
  return { ...all, elicit: all.ElicitRequestSchema };
}

const { Client, StdioClientTransport, StreamableHTTPClientTransport, elicit } = await loadSdk();
const changed = Promise.withResolvers();
const listening = Promise.withResolvers();
const client = new Client(
  { name: "tests", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: era === "modern" ? "auto" : "legacy" },
    listChanged: { tools: { onChanged: (error, tools) => (error ? changed.reject(error) : changed.resolve(tools)) } },
  },
);
client.setRequestHandler(elicit, (request) => {
  seen.question = request.params.message;
  return { action: "accept", content: { name: "Ada" } };
});

// An old HTTP client opens its stream of notifications in the background, after it has connected.
async function fetchAndNoticeStream(url, request) {
  const response = await fetch(url, request);
  if (request.method === "GET") listening.resolve();
  return response;
}
if (!server.url || era === "modern") listening.resolve();

function call(name, args, options = {}) {
  const [params, all] = [{ name, arguments: args }, { ...patience, ...options }];
  return sdk === "typescript-2" ? client.callTool(params, all) : client.callTool(params, undefined, all);
}

const http = { requestInit: { headers: server.headers }, fetch: fetchAndNoticeStream };
const transport = server.url
  ? new StreamableHTTPClientTransport(new URL(server.url), http)
  : new StdioClientTransport(server);
await client.connect(transport, patience);
seen.era = client.getProtocolEra?.() ?? "legacy";
seen.tools = (await client.listTools({}, patience)).tools.map((tool) => tool.name);
seen.resources = (await client.listResources({}, patience)).resources.map((resource) => resource.uri);
seen.counted = (await call("word_count", { text: "naïve" })).structuredContent;
seen.failed = (await call("fail", { text: "no" })).isError;

const form = { type: "object", properties: { name: { type: "string" } } };
const question = { message: "Who is there?", requestedSchema: form };
const asked = await call("ask", { requests: { who: { method: "elicitation/create", params: question } } });
seen.answer = JSON.parse(asked.content[0].text).inputResponses.who.content;

await listening.promise;
renameSync(staged, live);
setTimeout(() => changed.reject(new Error("no list_changed arrived")), patience.timeout).unref();
seen.announced = (await changed.promise).some((tool) => tool.name === "late");
seen.late = (await call("late", {})).content[0].text;

await client.close();
console.log(JSON.stringify(seen));
