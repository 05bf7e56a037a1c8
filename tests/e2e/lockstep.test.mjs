// One request that acts on, steps, resets and observes many worlds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  DIMENSIONS,
  eventually,
  floating,
  ground,
  step,
  tickOf,
  tumble,
} from "./support.mjs";

const hex = (number) => BigInt(number).toString(16).padStart(16, "0");

/** A client of the world "default", and the names of paused worlds of the scene. */
async function withWorlds(t, scene, count) {
  const daemon = await serve(t, {});
  const client = await daemon.connect({ query: { quiet: true } });
  const worlds = Array.from({ length: count }, (_, i) => `w${i}`);
  for (const name of worlds) await client.command({ createWorld: { name, scene, paused: true } });
  const visit = (world) => daemon.connect({ query: { world } });
  const lockstep = async (orders) =>
    (await client.command({ lockstep: { worlds, ...orders } })).observation;
  return { client, worlds, visit, lockstep };
}

/** A bead of 2 kg on a rail along x, and a free ball of 1 kg. */
const rail = (dimension) => ({
  dimension,
  gravity: [0],
  bodies: [ball({ mass: 2 }), ball({ mass: 1, position: [0, 5] })],
  joints: [{ kind: "SLIDER", body: 1 }],
});

test("each world gets its own forces and efforts, in every dimension", async (t) => {
  for (const n of DIMENSIONS) {
    const { worlds, lockstep } = await withWorlds(t, rail(n), 5);
    const along = (axis, value) => Array.from({ length: n }, (_, i) => (i === axis ? value : 0));
    const seen = await lockstep({
      ticks: 30,
      actions: {
        bodies: [2],
        forces: worlds.flatMap((_, i) => along(n - 1, i)),
        joints: [1],
        efforts: worlds.map((_, i) => -4 * i),
      },
      observe: { bodies: [2], joints: [1] },
    });
    assert.deepEqual(seen.ticks, Array(5).fill("30"));
    assertNear(
      seen.velocities,
      worlds.flatMap((_, i) => along(n - 1, i / 2)),
      1e-4,
    );
    assertNear(seen.jointSpeeds, [0, -1, -2, -3, -4], 1e-3);
    assertNear(seen.jointPositions, [0, -0.25, -0.5, -0.75, -1], 0.01);
    assert.equal(seen.rotors.length, 5 * 2 ** (n - 1));
  }
});

test("lockstep gives the hash that the plain commands give", async (t) => {
  const { worlds, visit, lockstep } = await withWorlds(t, tumble(), 70);
  const torques = worlds.flatMap((_, i) => [i / 8, 0, 1]);
  const seen = await lockstep({
    ticks: 50,
    actions: { bodies: [3], torques },
    observe: { hashes: true },
  });
  assert.equal(new Set(seen.hashes).size, 70);
  const plain = await visit("w0");
  for (const i of [0, 34, 35, 69]) {
    await plain.command({ reset: {} });
    await plain.command({ changeBody: { id: 3, torque: [i / 8, 0, 1] } });
    assert.equal((await step(plain, 50)).hash, hex(seen.hashes[i]));
  }
});

test("a reset gives new poses and masses, which show in the contact force", async (t) => {
  const scene = { dimension: 2, bodies: [ground, ball({ mass: 1, position: [0, 0.5] })] };
  const { visit, lockstep } = await withWorlds(t, scene, 3);
  const viewer = await visit("w2");
  const welcomed = viewer.next("welcome");
  const observe = { bodies: [2], contacts: [2, 1] };
  const resets = { worlds: [0, 2], bodies: [2], positions: [3, 0.5, 7, 0.5], masses: [4, 10] };
  const first = await lockstep({ ticks: 10, resets, observe });
  assert.deepEqual(first.ticks, ["0", "10", "0"]);
  assertNear(first.positions, [3, 0.5, 0, 0.5, 7, 0.5], 0.01);
  assert.equal((await welcomed).scene.bodies[1].mass, 10);
  const weights = [4, 1, 10].flatMap((mass) => [0, 9.81 * mass, 0, -9.81 * mass]);
  assertNear((await lockstep({ ticks: 60, observe })).contactForces, weights, 0.05);
  await viewer.next("snapshot", (snapshot) => snapshot.tick === "60");
});

test("what a world has lost is listed as missing", async (t) => {
  const { lockstep } = await withWorlds(t, { ...rail(2), bounds: { max: [3] } }, 2);
  const seen = await lockstep({
    ticks: 60,
    actions: { joints: [1], efforts: [0, 100] },
    observe: { bodies: [2, 1], joints: [1], contacts: [1] },
  });
  assert.deepEqual([seen.missingBodies, seen.missingJoints, seen.missingContacts], [[3], [1], [1]]);
});

