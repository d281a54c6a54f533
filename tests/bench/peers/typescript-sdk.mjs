// An unsandboxed server on the official TypeScript SDK.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

import { countPrimes } from "../guests/_primes.js";

const server = new McpServer({ name: "bench", version: "1.0.0" });
const reply = (text) => ({ content: [{ type: "text", text }] });
server.registerTool("echo", { description: "Return the text.", inputSchema: { text: z.string() } }, ({ text }) =>
  reply(text),
);
server.registerTool("primes", { description: "Count primes.", inputSchema: { below: z.number() } }, ({ below }) =>
  reply(String(countPrimes(below))),
);
await server.connect(new StdioServerTransport());
