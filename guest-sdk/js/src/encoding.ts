// Converts values to and from JSON and bytes, without rounding large integers.

import type { Bytes } from "mcp-wasm:tool";

const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

/** Also writes a `bigint` as its digits, a `Map` as an object and a `Set` as an array. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, writable) ?? "null";
}

function writable(_key: string, value: unknown): unknown {
  // Half of a surrogate pair, as `slice` can leave, is not valid in the host's JSON.
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value === "bigint") return rawJSON(String(value));
  if (value instanceof Map) return Object.fromEntries(value);
  return value instanceof Set ? [...value] : value;
}

/** An integer beyond ±2^53 becomes a `bigint`. */
export function fromJson(text: string): unknown {
  // A reviver is slow, and 2^53 has 16 digits.
  return /\d{16}/.test(text) ? JSON.parse(text, exact) : JSON.parse(text);
}

function exact(_key: string, value: unknown, { source = "" } = {}): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

export function isBytes(value: unknown): value is Bytes {
  return ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
}

/** Shares the bytes. The bindings live in another realm, so their arrays pass through here to satisfy `instanceof`. */
export function toBytes(data: Bytes): Uint8Array<ArrayBuffer> {
  if (!isBytes(data)) throw new TypeError(`expected bytes, such as a Uint8Array, but got ${typeof data}`);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  return new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
}

export const utf8 = { encoder: new TextEncoder(), decoder: new TextDecoder("utf-8", { fatal: true }) };
