// Saving, restoring and forking.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { pile } from "./pile.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  DIMENSIONS,
  floating,
  run,
  step,
} from "./support.mjs";

const save = async (client) => (await client.command({ save: {} })).checkpoint;
const paused = async (t, scene, ...args) => (await serve(t, scene, "--paused", ...args)).connect();

for (const dimension of DIMENSIONS) {
  test(`a pile saved as it collapses has the same future in ${dimension}D`, async (t) => {
    const daemon = await serve(t, pile(dimension), "--paused");
    const original = await daemon.connect();
    await step(original, 20);
    await original.command({ remove: { body: 11 } });
    await original.command({ addJoint: { kind: "DRAG", body: 10, target: [4, 6] } });
    await original.command({ schedule: { tick: 300, commands: [{ spawn: ball() }] } });
    const saved = await step(original, 60);
    assert.ok(saved.kineticEnergy > 1 && saved.bodies.some((body) => body.asleep));
    assert.deepEqual([saved.joints.length, saved.softBodies.length], [4, 1]);
    const checkpoint = await save(original);
    await original.command({ fork: { name: "twin" } });

    const restored = await paused(t, {}, "--threads=2");
    const welcomed = restored.next("welcome");
    await restored.command({ restore: { checkpoint } });
    assert.equal((await welcomed).tick, "80");
    assert.deepEqual(await restored.state(), saved);

    const twin = await daemon.connect({ query: { world: "twin" } });
    const ends = await Promise.all([original, restored, twin].map((each) => step(each, 1000)));
    assert.ok(bodyOf(ends[0], 17), "the schedule was kept");
    assert.deepEqual(ends[1], ends[0]);
    assert.deepEqual(ends[2], ends[0]);
  });
}

test("a restore brings back the next ids, and the scene for a reset", async (t) => {
  const source = await paused(t, pile(2), "--dimension=3");
  const spawn = async (client) => (await client.command({ spawn: ball({ position: [50] }) })).id;
  await source.command({ remove: { body: await spawn(source) } });
  const { id } = await source.command({ schedule: { delay: 5, commands: [] } });
  const restored = await paused(t, floating(30, 4));
  await restored.command({ restore: { checkpoint: await save(source) } });
  await restored.command({ cancel: id });
  const taken = { batch: { commands: [{ addLayer: "new" }, { spawn: ball({ id: 17 }) }] } };
  await assertRefused(restored, taken, "INVALID", /commands\[1\].spawn.id/);
  assert.equal(await spawn(restored), await spawn(source));
  await restored.command({ reset: {} });
  assert.equal((await restored.state()).hash, run(pile(2), 0, "--dimension=3").hash);
});

test("a restored world is paused if either it or the saved one was", async (t) => {
  const client = await (await serve(t, floating(1))).connect();
  const pausedAfter = async (checkpoint, before) => {
    await client.command({ pause: { paused: before } });
    await client.command({ restore: { checkpoint } });
    return client.received("welcome").at(-1).paused ?? false;
  };
  const running = await save(client);
  assert.equal(await pausedAfter(running, false), false);
  assert.equal(await pausedAfter(running, true), true);
  assert.equal(await pausedAfter(await save(client), false), true);
});

test("a checkpoint that is cut short or damaged anywhere is refused", async (t) => {
  const client = await paused(t, pile(2));
  await step(client, 40);
  const whole = Buffer.from(await save(client), "base64");
  const before = await step(client, 1);
  const refuse = (bytes, message) =>
    assertRefused(
      client,
      { restore: { checkpoint: bytes.toString("base64") } },
      "INVALID",
      message,
    );
  await refuse(Buffer.alloc(0), /^restore.checkpoint is empty/);
  await refuse(Buffer.from(JSON.stringify(pile())), /is no checkpoint/);
  await refuse(Buffer.concat([whole, Buffer.from([8, 3])]), /has the format 3/);
  for (let at = 1; at < whole.length; at += at < 40 ? 1 : 97) {
    await refuse(whole.subarray(0, at), /cut short or damaged/);
    const flipped = Buffer.from(whole);
    flipped[at] ^= 1 << (at % 7);
    await refuse(flipped, /cut short or damaged|has the format/);
  }
  assert.deepEqual(await client.state(), before);
});

test("a fork needs a free and valid name, and then goes its own way", async (t) => {
  const daemon = await serve(t, floating(1));
  const client = await daemon.connect();
  await assertRefused(client, { fork: { name: "default" } }, "INVALID", /already a world/);
  await assertRefused(client, { fork: { name: "../x" } }, "INVALID", /^fork.name must be/);
  await client.command({ fork: { name: "twin", paused: true } });
  const twin = await daemon.connect({ query: { world: "twin" } });
  await twin.command({ remove: { body: 1 } });
  assert.equal(twin.welcome.paused, true);
  assert.equal((await client.state()).bodies.length, 1);
});

test("a checkpoint of format 1 from another version is still read", async (t) => {
  const checkpoint = readFileSync(new URL("fixtures/checkpoint-v1.bin", import.meta.url), "base64");
  const client = await paused(t, {});
  await client.command({ restore: { checkpoint } });
  const state = await step(client, 60);
  assert.equal(state.tick, "90");
  assertNear(bodyOf(state, 2).position, [0, 0.5], 0.01);
  assertNear(bodyOf(state, 3).position, [6.5, 3], 0.01);
  assertNear(bodyOf(state, 4).position, [-5, 0.5], 0.01);
});
