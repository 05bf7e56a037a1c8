import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import {
  assertRefused,
  ball,
  eventually,
  floating,
  HIGHEST_DIMENSION,
  run,
  step,
  tickOf,
  tumble,
} from "./support.mjs";

async function list(client) {
  return (await client.command({ listWorlds: {} })).worlds.worlds;
}

async function create(daemon, creator, createWorld) {
  await creator.command({ createWorld });
  return daemon.connect({ json: true, query: { world: createWorld.name } });
}

test("worlds of different dimensions live side by side, and are listed", async (t) => {
  const daemon = await serve(t, { name: "Lobby" }, "--paused");
  const lobby = await daemon.connect({ json: true });
  const scene = tumble(2);
  const flat = await create(daemon, lobby, { name: "flat", scene, paused: true });
  const dimension = HIGHEST_DIMENSION;
  const deep = await create(daemon, lobby, { name: "Deep-5.d", scene, dimension, paused: true });
  assert.equal(deep.welcome.world, "Deep-5.d");
  assert.equal((await step(flat, 40)).hash, run(scene, 40).hash);
  assert.equal((await step(deep, 20)).hash, run(scene, 20, `--dimension=${dimension}`).hash);
  const tickLateness = Array(9).fill(0); // a step is not run by the clock
  const load = { tickLateness, overloaded: false, heldBodies: 0 };
  const common = { ...load, tickRate: 60, paused: true, clients: 1 };
  assert.deepEqual(await list(lobby), [
    { name: "Deep-5.d", dimension, tick: "20", bodies: 5, ...common },
    { name: "default", sceneName: "Lobby", dimension: 3, tick: "0", bodies: 0, ...common },
    { name: "flat", dimension: 2, tick: "40", bodies: 5, ...common },
  ]);
});

test("a bad world is refused, and leaves its name free", async (t) => {
  const client = await (await serve(t, {})).connect({ json: true });
  for (const name of ["", "a b", "../a", ".a", "é", "a\n", "x".repeat(65)]) {
    await assertRefused(client, { createWorld: { name } }, "INVALID", /name must be 1 to 64 of/);
  }
  for (const [createWorld, message] of [
    [{ name: "default" }, /already a world "default"/],
    [{ name: "a", dimension: 99 }, /^createWorld\.dimension must be from 2/],
    [{ name: "a", scene: { bodies: [{}] } }, /^createWorld\.scene\.bodies\[0\] has no shape/],
  ]) {
    await assertRefused(client, { createWorld }, "INVALID", message);
  }
  await assertRefused(client, { deleteWorld: { name: "a" } }, "NOT_FOUND", /no world "a"/);
  await assertRefused(client, { deleteWorld: { name: "default" } }, "FORBIDDEN", /not deleted/);
  await client.command({ createWorld: { name: "a", dimension: 2 } });
  await client.command({ createWorld: { name: "x".repeat(64) } });
});

test("a reset brings back the scene, the tick and the ids, and welcomes everyone again", async (t) => {
  const daemon = await serve(t, tumble(2), "--paused", "--dimension=4");
  const [client, other] = [await daemon.connect({ json: true }), await daemon.connect()];
  const { id } = await client.command({ spawn: ball() });
  other.send({ seq: 70, step: { ticks: 100_000_000 } });
  const broken = other.next("reply");
  await client.next("snapshot", ({ tick }) => tick > 0);
  await client.command({ reset: {} });
  assert.equal((await broken).error.code, "UNAVAILABLE");
  assert.deepEqual(client.received("welcome"), [client.welcome, client.welcome]);
  assert.equal(other.received("welcome").length, 2);
  assert.equal((await step(client, 30)).hash, run(tumble(2), 30, "--dimension=4").hash);
  assert.equal((await client.command({ spawn: ball() })).id, id);
});

