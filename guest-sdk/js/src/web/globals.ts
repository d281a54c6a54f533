// Replaces the few of the engine's globals that do not suit a long-lived instance.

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

  // The engine prints an error with a place in the runtime, not in the script.
  for (const level of ["debug", "log", "info", "warn", "error"] as const) {
    const print = console[level];
    console[level] = (...values) => print(...values.map((value) => (value instanceof Error ? explain(value) : value)));
  }
}
