// Uses each form of `import`, on helpers that use each form of `export`.

import * as api from "mcp-wasm:tool";

import counter, {
  count, // a comment with a }
  increment as bump,
} from "./_counter.js";
import { even } from "./_even.js";
import index, { all, "odd name" as renamed, first, second, third, Map } from "./_index.js";
import { area } from "./_shapes.js";

export {};

api.tool("modules", {}, async () => {
  const before = count;
  bump();
  return {
    live: [before, count, all.count],
    destructured: [first, second, third],
    defaults: [counter(), index, (await import("./_lib/deep/late.js")).default],
    renamed,
    cycle: even(10),
    typed: area({ side: 3 }),
    shadowedGlobal: Map,
    text: "import x from 'y'; export {}",
  };
});
