// The module that scripts import as "mcp-wasm:tool". _mcp-wasm.d.ts documents it.

import type * as api from "mcp-wasm:tool";
import { resourceUpdated } from "mcp-wasm:tool/notify@1.0.0";
import { getEnvironment } from "wasi:cli/environment@0.2.12";

import { toJson } from "./encoding.ts";
import { ToolError } from "./errors.ts";
import { files } from "./files.ts";
import type { Registry } from "./registry.ts";
import { Content, Result, media } from "./results.ts";
import { s } from "./schema.ts";
import { store } from "./store.ts";

export function createSdk(registry: Registry): typeof api {
  let env: typeof api.env | undefined;
  return {
    s,
    files,
    store,
    ToolError,
    tool: (name, options, handler) => registry.addTool(name, options, handler),
    resource: (uri, options, handler) => registry.addResource(uri, options, handler),
    prompt: (name, options, handler) => registry.addPrompt(name, options as api.PromptOptions, handler),
    needs: (...needs) => needs.forEach((need) => registry.addNeed(need)),
    resourceUpdated: (uri) => resourceUpdated(String(uri)),
    image: (data, mimeType) => media("image", data, mimeType),
    audio: (data, mimeType) => media("audio", data, mimeType),
    block: (content) => new Content({ tag: "other", val: toJson(content) }),
    result: (structured, ...content) => new Result(structured, content),
    // Read on first use, because the snapshot is taken before there is an environment.
    get env() {
      return (env ??= Object.freeze(
        Object.setPrototypeOf(Object.fromEntries(getEnvironment()), null),
      ) as typeof api.env);
    },
  };
}
