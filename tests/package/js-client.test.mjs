// The JavaScript client installs outside the checkout, and works there.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { scratchFile, serve } from "../support/daemon.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const repository = scratchFile("repository");

// From a git URL it would compile the engine for minutes, which only a thorough run waits for.
const isThorough = Boolean(process.env.ROTORWIRE_THOROUGH);
const env = { ...process.env };

async function run(cwd, command, ...args) {
  return (await promisify(execFile)(command, args, { cwd, env, timeout: 900_000 })).stdout;
}

async function installedFrom(source) {
  const project = scratchFile("project");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  await run(project, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", source);
  cpSync(join(ROOT, "examples/drop.mjs"), join(project, "drop.mjs"));
  return project;
}

async function assertExampleRuns(t, project) {
  const daemon = await serve(t, join(ROOT, "scenes/demo.json"), "--paused");
  assert.equal(await run(project, process.execPath, "drop.mjs", daemon.url), "a ghost at tick 0\n");
}

async function assertLocalExampleRuns(project) {
  cpSync(join(ROOT, "examples/rewind.mjs"), join(project, "rewind.mjs"));
  const output = await run(project, process.execPath, "rewind.mjs");
  assert.equal(output, "kicked to w = 4.0\nleft alone at w = 0.0\n");
}

// Of the files as they are now, committed or not.
before(async () => {
  const listed = await run(
    ROOT,
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  );
  for (const file of listed.split("\0").filter((file) => file && existsSync(join(ROOT, file)))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  await run(repository, "git", "init", "--quiet");
  await run(repository, "git", "add", "--all");
  await run(repository, "git", ...identity, "commit", "--quiet", "--no-gpg-sign", "--message=test");
});

test("from a git URL, it runs its first example", async (t) => {
  if (!isThorough) env.ROTORWIRE_WASM_CC = "false";
  t.after(() => delete env.ROTORWIRE_WASM_CC);
  const project = await installedFrom(`git+${pathToFileURL(repository)}`);
  await assertExampleRuns(t, project);
  if (isThorough) await assertLocalExampleRuns(project);
  else await assert.rejects(assertLocalExampleRuns(project), /this package was built without it/);
});

test("from a built package, it runs its first example, is typed, and bundles for a browser", async (t) => {
  const folder = scratchFile("packed");
  mkdirSync(folder);
  const packed = await run(ROOT, "npm", "pack", "--silent", "--pack-destination", folder);
  const project = await installedFrom(join(folder, packed.trim().split("\n").at(-1)));
  await assertExampleRuns(t, project);
  await assertLocalExampleRuns(project);

  cpSync(new URL("typed.ts", import.meta.url), join(project, "typed.ts"));
  const tool = (name, ...args) => run(project, join(ROOT, "node_modules/.bin", name), ...args);
  await tool(
    "tsc",
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "typed.ts",
  );
  const bundle = await tool(
    "esbuild",
    "typed.ts",
    "--bundle",
    "--format=esm",
    "--platform=browser",
  );
  assert.match(bundle, /RotorwireError/);
});
