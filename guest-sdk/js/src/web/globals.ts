// Replaces the few of the engine's globals that do not suit a long-lived instance, and fills the gaps that
// everyday use of `fetch` would hit.

import { explain } from "../errors.ts";
import { fetch } from "./fetch.ts";
import { timers } from "./timers.ts";

export function installGlobals(): void {
  Object.assign(globalThis, timers, { fetch });

  // On our timers, so that waiting for it is not taken for a promise that will never settle.
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    timers.setTimeout(() => controller.abort(new DOMException("The operation timed out.", "TimeoutError")), delay);
    return controller.signal;
  };

  // The engine's own returns normally and leaves its exception pending, which later aborts the instance.
  AbortSignal.prototype.throwIfAborted = function () {
    if (this.aborted) throw this.reason;
  };

  // The engine's own takes the signals as separate arguments, and does not check them.
  const any = AbortSignal.any as unknown as (...signals: AbortSignal[]) => AbortSignal;
  AbortSignal.any = ([...signals]) => {
    if (!signals.every((signal) => signal instanceof AbortSignal)) throw new TypeError("expected an array of signals");
    return any(...signals);
  };

  Object.assign(ReadableStream.prototype, { [Symbol.asyncIterator]: chunks });

  // The engine prints an error with a place in the runtime, not in the script.
  for (const level of ["debug", "log", "info", "warn", "error"] as const) {
    const print = console[level];
    console[level] = (...values) => print(...values.map((value) => (value instanceof Error ? explain(value) : value)));
  }
}

async function* chunks(this: ReadableStream): AsyncGenerator {
  const reader = this.getReader();
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel();
  }
}
