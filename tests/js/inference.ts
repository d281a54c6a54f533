// Checked by tsc, never run: what editors must infer from declarations, and the mistakes that they must flag.

import { image, prompt, resource, result, s, tool } from "mcp-wasm:tool";

const input = {
  name: s.string(),
  size: s.enum(["small", "large"]).default("small"),
  tags: s.array(s.string()).optional(),
  id: s.bigint().nullable(),
};

tool("inferred", { input }, async (values, context) => {
  values satisfies { name: string; size: "small" | "large"; tags?: string[]; id: bigint | null };
  // @ts-expect-error It was not declared.
  void values.colour;
  // @ts-expect-error It may be absent.
  void values.tags.length;
  const answer = await context.ask("Sure?", { sure: s.boolean() });
  answer satisfies { sure: boolean } | undefined;
  // @ts-expect-error The user may decline.
  void answer.sure;
});

const output = s.object({ total: s.number() });
tool("right", { output }, () => result({ total: 1 }, image(new Uint8Array(), "image/png")));
// @ts-expect-error The result does not fit `output`.
tool("wrong", { output }, () => ({ total: "1" }));

resource("repo://{owner}/{+path}{?ref,page}", {}, ({ owner, path, ref, page }) => owner + path + ref + page);
// @ts-expect-error The template has no such variable.
resource("note://{title}", {}, ({ name }) => name);

// @ts-expect-error A prompt takes only text.
prompt("count", { input: { n: s.number() } }, () => "");
