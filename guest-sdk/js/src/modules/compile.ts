// Compiles one ES module to a function, because the engine can load modules only at build time.
//
// Types are stripped and `import` and `export` are blanked out in place, so every line keeps its number.

import { parse } from "es-module-lexer/js";

import { SCRIPT_SCHEME, errorAt, lineAt } from "../errors.ts";
import { stripTypes } from "./typescript.ts";

/** A name that a module takes from another. Without `imported`, it is the whole namespace. */
export interface Binding {
  name: string;
  imported?: string;
}

export interface Dependency {
  specifier: string;
  line: number;
  imports: Binding[];
  reexports: Binding[];
  reexportsAll: boolean;
}

/** What a module's code is given, as `$module`. */
export interface Hooks {
  export(getters: Record<string, () => unknown>): void;
  import(specifier: string): Promise<object>;
  meta: object;
}

export interface Compiled {
  dependencies: Dependency[];
  /** The names that the module declares itself. */
  exports: string[];
  /** `scope` has a getter for each imported name, which keeps imports live. */
  instantiate(scope: object): (hooks: Hooks) => Promise<void>;
}

/** Looking past `with` makes a global twice as slow to reach, so the ones that hot loops use are copied inside it. */
const HOT_GLOBALS = "Array BigInt Infinity JSON Map Math NaN Number Object Set String undefined".split(" ");

const GAP = String.raw`(?:\s|//.*|/\*[^]*?\*/)*`;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;
const EXPORT_PREFIX = new RegExp(String.raw`export${GAP}(?:default\b|\{(?:[^}/]|//.*|/\*[^]*?\*/)*\})?`, "y");
const EMPTY_EXPORT = /\bexport\s*\{\s*\}(?!\s*from\b)/g;
const NAME = String.raw`(?:[\w$\x80-\uffff]+|"[^"]*"|'[^']*')`;
const IMPORT_NAME = new RegExp(String.raw`[{}]|(\*|${NAME})(?:\s*\bas\s+(${NAME}))?`, "g");

export function compile(file: string, text: string): Compiled {
  const source = text.replace(/^#!.*/, "");
  const code = /\.ts$/i.test(file) ? stripTypes(file, source) : source;
  const [imports, exports] = lex(file, code);
  const edits = new Map<number, { end: number; text: string }>();
  const dependencies = new Map<number, Dependency>();

  imports.forEach((entry, index) => {
    const { importStart: start, importEnd: end } = entry;
    if (entry.type === "import-meta") edits.set(start, { end, text: "$module.meta" });
    else if (entry.type === "dynamic") edits.set(start, { end: start + "import".length, text: "$module.import" });
    else {
      edits.set(start, { end, text: ";" });
      if (entry.specifier === "") return;
      const line = lineAt(code, start);
      const clause = code.slice(start, entry.start - 1).replace(COMMENT, " ");
      if (entry.typeOnly) throw errorAt(new SyntaxError("`import type` needs a .ts file"), file, line);
      const imports = clause.startsWith("import") ? importedNames(clause) : [];
      const reexportsAll = entry.type === "reexport-star";
      dependencies.set(index, { specifier: entry.specifier, line, imports, reexports: [], reexportsAll });
    }
  });

  const getters: [name: string, local: string][] = [];
  for (const entry of exports) {
    const local = entry.type === "direct" ? entry.localName : "";
    if (entry.type === "direct") getters.push([entry.name, local ?? "$default"]);
    if (entry.type === "reexport") {
      dependencies
        .get(entry.importIndex)
        ?.reexports.push({ name: entry.name, imported: entry.importName ?? undefined });
    }
    if (edits.has(entry.exportStart)) continue;
    EXPORT_PREFIX.lastIndex = entry.exportStart;
    EXPORT_PREFIX.test(code);
    edits.set(entry.exportStart, {
      end: EXPORT_PREFIX.lastIndex,
      text: local === undefined ? ";const $default =" : ";",
    });
  }

  const taken = [...dependencies.values()].flatMap(({ imports }) => imports.map(({ name }) => name));
  const globals = HOT_GLOBALS.filter((name) => !taken.includes(name));
  const exported = getters.map(([name, local]) => `[${JSON.stringify(name)}]: () => ${local}`);
  const wrapped =
    `(function () { with (arguments[0]) { const { ${globals} } = globalThis; ` +
    `return async function ($module) { "use strict"; $module.export({ ${exported} }); ` +
    `${applyEdits(code, edits)}\n}}})\n//# sourceURL=${SCRIPT_SCHEME}${encodeURI(file)}`;
  return {
    dependencies: [...dependencies.values()],
    exports: getters.map(([name]) => name),
    instantiate: evaluate(file, source, wrapped),
  };
}

function lex(file: string, code: string): ReturnType<typeof parse> {
  try {
    // The lexer does not report `export {}`, so it is shown an import of nothing, of the same length.
    return parse(code.replace(EMPTY_EXPORT, (statement) => `${"import".padEnd(statement.length - 2)}""`));
  } catch (thrown) {
    // The lexer only knows that brackets or quotes do not match. A parser can say where.
    stripTypes(file, code);
    throw errorAt(new SyntaxError("unexpected token"), file, lineAt(code, (thrown as { idx: number }).idx));
  }
}

function evaluate(file: string, source: string, wrapped: string): Compiled["instantiate"] {
  try {
    return (0, eval)(wrapped);
  } catch (thrown) {
    const error = thrown as Error & { lineNumber: number };
    throw errorAt(error, file, Math.min(error.lineNumber, lineAt(source, source.trimEnd().length)));
  }
}

/** Reads a clause such as `import a, { b, c as d } from`. */
function importedNames(clause: string): Binding[] {
  const bindings: Binding[] = [];
  let braced = false;
  for (const [token, name, alias] of clause.replace(/^import|from\s*$/g, "").matchAll(IMPORT_NAME)) {
    if (!name) braced = token === "{";
    else if (name === "*") bindings.push({ name: alias });
    else bindings.push({ name: alias ?? name, imported: braced ? name.replace(/^["']|["']$/g, "") : "default" });
  }
  return bindings;
}

function applyEdits(code: string, edits: Map<number, { end: number; text: string }>): string {
  let [edited, copied] = ["", 0];
  for (const [start, { end, text }] of [...edits].sort(([a], [b]) => a - b)) {
    edited += code.slice(copied, start) + text + code.slice(start, end).replace(/[^\r\n]+/g, "");
    copied = end;
  }
  return edited + code.slice(copied);
}
