// Lets promises wait for WASI pollables, which the engine's event loop does not take from JavaScript.

import { subscribeDuration } from "wasi:clocks/monotonic-clock@0.2.12";
import { type Pollable, poll } from "wasi:io/poll@0.2.12";

import { timers } from "./timers.ts";

/** How long one poll may block, and so how late a timer can be while a request is in flight. */
const SLICE_NANOSECONDS = 10_000_000n;

const waiting = new Map<Pollable, () => void>();
let scheduled = false;

export async function ready(source: { subscribe(): Pollable }, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  using pollable = source.subscribe();
  if (pollable.ready()) return;
  const { promise, resolve } = Promise.withResolvers<void>();
  const wake = () => {
    waiting.delete(pollable);
    signal.removeEventListener("abort", wake);
    resolve();
  };
  signal.addEventListener("abort", wake);
  waiting.set(pollable, wake);
  schedule();
  await promise;
  signal.throwIfAborted();
}

function schedule(): void {
  if (scheduled || waiting.size === 0) return;
  scheduled = true;
  timers.setTimeout(() => {
    scheduled = false;
    if (waiting.size === 0) return;
    using slice = subscribeDuration(SLICE_NANOSECONDS);
    const wakers = [...waiting.values()];
    for (const index of poll([...waiting.keys(), slice])) wakers[index]?.();
    schedule();
  });
}
