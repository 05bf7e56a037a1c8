// Given masses, groups, parts' layers, cylinders and conveyors, through the daemon and the local engine.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createWorld } from "rotorwire/local";
import { serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  bodyOf,
  box,
  DIMENSIONS,
  run,
  sceneOf,
  step,
} from "./support.mjs";

const shipped = (name) =>
  JSON.parse(readFileSync(new URL(`../../scenes/${name}.json`, import.meta.url), "utf8"));
const paused = async (t, scene) => (await serve(t, scene, "--paused")).connect();
const cylinder = { radius: 0.375, halfLength: 0.25 };

function sceneWithEveryKey(dimension) {
  const parts = [
    { cylinder, material: "ice" },
    { ball: { radius: 0.7 }, layer: "paint" },
  ];
  return {
    dimension,
    layers: ["paint"],
    layerRules: [{ a: "paint", b: "default", collide: false }],
    materials: [{ name: "ice", friction: 0.05 }],
    bodies: [
      { kind: "STATIC", halfSpace: {}, surfaceVelocity: [0.75] },
      box({
        position: [0, 0.6],
        mass: 2.3,
        centerOfMass: [0.1, -0.2],
        inertia: dimension > 2 ? [0.3, 0.01, 0.4, -0.02, 0.03, 0.35] : [0.3],
        group: "pair",
      }),
      { cylinder, position: [0.2, 1.6], spin: [1], density: 3, inertia: [0.1], group: "pair" },
      { compound: { parts }, position: [0.1, 2.4], rotation: [0.4] },
    ],
  };
}

for (const dimension of DIMENSIONS) {
  test(`the keys read back, and keep the future through checkpoints, in ${dimension}D`, async (t) => {
    const scene = sceneWithEveryKey(dimension);
    const client = await paused(t, scene);
    const written = await sceneOf(client);
    const [belt, weighted, , compound] = written.bodies;
    assert.deepEqual(weighted.inertia, scene.bodies[1].inertia.map(Math.fround));
    assert.deepEqual(weighted.centerOfMass.slice(0, 2), [0.1, -0.2].map(Math.fround));
    assert.deepEqual([weighted.group, belt.surfaceVelocity[0]], ["pair", 0.75]);
    const [drum, paint] = compound.compound.parts;
    assert.deepEqual([drum.cylinder, drum.material, paint.layer], [cylinder, "ice", "paint"]);

    await step(client, 40);
    const { checkpoint } = await client.command({ save: {} });
    const { hash } = await step(client, 60);
    assert.equal(run(written, 100, "--threads=2").hash, hash);
    await client.command({ restore: { checkpoint } });
    assert.equal((await step(client, 60)).hash, hash);
    const local = await createWorld(scene);
    assert.equal((await local.step({ ticks: 100 })).hash, hash);
  });
}

test("an inertia follows a change of mass, and goes with the shape", async (t) => {
  const given = { mass: 2, centerOfMass: [0.1], inertia: [1, 0, 1, 0, 0, 1], group: "a" };
  const client = await paused(t, { gravity: [0], bodies: [box(given)] });
  const after = async (change) => {
    await client.command({ changeBody: { id: 1, ...change } });
    return (await sceneOf(client)).bodies[0];
  };
  assert.deepEqual((await after({ mass: 4 })).inertia, [2, 0, 2, 0, 0, 2]);
  assert.deepEqual((await after({ density: 1 })).inertia, [0.5, 0, 0.5, 0, 0, 0.5]);
  assert.deepEqual((await after({ mass: 3, inertia: [0.5] })).inertia, [0.5]);
  assert.deepEqual((await after({ kind: "STATIC" })).inertia, [0.5]);
  const moved = await after({ kind: "DYNAMIC", centerOfMass: [0] });
  assert.deepEqual([moved.centerOfMass, moved.inertia, moved.group], [[0, 0, 0], [0.5], "a"]);
  const { centerOfMass, inertia, group } = await after({ cylinder, group: "" });
  assert.deepEqual([centerOfMass, inertia, group], [undefined, undefined, undefined]);
});