test("a reset can bring a new scene, and a bad one leaves the world as it was", async (t) => {
  const client = await (await serve(t, tumble(), "--paused")).connect({ json: true });
  const before = await step(client, 10);
  await assertRefused(client, { reset: { scene: { dimension: 1 } } }, "INVALID", /scene\.dim/);
  assert.deepEqual(await client.state(), before);
  await client.command({ reset: { scene: { ...floating(1, HIGHEST_DIMENSION), tickRate: 200 } } });
  await client.command({ reset: { paused: false } });
  const first = await client.next("snapshot", ({ tick }) => tick > 0);
  assert.equal(first.positions.length, HIGHEST_DIMENSION);
  await client.next("snapshot", ({ tick }) => tick > 20);
});

test("deleting a world answers what waits, closes its clients and frees its name", async (t) => {
  const daemon = await serve(t, {});
  const lobby = await daemon.connect();
  const guest = await create(daemon, lobby, { name: "w", scene: floating(1), paused: true });
  const waiting = [
    guest.request({ step: { ticks: 100_000_000 } }),
    guest.request({ getState: {} }),
  ];
  await guest.next("snapshot", ({ tick }) => tick > 0);
  await lobby.command({ deleteWorld: { name: "w" } });
  await assert.rejects(daemon.connect({ query: { world: "w" } }), /404/);
  for (const { error } of await Promise.all(waiting)) assert.match(error.message, /was deleted/);
  assert.deepEqual(await guest.closed, { code: 4404, reason: "the world was deleted" });

  const heir = await create(daemon, lobby, { name: "w", dimension: 2 });
  assert.equal(heir.welcome.scene.dimension, 2);
  await heir.command({ deleteWorld: { name: "w" } });
  assert.equal((await heir.closed).code, 4404);
});

test("clients that create, join and delete the same worlds at once are all answered", async (t) => {
  const daemon = await serve(t, {});
  const churn = async (_, who) => {
    const client = await daemon.connect();
    for (let round = 0; round < 40; round++) {
      const name = `w${(who + round) % 3}`;
      client.request({ createWorld: { name, scene: floating(2) } });
      await client.request({ listWorlds: {} });
      const visitor = await daemon.connect({ query: { world: name } }).catch((error) => {
        assert.match(error.message, /404/);
      });
      visitor?.send({ createWorld: { name: "w0" } });
      await client.request({ deleteWorld: { name } });
      await visitor?.closed;
    }
    return client.received("reply").map(({ seq }) => seq);
  };
  for (const seqs of await Promise.all(Array.from({ length: 4 }, churn))) {
    assert.deepEqual(
      seqs,
      Array.from({ length: 120 }, (_, i) => i + 1),
    );
  }
});

test("a daemon holds 4,096 worlds and refuses one more", async (t) => {
  const client = await (await serve(t, {})).connect({ json: true });
  for (let i = 1; i < 4096; i++) client.send({ createWorld: { name: `w${i}`, paused: true } });
  await assertRefused(client, { createWorld: { name: "more" } }, "LIMIT", /4096 worlds/);
  assert.equal((await list(client)).length, 4096);
  await client.command({ deleteWorld: { name: "w7" } });
  await client.command({ createWorld: { name: "more" } });
});

test("overloaded worlds slow down and say so, while a light one outruns them", async (t) => {
  const daemon = await serve(t, { ...floating(1), tickRate: 1000 });
  const client = await daemon.connect({ json: true, query: { quiet: true } });
  const scene = {
    ...floating(1000, HIGHEST_DIMENSION),
    tickRate: 1000,
    substeps: 64,
    allowSleep: false,
  };
  const names = ["a", "b", "c", "d", "e"];
  for (const name of names) await client.command({ createWorld: { name, scene } });
  const heavy = async () => (await list(client)).filter(({ name }) => name !== "default");
  await eventually(async () => (await heavy()).every(({ overloaded }) => overloaded));
  await eventually(() => /world "\w": cannot keep up with 1000 ticks/.test(daemon.stderr));

  const start = tickOf(await client.state());
  const before = await heavy();
  await eventually(async () => (await client.state()).tick - start > 300);
  for (const [i, { tick }] of (await heavy()).entries()) assert.ok(tick - before[i].tick < 150);
});
