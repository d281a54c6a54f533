// Given only a server's URL, signs in with the official TypeScript client, and prints what the user then sees.
//
//   node sign-in.mjs URL USER

import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import assert from "node:assert/strict";

const [url, user] = process.argv.slice(2);
// Never visited: the code is read from the redirect.
const redirectUrl = "http://127.0.0.1/callback";
const saved = {};

const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "tests", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  async redirectToAuthorization(page) {
    page.searchParams.set("login_hint", user);
    const response = await fetch(page, { redirect: "manual" });
    saved.code = new URL(response.headers.get("location")).searchParams.get("code");
  },
};

const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "tests", version: "1" });

const first = newTransport();
await assert.rejects(newClient().connect(first), UnauthorizedError);
await first.finishAuth(saved.code);

const client = newClient();
await client.connect(newTransport());
const tools = (await client.listTools()).tools.map(({ name }) => name);

// A token that the server no longer takes is refreshed, and the session goes on.
saved.tokens.access_token = "stale";
const caller = (await client.callTool({ name: "whoami", arguments: {} })).content[0].text;

console.log(JSON.stringify({ tools, caller }));
await client.close();
