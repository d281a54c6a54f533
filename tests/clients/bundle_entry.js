// Prints how Claude Desktop would start an unpacked bundle, using the MCPB project's own code for it.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [extensionPath, answers] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"));
const options = { manifest, extensionPath, systemDirs: {}, userConfig: JSON.parse(answers), pathSeparator: "/" };
console.log(JSON.stringify((await getMcpConfigForManifest(options)) ?? null));