test("a bad key is refused by name, and changes nothing", async (t) => {
  const client = await paused(t, { bodies: [box()] });
  const { hash } = await client.state();
  for (const [change, message] of [
    [{ inertia: [1, 1, 1] }, /inertia:? has 3 numbers, but takes 6 in 3D/],
    [{ inertia: [1, 0, 1, 0, 0, 3] }, /inertia:? breaks the triangle inequality/],
    [{ centerOfMass: [0, 0, 0, 1] }, /centerOfMass:? has 4 numbers/],
    [{ centerOfMass: [1e9] }, /centerOfMass\[0\]:? must be/],
    [{ kind: "STATIC", halfSpace: {}, inertia: [1] }, /inertia:? is not for a shape/],
    [{ surfaceVelocity: [1e9] }, /surfaceVelocity:? must/],
    [{ cylinder: { radius: 1 } }, /cylinder.halfLength:? must be/],
    [{ group: "g".repeat(200) }, /group/],
  ]) {
    await assertRefused(client, { changeBody: { id: 1, ...change } }, "INVALID", message);
  }
  const overlap = { shape: { cylinder, layer: "default" } };
  await assertRefused(client, { overlap }, "INVALID", /shape.layer:? .*asLayer/);
  assert.equal((await client.state()).hash, hash);
});

/** The gallery's car, so many times as large, on tiles of this length. */
function carScene({ scale, speed, tile, seconds }) {
  const { materials, bodies, joints } = shipped("car");
  const factors = { position: 1, halfExtents: 1, radius: 1, halfLength: 1, centerOfMass: 1 };
  const powers = { ...factors, mass: 3, maxForce: 4, stiffness: 5, damping: 5 };
  const scaled = (things) =>
    JSON.parse(JSON.stringify(things), (key, value) => {
      const grow = (x) => x * scale ** powers[key];
      if (key === "motorSpeed") return speed / (0.35 * scale);
      return key in powers ? (value.map?.(grow) ?? grow(value)) : value;
    });
  const road = Array.from({ length: Math.ceil((speed * seconds + 4 * scale) / tile) }, (_, k) => ({
    kind: "STATIC",
    position: [k * tile - 2 * scale, -1],
    box: { halfExtents: [tile / 2, 1, 5] },
  }));
  const car = scaled(bodies.filter(({ group }) => group === "car"));
  return { materials, bodies: [...car, ...road], joints: scaled(joints) };
}

test("the gallery's car reaches its commanded 28 m/s on the tiles, also lifted to 4D", () => {
  for (const dimension of [3, 4]) {
    const { position, velocity } = bodyOf(run(shipped("car"), 600, `--dimension=${dimension}`), 1);
    assertNear(velocity[0], 28, 0.1);
    assertNear(position.slice(1, 3), [0.65, 0], 0.05);
    assert.ok(position[0] < 280, "it is still on the road");
  }
});

test("cars of other sizes reach other speeds, and stay level", () => {
  for (const { scale, speed, tile } of [
    { scale: 1, speed: 28, tile: 0.3 },
    { scale: 1, speed: 55, tile: 3 },
    { scale: 0.1, speed: 4, tile: 0.2 },
    { scale: 4, speed: 12, tile: 1 },
  ]) {
    const seconds = Math.ceil(speed / 4 + 1);
    const car = bodyOf(run(carScene({ scale, speed, tile, seconds }), 60 * seconds), 1);
    assertNear(car.velocity.slice(0, 2), [speed, 0], 0.003 * speed);
    assertNear(car.position[1], 0.65 * scale, 0.005 * scale);
  }
});

test("a heavy car on balls keeps level on small tiles too", async (t) => {
  const scene = carScene({ scale: 1, speed: 28, tile: 0.3, seconds: 8 });
  scene.bodies = scene.bodies.map(({ cylinder, ...body }) =>
    cylinder ? { ...body, ball: { radius: cylinder.radius } } : body,
  );
  const client = await paused(t, scene);
  for (let look = 0; look < 20; look++)
    assertNear(bodyOf(await step(client, 23), 1).velocity[1], 0, 0.1);
});

test("the gallery's conveyors take everything all the way round", async (t) => {
  const client = await paused(t, shipped("conveyors"));
  const corners = new Map();
  for (let look = 0; look < 20; look++) {
    for (const { name, position, mass } of (await step(client, 60)).bodies) {
      const corner = `${position[0] > 0} ${position[2] > 0}`;
      if (mass) corners.set(name, (corners.get(name) ?? new Set()).add(corner));
    }
  }
  assert.deepEqual(
    [...corners.values()].map(({ size }) => size),
    [4, 4, 4, 4, 4],
  );
});
