// `fetch`, on the engine's Request and Response.
//
// The engine's own is made for instances that serve one request: it follows no redirect, gives no reason for a
// failure, and never drops a handle.

import { hostError } from "../errors.ts";
import { type Incoming, type Outgoing, exchange } from "./http.ts";

const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const WITHOUT_BODY = [204, 205, 304];
const DEFAULT_HEADERS = { accept: "*/*", "user-agent": "mcp-wasm-host" };
const BODY_HEADERS = ["content-encoding", "content-language", "content-length", "content-location", "content-type"];
const CREDENTIALS = ["authorization", "cookie"];

export async function fetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  // Made before the first `await`, while the caller's line is still on the stack.
  const failure = new TypeError();
  const request = new Request(input, init);

  const { method, signal } = request;
  const outgoing: Outgoing = {
    url: new URL(request.url),
    method,
    signal,
    headers: new Headers(request.headers),
    body: undefined,
  };
  const fail = (reason: string) =>
    Object.assign(failure, { message: `fetch from ${outgoing.url.host} failed: ${reason}` });
  if (request.body) outgoing.body = new Uint8Array(await request.arrayBuffer());
  if (outgoing.body || /^(POST|PUT|PATCH)$/.test(method)) {
    outgoing.headers.set("content-length", String(outgoing.body?.length ?? 0));
  }
  for (const [name, value] of Object.entries(DEFAULT_HEADERS)) {
    if (!outgoing.headers.has(name)) outgoing.headers.set(name, value);
  }

  for (let redirects = 0; ; redirects++) {
    const { protocol, username, password } = outgoing.url;
    if (protocol !== "http:" && protocol !== "https:") throw fail(`it takes http and https URLs, not ${protocol}`);
    if (username || password) throw fail("send credentials in an Authorization header, not in the URL");
    signal.throwIfAborted();
    const incoming = await exchange(outgoing).catch((thrown) => {
      throw fail(hostError(thrown).detail);
    });
    const location = REDIRECTS.includes(incoming.status) && header(incoming, "location");
    if (!location || init?.redirect === "manual") return toResponse(incoming, outgoing, redirects > 0);
    await incoming.body.cancel();
    if (init?.redirect === "error") throw fail("it redirects");
    if (redirects === MOST_REDIRECTS) throw fail(`more than ${MOST_REDIRECTS} redirects`);
    redirect(outgoing, incoming.status, new URL(location, outgoing.url));
  }
}

function redirect(outgoing: Outgoing, status: number, url: URL): void {
  const { method, headers } = outgoing;
  if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
    outgoing.method = "GET";
    outgoing.body = undefined;
    for (const name of BODY_HEADERS) headers.delete(name);
  }
  if (url.origin !== outgoing.url.origin) for (const name of CREDENTIALS) headers.delete(name);
  outgoing.url = url;
}

function toResponse(incoming: Incoming, { url, method }: Outgoing, redirected: boolean): Response {
  const { status, headers } = incoming;
  const encoding = header(incoming, "content-encoding")?.toLowerCase();
  let body: ReadableStream | null = method === "HEAD" || WITHOUT_BODY.includes(status) ? null : incoming.body;
  if (body && (encoding === "gzip" || encoding === "deflate"))
    body = body.pipeThrough(new DecompressionStream(encoding));
  return Object.defineProperties(new Response(body, { status, headers }), {
    url: { value: url.href.replace(/#.*/, "") },
    redirected: { value: redirected },
  });
}

function header({ headers }: Incoming, wanted: string): string | undefined {
  return headers.find(([name]) => name.toLowerCase() === wanted)?.[1];
}
