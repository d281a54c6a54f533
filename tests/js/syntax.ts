// TypeScript that must be removed or rewritten, ahead of a line that an error must still name.

import { type Context, Infer, s, tool } from "mcp-wasm:tool";

enum Colour {
  Red = 1,
  Green,
}

const count = s.integer();
type Count = Infer<typeof count>;

abstract class Container<T> {
  abstract label: string;
  constructor(protected readonly content: T) {}
  peek(): T {
    return this.content;
  }
}

class Box extends Container<Count> implements Pick<Context, "timezone"> {
  public label = "box";
  declare timezone: string;
  override toString(): string {
    return `${this.label} of ${this.content satisfies Count}`;
  }
}

function join(a: string): string;
function join(a: string, b: string): string;
function join(a: string, b?: string): string {
  return a + (b ?? "");
}

const last = async <T>(
  items: readonly T[],
): Promise<
  T // A return type over several lines.
> => items.at(-1)!;

class Overflow extends Error {}

function fill(): never {
  throw new Overflow("too many");
}

tool("syntax", {}, async () => {
  const box = new Box(7 as Count);
  return [Colour[2], Colour.Green, `${box}`, box.peek(), join("a", "b"), await last<number>([0, 1])];
});
tool("overflow", { input: { count: count.optional() } }, fill);