test("a refused lockstep changes no world", async (t) => {
  const { client, worlds, lockstep } = await withWorlds(t, rail(2), 100);
  await client.command({ createWorld: { name: "solid", scene: rail(3), paused: true } });
  const hashes = async () => (await lockstep({ observe: { hashes: true } })).hashes;
  const before = await hashes();
  const lastIs = (value, width = 1) => [...Array(100 * width - 1).fill(1), value];
  const good = {
    worlds,
    ticks: 5,
    actions: { joints: [1], efforts: lastIs(1) },
    resets: { worlds: [0] },
  };
  for (const [change, code, message] of [
    [{ worlds: [] }, "INVALID", /^lockstep.worlds is missing/],
    [{ worlds: [...worlds.slice(1), "w"] }, "NOT_FOUND", /worlds\[99\]: no world "w"/],
    [{ worlds: [...worlds.slice(1), "w1"] }, "INVALID", /worlds\[99\] is the same as worlds\[0\]/],
    [{ worlds: [...worlds.slice(1), "default"] }, "INVALID", /worlds\[99\] is running/],
    [{ worlds: [...worlds.slice(1), "solid"] }, "INVALID", /worlds\[99\] has the dimension 3/],
    [{ worlds: Array(4097).fill("w1") }, "LIMIT", /the limit is 4096/],
    [{ ticks: 1_000_001 }, "LIMIT", /ticks must be at most 1000000/],
    [{ actions: { joints: [1], efforts: [1] } }, "INVALID", /efforts has 1 numbers, but needs 100/],
    [{ actions: { joints: [1], motorSpeeds: lastIs(1e9) } }, "INVALID", /\[99\].*motorSpeed/],
    [{ actions: { bodies: [2], forces: lastIs(1e20, 2) } }, "INVALID", /\[99\].*force/],
    [{ actions: { bodies: [9] } }, "NOT_FOUND", /worlds\[1\].*no body 9/],
    [{ resets: { worlds: [3, 3] } }, "INVALID", /resets.worlds\[1\] must be above/],
    [{ resets: { worlds: [100] } }, "INVALID", /below 100/],
    [{ resets: { worlds: [0, 99], bodies: [1], masses: [1, -1] } }, "INVALID", /\[99\].*mass/],
    [{ observe: { bodies: Array(6000).fill(1) } }, "LIMIT", /observe.*the limit is 4194304/],
  ]) {
    await assertRefused(client, { lockstep: { ...good, ...change } }, code, message);
  }
  assert.deepEqual(await hashes(), before);
});

test("actions that were accepted once are checked again when the world has changed", async (t) => {
  const { client, worlds, visit, lockstep } = await withWorlds(
    t,
    { ...rail(2), bounds: { max: [3] } },
    1,
  );
  const world = await visit("w0");
  const orders = { worlds, actions: { bodies: [2], forces: [5, 0] } };
  const lighten = { changeBody: { id: 2, mass: 1e-6, force: [0] } };
  for (const [change, code] of [
    [() => world.command(lighten), "INVALID"],
    [
      () =>
        world
          .command({ schedule: { delay: 2, commands: [lighten] } })
          .then(() => lockstep({ ...orders, ticks: 2 })),
      "INVALID",
    ],
    [() => lockstep({ ...orders, ticks: 120 }), "NOT_FOUND"],
  ]) {
    await lockstep({ resets: { worlds: [0] } });
    await lockstep(orders);
    await change();
    await assertRefused(client, { lockstep: orders }, code, /actions.bodies\[0\]/);
  }
});

test("a long lockstep lets others look, holds their changes, and ends with its sender", async (t) => {
  const scene = { ...floating(400), allowSleep: false };
  const { client, worlds, visit } = await withWorlds(t, scene, 2);
  const [looker, changer] = [await visit("w0"), await visit("w0")];
  client.send({ lockstep: { worlds, ticks: 1_000_000 } });
  await eventually(async () => Number((await looker.state()).tick) > 0);
  await assertRefused(looker, { lockstep: { worlds } }, "UNAVAILABLE", /by another client/);
  const removed = changer.command({ remove: { body: 1 } });
  await looker.command({ deleteWorld: { name: "w1" } });
  await looker.next("snapshot");
  assert.equal((await looker.state()).bodies.length, 400);
  client.close();
  assert.ok(tickOf(await removed) < 1_000_000);
});

test("a daemon stops cleanly in the middle of a lockstep", async (t) => {
  const { client, worlds, visit } = await withWorlds(t, { ...floating(500), allowSleep: false }, 4);
  const looker = await visit("w0");
  client.send({ lockstep: { worlds, ticks: 1_000_000, resets: { worlds: [1, 3] } } });
  await eventually(async () => Number((await looker.state()).tick) > 0);
});
