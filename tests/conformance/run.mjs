// Runs MCP's conformance suite against the real binary: node run.mjs required|tasks|pending HOST BUILD_FOLDER
//
// This is stricter than the suite's own exit code. A scenario passes only if it ran, and gave no warning either.

import { execFileSync, spawn } from "node:child_process";
import console from "node:console";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import readline from "node:readline";

const SUITE = path.join(import.meta.dirname, "../node_modules/@modelcontextprotocol/conformance");
const MODERN = "2026-07-28";
const SCORED = { "2025-11-25": 30, [MODERN]: 37 };
const SWAPPED = ["extra_tool", "extra_prompt"];

const [mode, binary, built] = process.argv.slice(2);
const root = fs.mkdtempSync(path.join(os.tmpdir(), "mcp-conformance-"));
const tools = path.join(root, "tools");
const env = { ...process.env, MCP_WASM_HOST_HOME: path.join(root, "home"), no_proxy: "*", NO_PROXY: "*" };

/** The scenarios that the suite lists for a revision: those it scores, and those of the tasks extension. */
function listed(revision) {
  const yaml = fs.readFileSync(path.join(SUITE, "requirements", `${revision}.yaml`), "utf8");
  const scored = yaml.match(/^server:\n((?: {2}- .*\n)+)/m)[1].match(/[a-z][\w-]+/g);
  return { scored, tasks: yaml.match(/(?<=scenario: )tasks-[\w-]+/g) };
}

/** Lets the fixtures change the lists: a request to /NAME moves that component in or out of the folder. */
async function startSwapper() {
  const server = http.createServer((request, response) => {
    const name = SWAPPED.find((known) => request.url === `/${known}`);
    if (!name) return response.writeHead(404).end();
    const [served, aside] = [tools, root].map((folder) => path.join(folder, `${name}.wasm`));
    fs.renameSync(...(fs.existsSync(served) ? [served, aside] : [aside, served]));
    response.end(`Moved ${name}.`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `127.0.0.1:${server.address().port}`;
}

function fillFolder() {
  fs.mkdirSync(tools);
  for (const file of ["conformance", ...SWAPPED.map((name) => `examples/${name}`)]) {
    fs.copyFileSync(path.join(built, `${file}.wasm`), path.join(tools, `${path.basename(file)}.wasm`));
  }
  // Fills the compile cache: the suite allows a list change 1.5 seconds.
  execFileSync(binary, ["list", "--dir", tools], { env });
}

async function withHost(flags, action) {
  const swapper = await startSwapper();
  const grants = ["--allow", "conformance", "net", swapper, "--allow", "conformance", "env", "SWAP_URL"];
  const host = spawn(binary, ["--dir", tools, "--http", "127.0.0.1:0", "--no-auth", ...flags, ...grants], {
    env: { ...env, SWAP_URL: `http://${swapper}` },
    stdio: ["ignore", "inherit", "pipe"],
  });
  const closed = once(host, "close");
  const log = path.join(root, "host.log");
  try {
    const url = await new Promise((resolve, reject) => {
      closed.then(() => reject(new Error(`the host exited; see ${log}`)), reject);
      readline.createInterface(host.stderr).on("line", (line) => {
        fs.appendFileSync(log, `${line}\n`);
        const found = line.match(/listening on (http:\S+\/mcp)/);
        if (found) resolve(found[1]);
      });
    });
    return await action(url);
  } finally {
    host.kill();
    await closed;
  }
}

/** Runs the suite, and returns the folder in which it left one subfolder for each scenario. */
async function runSuite(url, options) {
  const results = fs.mkdtempSync(path.join(root, "results-"));
  const output = fs.openSync(path.join(root, "suite.log"), "a");
  const command = [path.join(SUITE, "dist/index.js"), "server", "--url", url, "--output-dir", results, ...options];
  await once(spawn(process.execPath, command, { env, stdio: ["ignore", output, output] }), "close");
  fs.closeSync(output);
  return results;
}

/** Prints what is wrong with a scenario, and tells whether it passed. */
function judge(results, scenario) {
  const folder = fs.readdirSync(results).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
  const file = folder && path.join(results, folder, "checks.json");
  const checks = file && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : [];
  const problems = checks.filter(({ status }) => ["FAILURE", "WARNING"].includes(status));
  for (const { status, id, errorMessage } of problems) console.log(`${scenario}: ${status} ${id}: ${errorMessage}`);
  if (problems.length > 0) return false;
  const ran = checks.some(({ status }) => status === "SUCCESS");
  if (!ran) console.log(`${scenario}: no check ran`);
  return ran;
}

function report(title, verdicts, expected) {
  const passed = verdicts.filter(Boolean).length;
  console.log(`${title}: ${passed} of ${expected} scenarios passed`);
  if (passed !== expected) process.exitCode = 1;
}

async function runEach(title, scenarios, url) {
  const verdicts = [];
  for (const scenario of scenarios) {
    verdicts.push(judge(await runSuite(url, ["--scenario", scenario, "--spec-version", MODERN, "--force"]), scenario));
  }
  report(title, verdicts, scenarios.length);
}

const modes = {
  required: () =>
    withHost([], async (url) => {
      for (const [revision, expected] of Object.entries(SCORED)) {
        const results = await runSuite(url, ["--requirements", revision]);
        const verdicts = listed(revision).scored.map((scenario) => judge(results, scenario));
        report(revision, verdicts, expected);
      }
    }),
  tasks() {
    // The suite has no checks for that one yet, and skips it for every server.
    const scenarios = listed(MODERN).tasks.filter((scenario) => scenario !== "tasks-status-notifications");
    return withHost([], (url) => runEach("tasks", scenarios, url));
  },
  async pending() {
    const headers = ["http-header-validation", "http-custom-header-server-validation"];
    await withHost([], (url) => runEach("headers", headers, url));
    // By default the host rewrites the keywords that this one looks for, since some clients refuse them.
    await withHost(["--raw-schemas"], (url) => runEach("raw schemas", ["json-schema-2020-12"], url));
  },
};

fillFolder();
await modes[mode]();
if (process.exitCode) console.log(`The logs and every check's details are in ${root}`);
else fs.rmSync(root, { recursive: true });
