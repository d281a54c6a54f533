// Timers that cannot crash the instance, and the watch for promises that will never settle.
//
// The engine aborts, losing the script's state, when a callback throws or when it runs out of work mid-call.
// It also runs overdue timers in any order, so they queue here and it is given only the first.

import { now } from "wasi:clocks/monotonic-clock@0.2.12";

import { ToolError, explain } from "../errors.ts";

type Callback = (...args: unknown[]) => void;

interface Timer {
  id: number;
  due: number;
  delay: number;
  repeats: boolean;
  run: () => void;
}

const { setTimeout: later, clearTimeout: cancel, queueMicrotask: soon } = globalThis;

const WATCH_INTERVAL_MS = 50;
/** The engine's own tasks cannot be counted. One of them streams 8 KiB of a Blob a turn, so this allows 32 MiB. */
const IDLE_TURNS = 4096;

/** Soonest first. */
const pending: Timer[] = [];
const byId = new Map<number, Timer>();
let lastId = 0;
let alarm = 0;
let lastUncaught: string | undefined;

const milliseconds = (): number => Number(now()) / 1e6;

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

function start(run: () => void, delay: unknown, repeats: boolean): number {
  // As on the web, a delay is a 32-bit integer, and whatever is not one counts as none.
  const timer = { id: ++lastId, due: 0, delay: Math.max(0, Number(delay) | 0), repeats, run };
  enqueue(timer);
  return timer.id;
}

function enqueue(timer: Timer): void {
  timer.due = milliseconds() + timer.delay;
  const place = placeOf(timer);
  pending.splice(place, 0, timer);
  byId.set(timer.id, timer);
  if (place === 0) setAlarm();
}

/** Where a timer is in the queue, or belongs. */
function placeOf({ due, id }: Timer): number {
  let [low, high] = [0, pending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const other = pending[middle];
    if (other.due < due || (other.due === due && other.id < id)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function setAlarm(): void {
  cancel(alarm);
  if (pending[0]) alarm = later(runFirst, Math.max(0, Math.ceil(pending[0].due - milliseconds())));
}

function runFirst(): void {
  const timer = pending[0];
  timers.clearTimeout(timer.id);
  if (timer.repeats) enqueue(timer);
  timer.run();
}

export const timers = {
  setTimeout: (callback: Callback, delay?: number, ...args: unknown[]): number =>
    start(guard(callback, args), delay, false),
  setInterval: (callback: Callback, delay?: number, ...args: unknown[]): number =>
    start(guard(callback, args), delay, true),
  clearTimeout(id: number): void {
    const timer = byId.get(id);
    if (!timer) return;
    const place = placeOf(timer);
    pending.splice(place, 1);
    byId.delete(id);
    if (place === 0) setAlarm();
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
        if (pending.length > 0) watcher = later(watch, WATCH_INTERVAL_MS, 0);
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
