// Finds, links and runs a script and the helpers that it imports.

import { errorAt } from "../errors.ts";
import { files } from "../files.ts";
import { type Binding, type Compiled, type Dependency, compile } from "./compile.ts";

/** As the host sends it; see "Interpreters" in docs/contract.md. */
export interface Script {
  file: string;
  source: string;
  helpers?: Record<string, string>;
  lib?: string;
}

type Namespace = Record<string, unknown>;

const SDK = "mcp-wasm:tool";
const LIB = "_lib/";

export class Program {
  readonly file: string;
  private readonly sources: Map<string, string>;
  private readonly lib: string | undefined;
  private readonly compiled = new Map<string, Compiled>();
  private readonly started = new Map<string, { namespace: Namespace; finished?: Promise<void> }>();

  constructor({ file, source, helpers = {}, lib }: Script) {
    this.file = file;
    this.sources = new Map([...Object.entries(helpers), [file, source]]);
    this.lib = lib;
  }

  /** Finds syntax errors and missing files without running anything. */
  compileAll(file = this.file): void {
    if (file === SDK || this.compiled.has(file)) return;
    for (const dependency of this.compile(file).dependencies) this.compileAll(this.resolveStatic(file, dependency));
  }

  async run(sdk: Namespace): Promise<void> {
    this.started.set(SDK, { namespace: sdk });
    await this.import(this.file, []);
  }

  private compile(file: string): Compiled {
    if (!this.compiled.has(file)) this.compiled.set(file, compile(file, this.sources.get(file)!));
    return this.compiled.get(file)!;
  }

  /** `importers` are the modules waiting for this one. In a cycle it is among them, and must not wait for itself. */
  private async import(file: string, importers: string[]): Promise<Namespace> {
    let module = this.started.get(file);
    if (!module) {
      this.started.set(file, (module = { namespace: Object.create(null) }));
      module.finished = this.evaluate(file, module.namespace, [...importers, file]);
    }
    if (!importers.includes(file)) await module.finished;
    return module.namespace;
  }

  private async evaluate(file: string, namespace: Namespace, importers: string[]): Promise<void> {
    const { dependencies, exports, instantiate } = this.compile(file);
    let getters: Record<string, () => unknown> | undefined;
    for (const name of exports) {
      define(namespace, name, () => {
        if (!getters) throw new ReferenceError(`\`${name}\` is used before ${file} has run, in a cycle of imports`);
        return getters[name]();
      });
    }

    const scope = Object.create(null);
    for (const dependency of dependencies) {
      const from = await this.import(this.resolveStatic(file, dependency), importers);
      const bind = (target: Namespace, { name, imported }: Binding) => {
        if (imported !== undefined && !Object.hasOwn(from, imported)) {
          const message = `"${dependency.specifier}" does not export \`${imported}\`; it has ${Object.keys(from).join(", ")}`;
          throw errorAt(new SyntaxError(message), file, dependency.line);
        }
        define(target, name, imported === undefined ? () => from : () => from[imported]);
      };
      for (const binding of dependency.imports) bind(scope, binding);
      for (const binding of dependency.reexports) bind(namespace, binding);
      for (const name of dependency.reexportsAll ? Object.keys(from) : []) {
        if (name !== "default" && !(name in namespace)) bind(namespace, { name, imported: name });
      }
    }

    await instantiate(scope).call(undefined, {
      export: (declared) => (getters = declared),
      import: async (specifier) => this.import(this.resolve(file, String(specifier)), importers),
      meta: { url: `file:///${encodeURI(file)}` },
    });
  }

  private resolveStatic(importer: string, { specifier, line }: Dependency): string {
    try {
      return this.resolve(importer, specifier);
    } catch (error) {
      throw errorAt(error as Error, importer, line);
    }
  }

  private resolve(importer: string, specifier: string): string {
    if (specifier === SDK) return SDK;
    if (!/^\.\.?\//.test(specifier)) throw new Error(`cannot import "${specifier}": ${alternative(specifier)}`);
    const parts = importer.split("/").slice(0, -1);
    for (const part of specifier.split("/")) {
      if (part === ".." && parts.length > 0) parts.pop();
      else if (part !== ".") parts.push(part);
    }
    const path = parts.join("/");
    // TypeScript lets "./_db.js" and "./_db" name _db.ts.
    const found = [path, path.replace(/\.js$/, ".ts"), `${path}.ts`, `${path}.js`].find((file) => this.fetch(file));
    if (found) return found;
    throw new Error(
      `cannot find "${specifier}": a script can import .js and .ts files beside it that start with _, and those in _lib`,
    );
  }

  /** Whether there is such a module, reading it first if it is in `_lib`. */
  private fetch(file: string): boolean {
    if (this.lib && file.startsWith(LIB) && /\.(m?js|ts)$/i.test(file) && !this.sources.has(file)) {
      const path = `${this.lib}/${file.slice(LIB.length)}`;
      if (files.exists(path)) this.sources.set(file, files.readText(path));
    }
    return this.sources.has(file);
  }
}

function define(target: Namespace, name: string, get: () => unknown): void {
  Object.defineProperty(target, name, { get, enumerable: true, configurable: true });
}

function alternative(specifier: string): string {
  const name = specifier.replace(/^node:/, "");
  if (/^fs(\/|$)/.test(name)) return `this is not Node; import \`files\` from "${SDK}"`;
  if (/^(https?|net|tls)$/.test(name)) return "this is not Node; use `fetch`";
  if (/^(child_process|worker_threads)$/.test(name)) return "a tool cannot start programs or threads";
  if (name !== specifier) return `this is not Node; use the web APIs and "${SDK}"`;
  if (/^(zod$|@modelcontextprotocol\/)/.test(name)) return `declare tools with \`tool\` and \`s\` from "${SDK}"`;
  return 'packages are not looked up; bundle it into one ES module, such as _name.js, and import "./_name.js"';
}
