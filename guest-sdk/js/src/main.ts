// The component's exports. The top level of this module runs at build time, and its state is the snapshot.

import { fromJson, toJson } from "./encoding.ts";
import { ToolError, explain, failure } from "./errors.ts";
import { setHome } from "./files.ts";
import { type Facts, invoke } from "./invocation.ts";
import { compile } from "./modules/compile.ts";
import { Program, type Script } from "./modules/program.ts";
import { Registry } from "./registry.ts";
import { type CallResult, promptMessages, resourceContents, toBlock, toolResult } from "./results.ts";
import { createSdk } from "./sdk.ts";
import { installGlobals } from "./web/globals.ts";
import { settle } from "./web/timers.ts";

/** Both are filled in by toolchain/bundle.mjs. */
declare const BAKED_SCRIPT: Script | null;
declare const SAMPLE_SCRIPT: Script;

interface Ctx extends Facts {
  script?: Script;
  home?: string;
  template?: string;
  variables?: Record<string, string>;
}

installGlobals();

// A baked script is compiled now, but runs in each instance: its top level may read variables or the store.
const baked = BAKED_SCRIPT && new Program(BAKED_SCRIPT);
try {
  baked?.compileAll();
} catch (error) {
  throw explain(error);
}
// Leaves the libraries initialized and the inline caches filled, so that an instance starts warm.
for (const [file, source] of Object.entries(SAMPLE_SCRIPT.helpers ?? {})) compile(file, source);
await new Program(SAMPLE_SCRIPT).run(createSdk(new Registry()));

const registry = new Registry();
let loading: Promise<void> | undefined;

/** Runs the script if this instance has not yet. A standalone component may get a call with no `describe`. */
async function enter(text: string): Promise<Ctx> {
  const ctx: Ctx = JSON.parse(text);
  setHome(ctx.home);
  await (loading ??= load(baked ?? (ctx.script && new Program(ctx.script))));
  return ctx;
}

async function load(program: Program | undefined): Promise<void> {
  if (!program) throw new ToolError("this is the JavaScript interpreter, not a tool; serve a .js or .ts file instead");
  await settle(program.run(createSdk(registry)));
  registry.closed = true;
  if (registry.tools.size + registry.resources.size + registry.prompts.size === 0) {
    throw new ToolError(
      `${program.file} declares nothing: call \`tool\` from "mcp-wasm:tool", or start its name with _ if it is a helper`,
    );
  }
}

/** An export whose WIT result holds an error message. */
async function attempt(ctx: string, work: (ctx: Ctx) => unknown): Promise<object> {
  try {
    return { tag: "ok", val: await work(await enter(ctx)) };
  } catch (thrown) {
    return { tag: "err", val: failure(thrown) };
  }
}

function find<T>(declared: Map<string, T>, name: string): T {
  const found = declared.get(name);
  if (!found) throw new ToolError(`this instance did not declare \`${name}\``);
  return found;
}

function definitions(declared: Map<string, { definition: object }>): object[] {
  return [...declared.values()].map(({ definition }) => definition);
}

export const tools = {
  describe: (ctx: string) => attempt(ctx, () => definitions(registry.tools)),

  async call(name: string, args: string, ctx: string): Promise<CallResult> {
    try {
      const facts = await enter(ctx);
      const { input, output, handler } = find(registry.tools, name);
      const outcome = await invoke(facts, (context) => handler(input.decode(fromJson(args), "") as never, context));
      return "extra" in outcome ? { content: [], isError: false, ...outcome } : toolResult(outcome.returned, output);
    } catch (thrown) {
      return { content: [toBlock(failure(thrown))], isError: true };
    }
  },
};

export const manifest = {
  describe: () => toJson({ instance: "kept", needs: registry.needs }),
};

export const resources = {
  describe: (ctx: string) => attempt(ctx, () => toJson(definitions(registry.resources))),

  read: (uri: string, ctx: string) =>
    attempt(ctx, async (facts) => {
      const { mimeType, handler } = find(registry.resources, facts.template ?? uri);
      const outcome = await invoke(facts, (context) => handler((facts.variables ?? {}) as never, context));
      return "extra" in outcome
        ? { contents: [], ...outcome }
        : { contents: resourceContents(uri, mimeType, outcome.returned) };
    }),
};

export const prompts = {
  describe: (ctx: string) => attempt(ctx, () => toJson(definitions(registry.prompts))),

  get: (name: string, args: string, ctx: string) =>
    attempt(ctx, async (facts) => {
      const { input, handler } = find(registry.prompts, name);
      const outcome = await invoke(facts, (context) => handler(input.decode(JSON.parse(args), "") as never, context));
      return "extra" in outcome ? { messages: [], ...outcome } : { messages: promptMessages(outcome.returned) };
    }),
};

export const completion = {
  complete: (request: string, ctx: string) =>
    attempt(ctx, async () => {
      const { ref, argument, context } = JSON.parse(request);
      const owner = ref.type === "ref/prompt" ? registry.prompts.get(ref.name) : registry.resources.get(ref.uri);
      const completer = owner && Object.hasOwn(owner.complete, argument.name) && owner.complete[argument.name];
      if (!completer) return [];
      if (typeof completer !== "function") return completer.map(String).filter((one) => one.startsWith(argument.value));
      return Array.from(await settle(Promise.resolve(completer(argument.value, context?.arguments ?? {}))), String);
    }),
};
