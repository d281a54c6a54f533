// The parts of Sucrase's inside that typescript.ts relies on.

declare module "sucrase/dist/esm/parser/tokenizer/state.js" {
  export type ParseError = Error & { pos?: number };
  export default class State {
    error: ParseError | null;
    restoreFromSnapshot(snapshot: unknown): void;
  }
}

declare module "sucrase/dist/esm/parser/tokenizer/types.js" {
  export const TokenType: Record<string, number>;
}

declare module "sucrase/dist/esm/transformers/RootTransformer.js" {
  export default class RootTransformer {
    tokens: {
      code: string;
      tokens: { type: number; end: number; isType: boolean }[];
      tokenIndex: number;
      resultCode: string;
    };
    processToken(): void;
    processBalancedCode(): void;
  }
}
