// The `s` builder. The host checks arguments against the JSON Schema, so decoding only fills in defaults and
// chooses between `number` and `bigint`.

import type * as api from "mcp-wasm:tool";

import { ToolError } from "./errors.ts";

type Json = Record<string, unknown>;
type Decode = (value: unknown, path: string) => unknown;

const BOUNDS: Record<string, [string, string] | undefined> = {
  string: ["minLength", "maxLength"],
  array: ["minItems", "maxItems"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
};

export class Schema<T = unknown> implements api.Schema<T> {
  declare readonly inferred: T;

  constructor(
    readonly json: Json,
    readonly decode: Decode = (value) => value,
    readonly required = true,
  ) {}

  describe(description: string): Schema<T> {
    return this.with({ description });
  }

  optional(): Schema<T | undefined> {
    return new Schema(this.json, this.decode, false);
  }

  default(value: T): Schema<Exclude<T, undefined>> {
    return new Schema({ ...this.json, default: value }, this.decode, false);
  }

  nullable(): Schema<T | null> {
    const json = { ...this.json };
    if (json.type) json.type = [...new Set([json.type, "null"].flat())];
    if (Array.isArray(json.enum)) json.enum = [...new Set([...json.enum, null])];
    return new Schema(json, (value, path) => (value === null ? null : this.decode(value, path)), this.required);
  }

  min(limit: number): Schema<T> {
    return this.bound(0, limit);
  }

  max(limit: number): Schema<T> {
    return this.bound(1, limit);
  }

  regex(pattern: RegExp): Schema<T> {
    if (/[ims]/.test(pattern.flags)) throw new TypeError(`JSON Schema has no flags, so write ${pattern} without them`);
    return this.with({ pattern: pattern.source });
  }

  private bound(side: 0 | 1, limit: number): Schema<T> {
    const keywords = BOUNDS[String([this.json.type].flat()[0])];
    if (!keywords) throw new TypeError("`min` and `max` are for numbers, strings and arrays");
    return this.with({ [keywords[side]]: limit });
  }

  private with(keywords: Json): Schema<T> {
    return new Schema({ ...this.json, ...keywords }, this.decode, this.required);
  }
}

export function asSchema(schema: unknown, what: string): Schema {
  if (schema instanceof Schema) return schema;
  throw new TypeError(`${what} must be made with \`s\`, as in \`s.string()\`; for a JSON Schema use \`s.json({ … })\``);
}

export function object<F extends api.Fields>(fields: F): Schema<api.Values<F>> {
  if (fields instanceof Schema) throw new TypeError("expected the fields alone, as in `{ name: s.string() }`");
  const entries = Object.entries(fields).map(([name, field]) => [name, asSchema(field, `\`${name}\``)] as const);
  const json: Json = {
    type: "object",
    properties: Object.fromEntries(entries.map(([name, { json }]) => [name, json])),
  };
  const required = entries.filter(([, field]) => field.required).map(([name]) => name);
  if (required.length > 0) json.required = required;

  return new Schema(json, (value, path) => {
    const decoded: [string, unknown][] = [];
    for (const [name, field] of entries) {
      const place = path ? `${path}.${name}` : name;
      if (Object.hasOwn(value as Json, name)) decoded.push([name, field.decode((value as Json)[name], place)]);
      // A copy, or a handler that changed its argument would change the default.
      else if ("default" in field.json) decoded.push([name, structuredClone(field.json.default)]);
      else if (field.required) throw new ToolError(`\`${place}\` is missing`);
    }
    return Object.fromEntries(decoded);
  });
}

function safeInteger(value: unknown, path: string): unknown {
  if (Number.isSafeInteger(value)) return value;
  throw new ToolError(
    `\`${path}\` must be an integer within ±${Number.MAX_SAFE_INTEGER}; a tool takes larger ones with \`s.bigint()\``,
  );
}

export const s: typeof api.s = {
  string: () => new Schema({ type: "string" }),
  number: () => new Schema({ type: "number" }, Number),
  integer: () => new Schema({ type: "integer" }, safeInteger),
  bigint: () => new Schema({ type: "integer" }, (value) => BigInt(value as number)),
  boolean: () => new Schema({ type: "boolean" }),
  enum(values) {
    if (!Array.isArray(values)) throw new TypeError('`s.enum` takes an array, as in `s.enum(["a", "b"])`');
    return new Schema({ type: "string", enum: [...values] });
  },
  array(items) {
    const { json, decode } = asSchema(items, "the argument of `s.array`");
    return new Schema({ type: "array", items: json }, (value, path) =>
      (value as unknown[]).map((item, index) => decode(item, `${path}[${index}]`)),
    );
  },
  object,
  record(values) {
    const { json, decode } = asSchema(values, "the argument of `s.record`");
    return new Schema({ type: "object", additionalProperties: json }, (value, path) =>
      Object.fromEntries(Object.entries(value as Json).map(([key, item]) => [key, decode(item, `${path}.${key}`)])),
    );
  },
  json: (schema = {}) => new Schema({ ...schema }),
};
