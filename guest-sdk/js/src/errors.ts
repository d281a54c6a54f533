// Turns what a script throws, or the host refuses, into text for the client.

import { toJson } from "./encoding.ts";

export class ToolError extends Error {
  override name = "ToolError";
}

/** Marks a script's frames in a stack, apart from the runtime's own. */
export const SCRIPT_SCHEME = "script:";
const SCRIPT_FRAME = new RegExp(`^(.*)@${SCRIPT_SCHEME}(\\S+):(\\d+):\\d+$`, "gm");
const MOST_FRAMES = 8;
const MOST_CAUSES = 3;

/** What to do about the errors that code written for Node or a browser meets here. */
const ADVICE: [RegExp, string][] = [
  [/^require is not defined/, "Use `import`."],
  [/^module is not defined/, "Use `export`."],
  [/^process is not defined/, 'For variables, import `env` from "mcp-wasm:tool".'],
  [/^Buffer is not defined/, "Use `Uint8Array`, with `toBase64` and `fromBase64`."],
  [/^WebSocket is not defined/, "Only `fetch` reaches the network."],
  [/^Worker is not defined/, "There are no threads; use `async` functions."],
  [/^Intl is not defined|\.normalize is not a function/, "The engine has no locale or Unicode tables."],
  [/property name in regular expression/, "The engine has no Unicode tables for `\\p{…}`; list the ranges instead."],
];

/** An error whose place is known without a stack. */
export function errorAt<E extends Error>(error: E, file: string, line: number): E {
  error.stack = `@${SCRIPT_SCHEME}${encodeURI(file)}:${line}:1`;
  return error;
}

export function lineAt(code: string, index: number): number {
  return code.slice(0, index).split("\n").length;
}

/** The type, message and lines of a thrown value. */
export function explain(thrown: unknown, causes = 0): string {
  if (!(thrown instanceof Error)) return `Uncaught ${show(thrown)}`;
  const advice = ADVICE.find(([pattern]) => pattern.test(thrown.message))?.[1];
  const type = (thrown.name === "Error" && thrown.constructor.name) || thrown.name;
  const lines = [`${type}: ${thrown.message}${advice ? `. ${advice}` : ""}`];
  for (const [, name, file, line] of String(thrown.stack).matchAll(SCRIPT_FRAME)) {
    // The engine makes up names such as `outer/<` for anonymous functions.
    const caller = /(?:^|[*/])([\w$.]+)$/.exec(name)?.[1];
    const place = `${decodeURI(file)}:${line}`;
    const frame = caller ? `    at ${caller} (${place})` : `    at ${place}`;
    if (caller !== thrown.constructor.name && frame !== lines.at(-1)) lines.push(frame);
    if (lines.length > MOST_FRAMES) break;
  }
  if (thrown.cause !== undefined && causes < MOST_CAUSES) lines.push(`Caused by ${explain(thrown.cause, causes + 1)}`);
  return lines.join("\n");
}

/** What the client is told when a handler throws. */
export function failure(thrown: unknown): string {
  return thrown instanceof ToolError ? thrown.message : explain(thrown);
}

function show(value: unknown): string {
  try {
    return toJson(value);
  } catch {
    return typeof value;
  }
}

/** The case of a WIT error that an import threw, and its detail. Anything else is thrown again. */
export function hostError(thrown: unknown): { code: string; detail: string } {
  if (!Object.hasOwn(Object(thrown), "payload")) throw thrown;
  const { payload } = thrown as { payload: string | { tag: string; val?: unknown } | undefined };
  const { tag, val } = typeof payload === "object" ? payload : { tag: payload ?? "invalid", val: undefined };
  // A stream's error is a resource, which stays in the host until it is dropped.
  using resource = Symbol.dispose in Object(val) ? (val as Disposable & { toDebugString(): string }) : undefined;
  return { code: tag, detail: resource?.toDebugString() ?? (typeof val === "string" ? val : tag.replaceAll("-", " ")) };
}
