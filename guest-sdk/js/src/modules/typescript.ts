// Strips types with Sucrase, which keeps every line in its place.

import { transform } from "sucrase";
import State, { type ParseError } from "sucrase/dist/esm/parser/tokenizer/state.js";
import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";
import RootTransformer from "sucrase/dist/esm/transformers/RootTransformer.js";

import { errorAt, lineAt } from "../errors.ts";

let furthestError: ParseError | undefined;

export function stripTypes(file: string, source: string): string {
  furthestError = undefined;
  try {
    return transform(source, { transforms: ["typescript"], disableESTransforms: true }).code;
  } catch (thrown) {
    const { message, pos = 0 } = further(furthestError, thrown as ParseError);
    throw errorAt(new SyntaxError(message.replace(/ \(\d+:\d+\)$/, "")), file, lineAt(source, pos));
  }
}

function further(earlier: ParseError | undefined, error: ParseError): ParseError {
  return (earlier?.pos ?? -1) > (error.pos ?? Infinity) ? earlier! : error;
}

// After a mistake in an arrow function, Sucrase backs up and blames the arrow. The attempt that got furthest knows
// the true line.
const { restoreFromSnapshot } = State.prototype;
State.prototype.restoreFromSnapshot = function (snapshot) {
  if (this.error) furthestError = further(furthestError, this.error);
  restoreFromSnapshot.call(this, snapshot);
};

/** Apart from types and the token before one, only these tokens start anything that Sucrase rewrites. */
const REWRITTEN = new Set(
  "_class _const _enum _import _export _public _protected _private _abstract _readonly _override nonNullAssertion"
    .split(" ")
    .map((name) => TokenType[name]),
);
const { braceL, dollarBraceL, braceR, parenL, parenR } = TokenType;

// Sucrase tries some twenty patterns on every token, which without a JIT takes twice as long as parsing does.
// This loop ends where its own would, at a bracket that closes nothing, but copies plain tokens a run at a time.
RootTransformer.prototype.processBalancedCode = function () {
  const output = this.tokens;
  const { tokens, code } = output;
  let [braces, parentheses] = [0, 0];
  for (let index = output.tokenIndex; ; index++) {
    const type = tokens[index]?.type;
    if (type === braceL || type === dollarBraceL) braces++;
    else if (type === braceR) braces--;
    else if (type === parenL) parentheses++;
    else if (type === parenR) parentheses--;
    const ended = type === undefined || braces < 0 || parentheses < 0;
    if (!ended && !tokens[index].isType && !tokens[index + 1]?.isType && !REWRITTEN.has(type)) continue;

    output.resultCode += code.slice(tokens[output.tokenIndex - 1]?.end ?? 0, tokens[index - 1]?.end ?? 0);
    output.tokenIndex = index;
    if (ended) return;
    this.processToken();
    index = output.tokenIndex - 1;
  }
};
