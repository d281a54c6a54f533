// Snapshots a bundle inside StarlingMonkey, with two repairs to the pinned engine. Each repair fails the
// build if a new version no longer has the code that it replaces.

import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { SDK, load } from "./install.mjs";

const COMPONENTIZE = "@bytecodealliance/componentize-js";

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
    liftHeapCap(await readFile(join(packages, COMPONENTIZE, "lib/starlingmonkey_embedding.wasm"))),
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
  const { component } = await tool.componentize({
    sourcePath,
    witPath,
    engine,
    disableFeatures: ["fetch-event"],
    // The interpreter tier with inline caches: a third less fuel for the same work.
    env: { ENABLE_PBL: "1" },
  });
  return component;
}

/**
 * The engine aborts once its objects fill 32 MiB, and has no setting for it. Raising the constant leaves
 * `limits.memory` as the only limit.
 * @param {Buffer} engine
 */
function liftHeapCap(engine) {
  // i32.const 0x910 (the field's offset), i32.add, i32.const 32 MiB, i32.store
  const store = Buffer.from("4190126a4180808010360200", "hex");
  const at = engine.indexOf(store);
  if (at < 0 || at !== engine.lastIndexOf(store)) throw new Error("the engine's heap cap has moved");
  // -1, padded to the same four bytes.
  engine.write("ffffff7f", at + 5, "hex");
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
