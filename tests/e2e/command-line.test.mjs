import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { binary, rotorwire, scenePath, scratchFile } from "../support/daemon.mjs";
import { assertNear, ball, box, ground, run, tumble } from "./support.mjs";

test("--help and --version", () => {
  assert.match(rotorwire("--version").stdout, /^rotorwire \d+\.\d+\.\d+\n$/);
  const help = rotorwire("--help");
  assert.equal(help.status, 0);
  for (const name of ["serve", "run", "check", "send", "watch"]) {
    assert.match(help.stdout, new RegExp(`^rotorwire ${name} `, "m"));
  }
  assert.doesNotMatch(rotorwire("run", "--help").stdout, /--listen/);
});

test("bad usage exits with 2 and says what is wrong", () => {
  for (const [args, message] of [
    [[], /name a command/],
    [["sreve"], /no command "sreve"/],
    [["check"], /needs a scene file/],
    [["check", "a", "b"], /"b" is one argument too many/],
    [["run", "a"], /needs --ticks N/],
    [["run", "a", "--tikcs", "1"], /did you mean --ticks\?/],
    [["run", "a", "--ticks"], /--ticks needs a value/],
    [["run", "a", "--ticks=-1"], /--ticks must be a whole number/],
    [["run", "a", "--ticks=1", "--threads=0"], /--threads must be from 1 to 64/],
    [["check", "a", "--dimension", "1"], /--dimension must be from 2 to/],
    [["serve", "a", "--listen", "8080"], /--listen must be HOST:PORT/],
    [["serve", "a", "--paused=no"], /--paused takes no value/],
  ]) {
    const result = rotorwire(...args);
    assert.deepEqual([result.status, result.stdout], [2, ""], args.join(" "));
    assert.match(result.stderr, message);
  }
});

test("check summarises a scene, also from the standard input", () => {
  const input = JSON.stringify({ name: "two", layers: ["orb"], bodies: [ground, ball()] });
  assert.equal(
    spawnSync(binary, ["check", "-"], { input, encoding: "utf8" }).stdout,
    'ok: "two", 3D, 2 bodies (1 static), 2 layers, 1 material, 60 ticks a second\n',
  );
});

test("run prints the state after a free fall, in every dimension that a scene is lifted to", () => {
  const scene = { dimension: 2, bodies: [box({ mass: 2, velocity: [3] })] };
  for (let dimension = 2; dimension <= 6; dimension++) {
    const state = run(scene, 60, "--dimension", String(dimension));
    const rest = Array(dimension - 2).fill(0);
    assert.deepEqual([state.tick, state.dimension], ["60", dimension]);
    assertNear(state.bodies[0].position, [3, -9.81 / 2, ...rest], 0.03);
    assertNear(state.momentum, [6, -2 * 9.81, ...rest], 1e-3);
    assert.equal(state.bodies[0].rotor.length, 2 ** (dimension - 1));
  }
});

test("a scene's dimension cannot be lowered", () => {
  const result = rotorwire("check", scenePath({ dimension: 4 }), "--dimension", "3");
  assert.equal(result.status, 1);
  assert.match(result.stderr, /dimension is 4, and can be raised but not lowered to 3/);
});

test("--threads and --profile leave the result as it is", () => {
  const scene = scenePath(tumble());
  const result = rotorwire("run", scene, "--ticks=120", "--threads=3", "--profile");
  assert.deepEqual(JSON.parse(result.stdout), run(scene, 120));
  assert.ok(Number(/^total +([\d.]+) +100\.0%$/m.exec(result.stderr)[1]) > 0, result.stderr);
});

test("--trace writes every moving body at every tick, and names stay text", () => {
  const path = scratchFile("trace.csv");
  const bodies = [ground, ball({ name: '=1+"x",', position: [0, 5], velocity: [1] })];
  const [, last] = run({ dimension: 2, tickRate: 10, bodies }, 2, "--trace", path).bodies;
  const lines = readFileSync(path, "utf8").trimEnd().split("\n");
  const cells = [last.position, last.velocity, last.rotor, last.spin].flat().join(",");
  assert.equal(lines.length, 4);
  assert.equal(lines[0], "tick,time,id,name,x,y,vx,vy,rotor_1,rotor_e12,spin_e12");
  assert.equal(lines[1], `0,0,2,"'=1+""x"",",0,5,1,0,1,0,0`);
  assert.equal(lines[3].replaceAll(/-0\b(?!\.)/g, "0"), `2,0.2,2,"'=1+""x"",",${cells}`);
});

test("a trace that cannot be written is an error, and never replaces the scene", () => {
  const scene = scenePath(tumble());
  const before = readFileSync(scene);
  for (const [path, message] of [
    [scene, /would overwrite the scene/],
    [`${scene}.d/trace.csv`, /cannot write the trace: No such file/],
  ]) {
    const result = rotorwire("run", scene, "--ticks=1", "--trace", path);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, message);
  }
  assert.deepEqual(readFileSync(scene), before);
});

test("run says when bodies left the bounds", () => {
  const scene = scenePath({ bounds: { min: [-9, -1] }, bodies: [ball()] });
  const result = rotorwire("run", scene, "--ticks=60");
  assert.equal(JSON.parse(result.stdout).bodies, undefined);
  assert.match(result.stderr, /1 body was removed for leaving the bounds/);
});
