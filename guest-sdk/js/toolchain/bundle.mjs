// Joins src/, its libraries and any baked-in script into the one module that the engine snapshots.

import { existsSync } from "node:fs";
import { readFile, readdir, stat } from "node:fs/promises";
import { basename, dirname, join, sep } from "node:path";

import { SDK, load } from "./install.mjs";

/** @typedef {{ file: string, source: string, helpers: Record<string, string> }} Script */

const SOURCE_FILE = /\.(m?js|ts)$/i;

/**
 * Reads a script as the host would send it, with the files of `_lib` among its helpers.
 * @param {string} path
 * @returns {Promise<Script>}
 */
export async function readScript(path) {
  if (!SOURCE_FILE.test(path)) throw new Error(`${path} is not a .js or .ts file`);
  const source = await readText(path);
  const folder = dirname(path);
  const names = (await readdir(folder)).filter((name) => name.startsWith("_"));
  if (existsSync(join(folder, "_lib"))) {
    const inside = await readdir(join(folder, "_lib"), { recursive: true });
    names.push(...inside.map((name) => `_lib/${name.replaceAll(sep, "/")}`));
  }
  /** @type {Record<string, string>} */
  const helpers = {};
  for (const name of names.filter((name) => SOURCE_FILE.test(name))) {
    if ((await stat(join(folder, name))).isFile()) helpers[name] = await readText(join(folder, name));
  }
  return { file: basename(path), source, helpers };
}

/**
 * @param {string} packages
 * @param {string} stage
 * @param {Script | undefined} script
 * @returns {Promise<string>} the bundle's path
 */
export async function bundle(packages, stage, script) {
  const esbuild = await load(packages, "esbuild/lib/main.js");
  const outfile = join(stage, "runtime.js");
  // Ordinary code for the snapshot to warm up on.
  const sample = {
    file: "sample.ts",
    source: await readText(join(SDK, "template.ts")),
    helpers: { "_sample.ts": await readText(join(SDK, "src/invocation.ts")) },
  };
  await esbuild.build({
    entryPoints: [join(SDK, "src/main.ts")],
    outfile,
    bundle: true,
    format: "esm",
    target: "es2024",
    nodePaths: [packages],
    external: ["wasi:*", "mcp-wasm:*"],
    define: { BAKED_SCRIPT: JSON.stringify(script ?? null), SAMPLE_SCRIPT: JSON.stringify(sample) },
    logLevel: "error",
  });
  return outfile;
}

/** @param {string} path */
async function readText(path) {
  const bytes = await readFile(path);
  try {
    // The decoder drops a byte-order mark.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${path} is not UTF-8; save it in that encoding`);
  }
}
