import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rotorwire, scenePath, scratchFile } from "../support/daemon.mjs";
import { assertNear, ball, box, floating, ground, IN_4D, run, tumble } from "./support.mjs";

test("a scene file of the first version still means the same", IN_4D, () => {
  const state = run(fileURLToPath(new URL("fixtures/scene-v1.json", import.meta.url)), 0);
  const [floor, crate, orb] = state.bodies;
  assert.equal(state.dimension, 4);
  assert.deepEqual([floor.id, crate.id, orb.id], [7, 8, 9]);
  assert.deepEqual(crate.position, [1, 2, 0, 0]);
  assertNear(crate.mass, 3 * (2 * 1 * 1 * 1), 1e-5);
  assertNear(crate.rotor, [Math.cos(0.25), -Math.sin(0.25), 0, 0, 0, 0, 0, 0], 1e-6);
  assert.deepEqual([orb.mass, orb.layer], [2, "orb"]);
});

test("a model is refused with the name of the converter", () => {
  for (const [command, name] of [
    ["check", "arm.urdf"],
    ["serve", "ant.xml"],
    ["run", "PART.STL"],
  ]) {
    const ticks = command === "run" ? ["--ticks=1"] : [];
    const { status, stderr } = rotorwire(command, scratchFile(name, "<robot/>"), ...ticks);
    assert.equal(status, 1);
    assert.match(stderr, new RegExp(`${name}: this is a model.*python -m rotorwire.convert`));
  }
});

test("a file as people save it gives the same world as a clean one", () => {
  const clean = JSON.stringify(tumble(), null, 2);
  const typed = `// mine\n${clean}`
    .replaceAll("halfExtents", "half_extents")
    .replace("STATIC", "static")
    .replaceAll(/([\]}\d])\n/g, "$1, /* next */\n")
    .replaceAll("\n", "\r\n");
  const { hash } = run(tumble(), 30);
  for (const content of [
    `\ufeff${typed}`,
    Buffer.from(`\ufeff${typed}`, "utf16le"),
    Buffer.from(`\ufeff${clean}`, "utf16le").swap16(),
  ]) {
    assert.equal(run(scratchFile("scene.json", content), 30).hash, hash);
  }
});

test("given ids are kept, and the rest count up from the largest in file order", () => {
  const bodies = [{ name: "a" }, { name: "b", id: 9 }, { name: "c", id: 4 }, { name: "d" }];
  const loaded = run({ bodies: bodies.map(ball) }, 0).bodies;
  assert.deepEqual(
    loaded.map(({ id, name }) => `${id}${name}`),
    ["4c", "9b", "10a", "11d"],
  );
});

test("a scene can have more than 65,535 bodies", () => {
  const { bodies } = run(floating(66_000, 2), 0);
  assert.equal(bodies.length, 66_000);
  assert.deepEqual(bodies.at(-1).position, [598, 438]);
});

test("a bad scene is refused with the file, the place and the cause", () => {
  const withBody = (body) => ({ layers: ["orb"], bodies: [ground, body] });
  for (const [scene, message] of [
    [{ dimension: 1 }, /dimension must be from 2 to/],
    [{ tickRate: 1001 }, /tickRate .*1000/],
    [{ gravty: [0] }, /gravty: unknown key; did you mean "gravity"\?/],
    [{ gravity: [0, -1e9] }, /gravity/],
    [{ bounds: { min: [5], max: [-5] } }, /bounds/],
    [{ layers: ["a", "a"] }, /layers\[1\].*"a"/],
    [{ layerRules: [{ a: "ghost" }] }, /layerRules\[0\]\.a: no layer "ghost"/],
    [{ materials: [{ name: "a" }, { name: "a" }] }, /materials\[1\]\.name.*already/],
    [{ materials: [{ name: "a", restitution: 2 }] }, /materials\[0\]\.restitution/],
    [{ bodies: [ball({ id: 2 }), ball({ id: 2 })] }, /bodies\[1\]\.id.*bodies\[0\]/],
    [withBody({}), /bodies\[1\] has no shape/],
    [withBody({ ball: { radius: 0 } }), /bodies\[1\]\.ball\.radius must/],
    [withBody({ box: { halfExtents: [1, -1] } }), /bodies\[1\]\.box\.halfExtents\[1\] must/],
    [withBody({ halfSpace: {} }), /bodies\[1\].*static/i],
    [withBody(ball({ mass: 0 })), /bodies\[1\]\.mass must be positive/],
    [withBody(ball({ mass: 1, density: 1 })), /either "mass" or "density"/],
    [withBody(ball({ position: [1, 2, 3, 4] })), /position has 4 numbers, but .* dimension is 3/],
    [withBody(ball({ position: [1e20] })), /bodies\[1\]\.position/],
    [withBody(ball({ velocity: ["NaN"] })), /bodies\[1\]\.velocity\[0\] must be a finite/],
    [withBody(box({ rotor: [1, 1] })), /bodies\[1\]\.rotor/],
    [withBody(ball({ layer: "orbs" })), /layer: no layer "orbs" \(the layers are default, orb\)/],
    [withBody(ball({ color: "red" })), /color must be "#rrggbb"/],
    [withBody(ball({ locked: { axes: [3] } })), /locked\.axes\[0\] must be from 0 to 2/],
    [scratchFile("empty.json", ""), /the file is empty/],
    [scratchFile("cut.json", '{\n"bodies": [{'), /text ends \(line 2, column 13\)/],
    [scratchFile("absent.json"), /cannot read the file: No such file/],
  ]) {
    const path = scenePath(scene);
    const result = rotorwire("check", path);
    assert.deepEqual([result.status, result.stdout], [1, ""], String(message));
    assert.ok(result.stderr.startsWith(`${path}: `), result.stderr);
    assert.match(result.stderr, message);
  }
});
