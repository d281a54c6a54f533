// Snapshots a bundle inside StarlingMonkey, with repairs to the pinned engine. Each repair fails the
// build if a new version no longer has the code that it replaces.

import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { SDK, load } from "./install.mjs";

const COMPONENTIZE = "@bytecodealliance/componentize-js";

/** The garbage collector's settings are constants in the engine's code. Each edit keeps the instruction's length. */
const COLLECTOR_SETTINGS = [
  // The engine aborts once its objects fill 32 MiB. With -1 there, `limits.memory` is the only limit.
  { name: "heap cap", from: "4190126a4180808010360200", to: "4190126a41ffffff7f360200" },
  // Dead strings and buffers pile up to three times this before they are collected: 38 MiB becomes 8 MiB.
  { name: "allocation threshold", from: "4280808093808080083703d812", to: "4280808084808080083703d812" },
];

/**
 * @param {string} packages
 * @param {string} stage
 * @param {string} sourcePath
 * @returns {Promise<Uint8Array>}
 */
export async function componentize(packages, stage, sourcePath) {
  const witPath = join(stage, "wit");
  const wasi = join(packages, "@bytecodealliance/jco/lib/wit/builtin/0.2.12");
  await cp(wasi, join(witPath, "deps"), { recursive: true });
  await cp(join(SDK, "../../wit/deps"), join(witPath, "deps"), { recursive: true });
  await cp(join(SDK, "../../wit"), join(witPath, "deps/tool"), { recursive: true });
  await cp(join(SDK, "world.wit"), join(witPath, "world.wit"));

  const engine = join(stage, "engine.wasm");
  await writeFile(
    engine,
    tuneCollector(await readFile(join(packages, COMPONENTIZE, "lib/starlingmonkey_embedding.wasm"))),
  );

  // The binding generator is itself a component, and sees no files unless it is given them.
  const filesystem = await load(packages, "@bytecodealliance/preview2-shim/dist/nodejs/filesystem.js");
  filesystem._addPreopen("/", process.platform === "win32" ? "//" : "/");
  const { splicer } = await load(packages, `${COMPONENTIZE}/lib/spidermonkey-embedding-splicer.js`);
  const { spliceBindings } = splicer;
  splicer.spliceBindings = (/** @type {unknown[]} */ ...options) => {
    const spliced = spliceBindings(...options);
    return { ...spliced, jsBindings: encodeStringsNatively(spliced.jsBindings) };
  };

  const tool = await load(packages, `${COMPONENTIZE}/src/componentize.js`);
  // PBL is the interpreter tier with inline caches: a third less fuel for the same work.
  const options = { sourcePath, witPath, engine, disableFeatures: ["fetch-event"], env: { ENABLE_PBL: "1" } };
  const { component } = await tool.componentize(options).catch((/** @type {Error} */ error) => {
    // A mistake in a baked script comes wrapped in the engine's own report.
    throw new Error(/uncaught exception: (.*(?:\n {4}at .*)*)/.exec(error.message)?.[1] ?? error.message);
  });
  return component;
}

/** @param {Buffer} engine */
function tuneCollector(engine) {
  for (const { name, from, to } of COLLECTOR_SETTINGS) {
    const at = engine.indexOf(from, 0, "hex");
    if (at < 0 || engine.includes(from, at + 1, "hex")) throw new Error(`the engine's ${name} has moved`);
    engine.write(to, at, "hex");
  }
  return engine;
}

/**
 * The generated bindings measure each outgoing string in a JavaScript loop, which takes 200 ms a megabyte.
 * @param {string} bindings
 */
function encodeStringsNatively(bindings) {
  const header = "function _utf8AllocateAndEncode(s, realloc, memory) {";
  if (!bindings.includes(header)) throw new Error("the bindings' string encoder has moved");
  // Of two declarations in a script, the later one wins.
  return `${bindings}
    ${header}
      const bytes = TEXT_ENCODER_UTF8.encode(s);
      if (bytes.length === 0) return { ptr: 1, len: 0 };
      const ptr = realloc(0, 0, 1, bytes.length);
      new Uint8Array(memory.buffer, ptr, bytes.length).set(bytes);
      return { ptr, len: bytes.length };
    }`;
}
