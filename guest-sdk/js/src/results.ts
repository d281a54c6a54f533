// Shapes what handlers return into the records of the contract.

import type * as api from "mcp-wasm:tool";

import { isBytes, toBytes, toJson } from "./encoding.ts";
import type { Schema } from "./schema.ts";

type Block =
  { tag: "text" | "other"; val: string } | { tag: "image" | "audio"; val: { mimeType: string; data: Uint8Array } };

export interface CallResult {
  content: Block[];
  isError: boolean;
  extra?: string;
}

export class Content implements api.Content {
  readonly isContent = true;
  constructor(readonly block: Block) {}
}

export class Result<T> implements api.Result<T> {
  constructor(
    readonly structured: T,
    readonly content: (string | api.Content)[],
  ) {}
}

export function media(tag: "image" | "audio", data: api.Bytes, mimeType: string): Content {
  if (typeof mimeType !== "string") throw new TypeError(`\`${tag}\` takes the bytes, then their MIME type`);
  return new Content({ tag, val: { mimeType, data: toBytes(data) } });
}

export function toBlock(value: unknown): Block {
  if (value instanceof Content) return value.block;
  return { tag: "text", val: typeof value === "string" ? value : toJson(value) };
}

/** MCP wants an object, so any other value goes under `result`. */
export function outputSchema({ json }: Schema): object {
  return json.type === "object" ? json : { type: "object", properties: { result: json }, required: ["result"] };
}

export function toolResult(returned: unknown, output: Schema | undefined): CallResult {
  if (isBytes(returned) || returned instanceof Response || returned instanceof Blob) {
    throw new TypeError(
      "a tool cannot return bytes or a Response as they are; return text, or `image(bytes, mimeType)`",
    );
  }
  const parts: unknown[] = Array.isArray(returned) ? returned : [returned];
  if (parts.some((part) => part instanceof Content)) return { content: parts.map(toBlock), isError: false };
  if (!output && returned === undefined) return { content: [], isError: false };
  if (!output && typeof returned === "string") return { content: [toBlock(returned)], isError: false };

  const { structured, content } = returned instanceof Result ? returned : { structured: returned, content: [] };
  const json = toJson(structured);
  const wrapped = output ? output.json.type !== "object" : !json.startsWith("{");
  return {
    content: (content.length > 0 ? content : [typeof structured === "string" ? structured : json]).map(toBlock),
    isError: false,
    extra: `{"structuredContent":${wrapped ? `{"result":${json}}` : json}}`,
  };
}

export function resourceContents(uri: string, mimeType: string | undefined, returned: unknown): object[] {
  if (returned === undefined || returned === null) return [];
  if (isBytes(returned)) {
    return [{ uri, mimeType: mimeType ?? "application/octet-stream", body: { tag: "blob", val: toBytes(returned) } }];
  }
  const [usualType, text] =
    typeof returned === "string" ? ["text/plain", returned] : ["application/json", toJson(returned)];
  return [{ uri, mimeType: mimeType ?? usualType, body: { tag: "text", val: text } }];
}

export function promptMessages(returned: unknown): object[] {
  return [returned].flat().map((message) => {
    if (typeof message === "string" || message instanceof Content) return { role: "user", content: toBlock(message) };
    const { role, content } = Object(message);
    if (role === "user" || role === "assistant") return { role, content: toBlock(content) };
    throw new TypeError(
      'a prompt returns text, a block, `{ role: "user" | "assistant", content }`, or an array of them',
    );
  });
}
