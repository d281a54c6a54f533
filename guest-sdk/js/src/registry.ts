// Collects what a script declares while its top level runs.

import type * as api from "mcp-wasm:tool";

import { toJson } from "./encoding.ts";
import { outputSchema } from "./results.ts";
import { type Schema, asSchema, object } from "./schema.ts";

export type Handler = (input: never, context: api.Context) => unknown;
type Completers = Record<string, api.Completer | undefined>;

const DESCRIBED = ["title", "description", "icons", "_meta"];
const HINTS = ["readOnly", "destructive", "idempotent", "openWorld"] as const;
const OPTIONS = {
  tool: [...DESCRIBED, "input", "output", ...HINTS, "longRunning"],
  resource: [...DESCRIBED, "name", "mimeType", "complete"],
  prompt: [...DESCRIBED, "input", "complete"],
};
const NEED_KINDS = ["read", "write", "net", "env", "secret"];

export class Registry {
  readonly tools = new Map<string, { definition: object; input: Schema; output?: Schema; handler: Handler }>();
  readonly resources = new Map<
    string,
    { definition: object; mimeType?: string; complete: Completers; handler: Handler }
  >();
  readonly prompts = new Map<string, { definition: object; input: Schema; complete: Completers; handler: Handler }>();
  readonly needs: api.Need[] = [];
  /** Set once the host has been told what there is. */
  closed = false;

  addTool(name: string, options: api.ToolOptions, handler: Handler): void {
    this.check("tool", name, options, handler);
    const { title, description = "", icons, _meta, longRunning } = options;
    const input = object(options.input ?? {});
    const output = options.output === undefined ? undefined : asSchema(options.output, "`output`");
    const hints = HINTS.filter((hint) => options[hint] !== undefined).map((hint) => [`${hint}Hint`, options[hint]]);
    const extra = toJson({
      title,
      icons,
      _meta,
      outputSchema: output && outputSchema(output),
      annotations: hints.length > 0 ? Object.fromEntries(hints) : undefined,
      execution: longRunning ? { taskSupport: longRunning === "required" ? "required" : "optional" } : undefined,
    });
    const definition = { name, description: String(description), inputSchema: toJson(input.json), extra };
    this.tools.set(name, { definition, input, output, handler });
  }

  addResource(uri: string, options: api.ResourceOptions, handler: Handler): void {
    this.check("resource", uri, options, handler);
    const { complete = {}, ...described } = options;
    const definition = { [uri.includes("{") ? "uriTemplate" : "uri"]: uri, name: uri, ...described };
    this.resources.set(uri, { definition, mimeType: options.mimeType, complete, handler });
  }

  addPrompt(name: string, options: api.PromptOptions, handler: Handler): void {
    this.check("prompt", name, options, handler);
    const { input: fields = {}, complete: declared, ...described } = options;
    const input = object(fields);
    const complete: Completers = { ...declared };
    const parameters = Object.entries(fields).map(([field, schema]) => {
      const { json, required } = schema as Schema;
      if (json.type !== "string")
        throw new TypeError(`\`${field}\` must be \`s.string()\` or \`s.enum\`: prompts take text`);
      complete[field] ??= json.enum as string[] | undefined;
      return { name: field, description: json.description, required };
    });
    this.prompts.set(name, { definition: { name, ...described, arguments: parameters }, input, complete, handler });
  }

  addNeed(need: api.Need): void {
    this.checkOpen("needs");
    if (!NEED_KINDS.includes(need?.kind) || typeof need.reason !== "string") {
      throw new TypeError(`a need has a \`reason\`, and a \`kind\` that is one of ${NEED_KINDS.join(", ")}`);
    }
    this.needs.push(need);
  }

  private check(kind: keyof typeof OPTIONS, name: unknown, options: unknown, handler: unknown): void {
    this.checkOpen(kind);
    if (typeof name !== "string" || typeof options !== "object" || !options || typeof handler !== "function") {
      throw new TypeError(`write \`${kind}("…", { description: "…" }, (input) => …)\``);
    }
    if (this[`${kind}s`].has(name)) throw new TypeError(`the ${kind} \`${name}\` is declared twice`);
    const unknown = Object.keys(options).find((key) => !OPTIONS[kind].includes(key));
    if (unknown) throw new TypeError(`a ${kind} has no option \`${unknown}\`; it has ${OPTIONS[kind].join(", ")}`);
  }

  private checkOpen(name: string): void {
    if (this.closed) throw new TypeError(`call \`${name}\` while the file loads, not from a handler`);
  }
}
