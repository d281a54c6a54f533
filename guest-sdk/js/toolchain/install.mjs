// Installs the packages of package-lock.json in the work folder, once.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const SDK = fileURLToPath(new URL("..", import.meta.url));

/**
 * @param {string} work
 * @returns {Promise<string>} the `node_modules` folder
 */
export async function install(work) {
  const lock = await readFile(join(SDK, "package-lock.json"));
  const folder = join(work, `npm-${createHash("sha256").update(lock).digest("hex").slice(0, 12)}`);
  const packages = join(folder, "node_modules");
  if (existsSync(packages)) return packages;

  console.error(`Installing the JavaScript toolchain (about 350 MB) in ${folder}`);
  await mkdir(work, { recursive: true });
  // Installed aside and renamed, so that an interrupted or concurrent run leaves no half of a toolchain.
  const partial = await mkdtemp(`${folder}-`);
  try {
    for (const name of ["package.json", "package-lock.json"]) await copyFile(join(SDK, name), join(partial, name));
    // On Windows npm is a batch file, which needs a shell.
    const npm = spawnSync("npm ci --ignore-scripts --no-audit --no-fund --loglevel=error", {
      cwd: partial,
      shell: true,
      stdio: ["ignore", 2, 2],
    });
    if (npm.status !== 0) throw new Error("`npm ci` failed; check that npm is installed and can reach its registry");
    await rename(partial, folder).catch((error) => {
      if (!existsSync(packages)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return packages;
}

/**
 * Imports a file of an installed package.
 * @param {string} packages
 * @param {string} path
 */
export function load(packages, path) {
  return import(pathToFileURL(join(packages, path)).href);
}
