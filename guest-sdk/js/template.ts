/// <reference path="./_mcp-wasm.d.ts" />
import { s, tool } from "mcp-wasm:tool";

interface Tally {
  word: string;
  count: number;
}

tool(
  "top_words",
  {
    description: "List the most frequent words in a text.",
    input: {
      text: s.string().describe("The text to read."),
      limit: s.integer().min(1).default(3).describe("How many words to list."),
    },
    output: s.array(s.object({ word: s.string(), count: s.integer() })),
    readOnly: true,
  },
  ({ text, limit }): Tally[] => {
    const counts = new Map<string, number>();
    for (const word of text.toLowerCase().match(/\S+/g) ?? []) {
      counts.set(word, (counts.get(word) ?? 0) + 1);
    }
    const tallies = [...counts].map(([word, count]) => ({ word, count }));
    return tallies.sort((a, b) => b.count - a.count).slice(0, limit);
  },
);
