// One HTTP exchange over `wasi:http`, dropping every handle that it takes.

import { handle } from "wasi:http/outgoing-handler@0.2.12";
import { Fields, type IncomingResponse, OutgoingBody, OutgoingRequest } from "wasi:http/types@0.2.12";

import { toBytes } from "../encoding.ts";
import { hostError } from "../errors.ts";
import { ready } from "./poll.ts";

export interface Outgoing {
  url: URL;
  method: string;
  headers: Headers;
  body: Uint8Array | undefined;
  signal: AbortSignal;
}

export interface Incoming {
  status: number;
  headers: [string, string][];
  body: ReadableStream<Uint8Array<ArrayBuffer>>;
}

const READ_SIZE = 1n << 18n;
/** A body this small is read to its end, which frees its connection, even if the script never looks at it. */
const READ_AHEAD = 1 << 20;

/** Throws the host's errors as they come; see `hostError`. */
export async function exchange({ url, method, headers, body, signal }: Outgoing): Promise<Incoming> {
  const fields = [...headers].map(([name, value]): [string, Uint8Array] => [
    name,
    Uint8Array.from(value, (character) => character.charCodeAt(0)),
  ]);
  const request = new OutgoingRequest(Fields.fromList(fields));
  request.setMethod({ tag: "other", val: method });
  request.setScheme({ tag: url.protocol === "https:" ? "HTTPS" : "HTTP" });
  request.setAuthority(url.host);
  request.setPathWithQuery(url.pathname + url.search);

  let unfinished = body && request.body();
  try {
    using future = handle(request, undefined);
    try {
      if (body && unfinished) {
        await upload(unfinished, body, signal);
        const finished = unfinished;
        unfinished = undefined;
        OutgoingBody.finish(finished, undefined);
      }
    } catch (thrown) {
      // A refusal or an early reply closes the stream, and the response says why.
      hostError(thrown);
    }
    await ready(future, signal);
    const outcome = future.get().val;
    if (outcome.tag === "err") throw { payload: outcome.val };
    return receive(outcome.val, url, signal);
  } finally {
    unfinished?.[Symbol.dispose]();
  }
}

async function upload(body: OutgoingBody, bytes: Uint8Array, signal: AbortSignal): Promise<void> {
  using stream = body.write();
  for (let sent = 0; sent < bytes.length;) {
    await ready(stream, signal);
    const chunk = bytes.subarray(sent, sent + Number(stream.checkWrite()));
    stream.write(chunk);
    sent += chunk.length;
  }
}

function receive(response: IncomingResponse, url: URL, signal: AbortSignal): Incoming {
  const handles = new DisposableStack();
  const status = handles.use(response).status();
  const headers = Array.from(handles.use(response.headers()).entries(), ([name, value]): [string, string] => [
    name,
    Array.from(value, (byte) => String.fromCharCode(byte)).join(""),
  ]);
  const stream = handles.use(handles.use(response.consume()).stream());
  const cancelled = new AbortController();
  const stopped = AbortSignal.any([signal, cancelled.signal]);
  let pulling: Promise<void> | undefined;

  async function pull(controller: ReadableStreamDefaultController<Uint8Array<ArrayBuffer>>): Promise<void> {
    try {
      let chunk;
      while ((chunk = stream.read(READ_SIZE)).length === 0) await ready(stream, stopped);
      stopped.throwIfAborted();
      controller.enqueue(toBytes(chunk));
    } catch (thrown) {
      handles.dispose();
      if (cancelled.signal.aborted) return;
      const { code, detail } = hostError(thrown);
      if (code === "closed") controller.close();
      else controller.error(new TypeError(`the response from ${url.host} broke off: ${detail}`));
    }
  }

  const source: UnderlyingDefaultSource<Uint8Array<ArrayBuffer>> = {
    pull: (controller) => (pulling = pull(controller)),
    async cancel() {
      cancelled.abort();
      // A stream cannot be dropped before its pollable is.
      await pulling;
      handles.dispose();
    },
  };
  const body = new ReadableStream(source, { highWaterMark: READ_AHEAD, size: (chunk) => chunk.length });
  return { status, headers, body };
}
