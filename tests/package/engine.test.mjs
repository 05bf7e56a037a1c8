// A user's C program links the engine in each of the ways that the manual gives.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { scratchFile } from "../support/daemon.mjs";
import { BUILD, ROOT, run } from "./support.mjs";

const AFTER_A_SECOND_OF_FALLING = "-9.81 m/s\n";
const project = scratchFile("project");
const prefix = scratchFile("moved prefix");

before(async () => {
  cpSync(join(ROOT, "tests/package/consumer"), project, { recursive: true });
  const installed = scratchFile("prefix");
  await run("cmake", ["--install", BUILD, "--component", "engine", "--prefix", installed]);
  renameSync(installed, prefix);
});

/** @param {string[]} definitions */
async function buildProject(...definitions) {
  const build = scratchFile("build");
  await run("cmake", ["-S", project, "-B", build, "-G", "Ninja", ...definitions]);
  await run("cmake", ["--build", build, "--parallel", String(availableParallelism())]);
  return build;
}

/** Of the files as they are now, committed or not. */
async function makeRepository() {
  const repository = scratchFile("repository");
  const gitDirectory = `--git-dir=${join(repository, ".git")}`;
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  await run("git", ["init", "--quiet", "--initial-branch=main", repository]);
  await run("git", [gitDirectory, "add", "CMakeLists.txt", "engine"], { cwd: ROOT });
  await run("git", [...identity, "commit", "--no-gpg-sign", "-m", "All"], { cwd: repository });
  return pathToFileURL(repository).href;
}

/**
 * Compiles a file against the installed engine, runs it, and gives what it prints.
 * @param {string} source
 */
async function runWithPkgConfig(source, name = "rotorwire") {
  const PKG_CONFIG_PATH = ["lib", "lib64"].map((lib) => join(prefix, lib, "pkgconfig")).join(":");
  const env = { ...process.env, PKG_CONFIG_PATH, SOURCE: source, PROGRAM: scratchFile("program") };
  const compile = `cc -Wall -Wextra -Werror "$SOURCE" -o "$PROGRAM"`;
  await run("sh", ["-c", `eval '${compile}' "$(pkg-config --cflags --libs ${name})"`], { env });
  const LD_LIBRARY_PATH = name === "rotorwire" ? "" : join(prefix, "lib");
  return run(env.PROGRAM, [], { env: { LD_LIBRARY_PATH } });
}

test("pkg-config finds the installed engine, also after its prefix has moved", async () => {
  assert.equal(await runWithPkgConfig(join(project, "fall.c")), AFTER_A_SECOND_OF_FALLING);
});

test("the shared library runs a program, and exports the headers' functions and no more", async () => {
  const output = await runWithPkgConfig(join(project, "fall.c"), "rotorwire-shared");
  assert.equal(output, AFTER_A_SECOND_OF_FALLING);
  const headers = join(prefix, "include/rotorwire");
  const text = readdirSync(headers).map((name) => readFileSync(join(headers, name), "utf8"));
  const declared = text.join("").matchAll(/^(?!typedef|static)[a-z][\w *]*?\b(rw_\w+)\(/gm);
  const library = join(prefix, "lib/librotorwire.so");
  const exported = await run("nm", ["--dynamic", "--defined-only", "--just-symbols", library]);
  assert.deepEqual(
    exported.trim().split("\n").sort(),
    Array.from(declared, ([, name]) => name).sort(),
  );
});

test("find_package finds it too", async () => {
  const build = await buildProject(`-DCMAKE_PREFIX_PATH=${prefix}`);
  assert.equal(await run(join(build, "fall"), []), AFTER_A_SECOND_OF_FALLING);
});

test("FetchContent builds the engine alone, and leaves the user's project as it was", async () => {
  const build = await buildProject(`-DREPOSITORY=${await makeRepository()}`);
  assert.equal(await run(join(build, "fall"), []), AFTER_A_SECOND_OF_FALLING);

  const cache = readFileSync(join(build, "CMakeCache.txt"), "utf8");
  assert.doesNotMatch(cache, /libuv|websockets|nanopb|protoc|sqlite|openssl|cmocka/i);
  assert.match(cache, /^CMAKE_BUILD_TYPE:STRING=$/m);
  const commands = await run("ninja", ["-C", build, "-t", "commands", "fall"]);
  const [compilation] = commands.split("\n").filter((line) => / -c \S*fall\.c$/.test(line));
  assert.doesNotMatch(compilation, / -([WfDO]|std)/);
  assert.equal(compilation.match(/ -I/g).length, 1);

  const untouched = scratchFile("prefix");
  await run("cmake", ["--install", build, "--prefix", untouched]);
  assert.ok(!existsSync(untouched));
});

test("each program of the C guide prints what the guide says", async () => {
  const guide = readFileSync(join(ROOT, "docs/c-guide.md"), "utf8");
  const examples = [...guide.matchAll(/^```c\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/gms)];
  assert.ok(examples.length > 0);
  for (const [, source, output] of examples) {
    assert.equal(await runWithPkgConfig(scratchFile("example.c", source)), output);
  }
});
