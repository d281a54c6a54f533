// Timers that cannot crash the instance, and the watch for promises that will never settle.
//
// The engine aborts, losing the script's state, when a callback throws or when it runs out of work mid-call.

import { ToolError, explain } from "../errors.ts";

type Callback = (...args: unknown[]) => void;

const { setTimeout: later, setInterval: every, clearTimeout: cancel, queueMicrotask: soon } = globalThis;

const WATCH_INTERVAL_MS = 50;
/** The engine's own tasks cannot be counted. One of them streams 8 KiB of a Blob a turn, so this allows 32 MiB. */
const IDLE_TURNS = 4096;

const pending = new Set<number>();
let lastUncaught: string | undefined;

function guard(callback: Callback, args: unknown[]): () => void {
  if (typeof callback !== "function") throw new TypeError("the first argument must be a function");
  return () => {
    try {
      callback(...args);
    } catch (thrown) {
      console.error((lastUncaught = explain(thrown)));
    }
  };
}

export const timers = {
  setTimeout(callback: Callback, delay?: number, ...args: unknown[]): number {
    const run = guard(callback, args);
    const id = later(() => {
      pending.delete(id);
      run();
    }, delay);
    pending.add(id);
    return id;
  },
  setInterval(callback: Callback, delay?: number, ...args: unknown[]): number {
    const id = every(guard(callback, args), delay);
    pending.add(id);
    return id;
  },
  clearTimeout(id: number): void {
    if (pending.delete(id)) cancel(id);
  },
  clearInterval: (id: number): void => timers.clearTimeout(id),
  queueMicrotask: (callback: Callback): void => soon(guard(callback, [])),
};

/** Waits for `work`, and fails if nothing is left that could finish it. A request in flight holds a timer. */
export async function settle<T>(work: Promise<T>): Promise<T> {
  let watcher = 0;
  lastUncaught = undefined;
  try {
    return await new Promise((resolve, reject) => {
      const watch = (idleTurns: number) => {
        if (pending.size > 0) watcher = later(watch, WATCH_INTERVAL_MS, 0);
        else if (idleTurns < IDLE_TURNS) watcher = later(watch, 0, idleTurns + 1);
        else reject(new ToolError(neverSettles()));
      };
      watcher = later(watch, WATCH_INTERVAL_MS, 0);
      work.then(resolve, reject);
    });
  } finally {
    cancel(watcher);
  }
}

function neverSettles(): string {
  const problem = "The script awaits a promise that will never settle: no timer or request is pending.";
  return lastUncaught
    ? `${problem} A callback failed with ${lastUncaught}`
    : `${problem} Check that every path calls \`resolve\` or \`reject\`.`;
}
