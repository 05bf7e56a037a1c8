// Whatever state commands and ticks lead to can be stored and loaded, and a refusal leaves no trace.
// tests/model looks for further such states at random.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFile, serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  crash,
  floating,
  HIGHEST_DIMENSION,
  sceneOf,
  serveBriefly,
  step,
} from "./support.mjs";

const rope = (fields = {}) => ({ rope: { from: [0, 1], to: [1, 1], count: 3 }, ...fields });
const ticks = (count) => ({ step: { ticks: count } });
const hashOf = async (client) => (await client.state()).hash;

/** By a fork, from its scene, after a crash and after a clean stop. */
async function assertLoadsAgain(t, daemon, data) {
  const client = await daemon.connect();
  const hash = await hashOf(client);
  await client.command({ createWorld: { name: "afresh", scene: await sceneOf(client) } });
  await client.command({ fork: { name: "fork" } });
  const future = await step(await daemon.connect({ query: { world: "fork" } }), 3);
  await crash(daemon);
  const recovered = await serveBriefly(t, {}, "--data", data);
  assert.equal(await hashOf(await recovered.connect()), hash);
  await recovered.stop();
  const restarted = await (await serve(t, {}, "--data", data)).connect();
  assert.deepEqual(await step(restarted, 3), future);
}

async function stored(t, scene) {
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, scene, "--paused", "--data", data);
  return { client: await daemon.connect(), loadsAgain: () => assertLoadsAgain(t, daemon, data) };
}

const PLANES = (HIGHEST_DIMENSION * (HIGHEST_DIMENSION - 1)) / 2;
const WILD_SPIN = [24, 11, 17, -8, 14, -1, 10, -23, -18, -7, -8, -28, -21, 28, 4].slice(0, PLANES);

const STATES = {
  "a soft node that a tick would take past 10 km/s": [
    { gravity: [0, -1e4], softBodies: [rope({ velocity: [0, -9999] })] },
    ticks(2),
  ],
  "a rope on a body at the end of the range": [
    {
      gravity: [0],
      bounds: { min: [-1e6], max: [1e6] },
      bodies: [ball({ kind: "STATIC", position: [-1e6] })],
    },
    { spawnSoft: rope({ attachments: [{ node: 0, body: 1 }] }) },
    ticks(2),
  ],
  "a long thin box that spins": [
    { dimension: HIGHEST_DIMENSION, gravity: [0] },
    { spawn: { box: { halfExtents: [0.2, 25000, 0.2] }, spin: WILD_SPIN, angularDamping: 1 } },
    ticks(40),
  ],
  "a kinematic body with a mass": [
    floating(1),
    { spawn: ball({ kind: "KINEMATIC", mass: 50, position: [9] }) },
    { changeBody: { id: 1, kind: "KINEMATIC", density: 7 } },
  ],
};

for (const [state, [scene, ...commands]] of Object.entries(STATES)) {
  test(`a world with ${state} loads again`, async (t) => {
    const { client, loadsAgain } = await stored(t, scene);
    for (const command of commands) await client.command(command);
    await loadsAgain();
  });
}

test("what a world could not hold is refused, however slightly it is wrong", async (t) => {
  const bounds = { min: [-20, -20, -20], max: [20, 20, 20] };
  const { client, loadsAgain } = await stored(t, { bounds, softBodies: [rope()] });
  const hash = await hashOf(client);
  for (const [command, reason] of [
    [{ spawn: ball({ kind: "STATIC", velocity: [1e-30] }) }, /velocity/],
    [{ spawn: ball({ kind: "STATIC", spin: [1e-30] }) }, /spin/],
    [{ changeSoft: { id: 1, nodes: [{ node: 0, position: [50] }] } }, /bounds/],
  ])
    await assertRefused(client, command, "INVALID", reason);
  assert.equal(await hashOf(client), hash);
  await loadsAgain();
});

test("a body keeps its mass while it is static or kinematic, through a checkpoint too", async (t) => {
  const volume = (4 / 3) * Math.PI * 0.5 ** 3;
  const bodies = [
    ball({ mass: 50 }),
    ball({ kind: "KINEMATIC", mass: 20, position: [2] }),
    ball({ kind: "KINEMATIC", density: 1000, position: [4] }),
    ball({ kind: "STATIC", mass: 3, position: [6] }),
  ];
  const daemon = await serve(t, { gravity: [0], bodies }, "--paused");
  const client = await daemon.connect();
  await client.command({ changeBody: { id: 1, kind: "STATIC" } });
  await client.command({ fork: { name: "fork" } });
  await client.command({
    createWorld: { name: "afresh", scene: await sceneOf(client), paused: true },
  });
  for (const world of ["default", "fork", "afresh"]) {
    const visitor = await daemon.connect({ query: { world } });
    for (const id of [1, 2, 3, 4]) {
      await visitor.command({ changeBody: { id, kind: "DYNAMIC" } });
      await visitor.command({ impulse: { body: id, linear: [0, 1] } });
    }
    const masses = (await visitor.state()).bodies.map(({ velocity }) => 1 / velocity[1]);
    assertNear(masses, [50, 20, 1000 * volume, 3], 1e-3);
  }
});

test("a batch that fails on an id that is taken leaves no body behind", async (t) => {
  const { client, loadsAgain } = await stored(t, {
    bodies: [ball({ id: 1 })],
    softBodies: [rope({ id: 2 })],
    joints: [{ body: 1 }],
  });
  const before = await client.state();
  const commands = [
    { changeSoft: { id: 2 } },
    { spawn: ball({ position: [5] }) },
    { addJoint: { id: 1, body: 3 } },
  ];
  await assertRefused(client, { batch: { commands } }, "INVALID", /commands\[2\].addJoint.id/);
  assert.deepEqual(await client.state(), before);
  assert.equal((await client.command({ spawn: ball({ position: [9] }) })).id, 3);
  await step(client, 1);
  await loadsAgain();
});
