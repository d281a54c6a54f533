import { MARK } from "./_lib/marks.js";

export function exclaim(text: string): string {
  if (!text) throw new RangeError("nothing to say");
  return text + MARK;
}
