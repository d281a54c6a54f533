// Builds the shared JavaScript interpreter or, with --script, one script as a standalone component.

import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { bundle, readScript } from "./toolchain/bundle.mjs";
import { componentize } from "./toolchain/engine.mjs";
import { install } from "./toolchain/install.mjs";

const USAGE = "usage: node build.mjs --work DIR --out FILE.wasm [--script TOOL.js|TOOL.ts]";

async function main() {
  const { values } = parseArgs({
    options: { work: { type: "string" }, out: { type: "string" }, script: { type: "string" } },
  });
  if (!values.work || !values.out) throw new Error(USAGE);
  const [work, out] = [resolve(values.work), resolve(values.out)];
  const script = values.script === undefined ? undefined : await readScript(resolve(values.script));

  const packages = await install(work);
  const stage = await mkdtemp(join(work, "build-"));
  try {
    console.error("Bundling the runtime");
    const source = await bundle(packages, stage, script);
    console.error("Building the component");
    const component = await componentize(packages, stage, source);

    // A server may be watching the folder, so the file appears whole, from a name that servers skip.
    const partial = join(dirname(out), `.${process.pid}.partial`);
    await mkdir(dirname(out), { recursive: true });
    await writeFile(partial, component);
    await rename(partial, out);
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}

try {
  await main();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
