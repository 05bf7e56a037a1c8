import assert from "node:assert/strict";
import { test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { ClientMessageSchema } from "#proto/protocol_pb.js";
import { serve } from "../support/daemon.mjs";
import {
  assertNear,
  ball,
  eventually,
  floating,
  ground,
  HIGHEST_DIMENSION,
  sceneOf,
  step,
  tickOf,
} from "./support.mjs";

const drifting = { dimension: 4, gravity: [0], bodies: [ground, ball({ position: [0, 5] })] };
drifting.bodies[1].velocity = [0, 0, 0, 6];

async function nextSnapshots(client, count) {
  const start = client.received("snapshot").length;
  await client.next("snapshot", () => client.received("snapshot").length >= start + count);
  return client.received("snapshot").slice(start);
}

/** A busy machine can drop snapshots, which only ever widens a gap. */
function leastGap(snapshots) {
  return Math.min(...snapshots.slice(1).map(({ tick }, i) => tick - snapshots[i].tick));
}

test("snapshots hold the moving bodies, and come at the rate asked for", async (t) => {
  const client = await (await serve(t, drifting)).connect();
  const snapshots = await nextSnapshots(client, 6);
  assert.equal(leastGap(snapshots), 3);
  for (const { tick, ids, positions, rotors } of snapshots) {
    assert.deepEqual(ids, [2]);
    assertNear(positions, [0, 5, 0, tick / 10], 1e-3);
    assertNear(rotors, [1, 0, 0, 0, 0, 0, 0, 0], 0);
  }
  await client.command({ subscribe: { rate: 60 } });
  assert.equal(leastGap(await nextSnapshots(client, 10)), 1);

  const tick = tickOf(await client.command({ subscribe: { rate: 0 } }));
  await eventually(async () => (await client.state()).tick - tick > 10);
  assert.ok(tickOf(client.received("snapshot").at(-1)) <= tick);
});

test("in slow motion a tick takes several beats", async (t) => {
  const client = await (await serve(t, drifting)).connect();
  await client.command({ setSpeed: { speed: 0.25 } });
  await client.command({ subscribe: { rate: 5 } });
  assert.equal(leastGap(await nextSnapshots(client, 4)), 60 / 5 / 4);
});

test("a quiet client gets no scene and no snapshots", async (t) => {
  const client = await (await serve(t, drifting)).connect({ query: { quiet: true } });
  await eventually(async () => (await client.state()).tick - (client.welcome.tick ?? 0) > 10);
  assert.deepEqual([client.welcome.scene, client.received("snapshot")], [undefined, []]);
});

test("each snapshot has exactly the bodies that the changes before it tell of", async (t) => {
  const daemon = await serve(t, { ...floating(1), tickRate: 500 });
  const [actor, hearer] = [await daemon.connect(), await daemon.connect()];
  await hearer.command({ subscribe: { rate: 500 } });
  for (let id = 2; id < 60; id++) {
    if (id % 20 === 0) hearer.socket.pause();
    if (id % 20 === 10) hearer.socket.resume();
    await actor.command({ spawn: ball({ position: [2 * id] }) });
    await new Promise((resolve) => setTimeout(resolve, 2));
    await actor.command({ remove: { body: id - 1 } });
  }
  await hearer.next("snapshot", ({ ids }) => String(ids) === "59");
  const known = new Set([1]);
  let lastTick = 0;
  for (const { changes, snapshot } of hearer.messages.slice(1)) {
    for (const { id } of changes?.added ?? []) known.add(id);
    for (const id of changes?.removed ?? []) known.delete(id);
    if (snapshot) assert.deepEqual(snapshot.ids, [...known]);
    const tick = Number((changes ?? snapshot)?.tick ?? lastTick);
    assert.ok(tick >= lastTick);
    lastTick = tick;
  }
});

test("thousands of commands sent at once are each answered once, in order", async (t) => {
  const client = await (await serve(t, floating(1), "--paused")).connect();
  const seqs = Array.from({ length: 5000 }, (_, i) => 100 + i);
  for (const seq of seqs) {
    client.send(
      seq % 100 ? { seq, impulse: { body: 1, linear: [1] } } : { seq, step: { ticks: 1 } },
    );
    if (seq % 7 === 0) client.send({ ack: "1" });
  }
  const state = await client.state();
  assert.deepEqual(
    client.received("reply").map(({ seq }) => seq),
    [...seqs, 1],
  );
  assert.deepEqual([state.tick, state.momentum[0]], ["50", 4950]);
});

test("a large message, which is decoded apart, keeps its place in the order", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const client = await daemon.connect({ json: true });
  const commands = [{ addLayer: "a" }, { addLayer: "b" }, { addLyer: "c" }, { addLayer: "d" }];
  commands.push({ createWorld: { name: "w" } }, { deleteWorld: { name: "w" } });
  for (const [i, command] of commands.entries()) {
    client.socket.send(JSON.stringify({ seq: 70 + i, ...command }).padEnd(i % 2 ? 0 : 500_000));
  }
  assert.deepEqual((await sceneOf(client)).layers, ["default", "a", "b", "d"]);
  assert.deepEqual(
    client.received("reply").map(({ seq, error }) => (error ? -seq : seq)),
    [70, 71, -72, 73, 74, 75, 1],
  );
});

test("what a client sent before it left is still applied", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const [leaver, hearer] = [await daemon.connect(), await daemon.connect()];
  const heard = hearer.next("changes");
  leaver.send({ addLayer: "parting" });
  leaver.socket.close();
  assert.deepEqual((await heard).addedLayers, ["parting"]);
});

test("of 100 clients, one that never reads holds nobody back and later sees the present", async (t) => {
  const daemon = await serve(t, floating(2000, HIGHEST_DIMENSION));
  const deaf = await daemon.connect();
  await deaf.command({ subscribe: { rate: 60 } });
  deaf.socket.pause();
  const quiet = () => daemon.connect({ query: { quiet: true } });
  const others = await Promise.all(Array.from({ length: 99 }, quiet));
  const start = tickOf(await others[0].command({ addLayer: "start" }));
  const tickSeen = async (client) => tickOf(await client.command({ subscribe: { rate: 0 } }));
  await eventually(async () => Math.min(...(await Promise.all(others.map(tickSeen)))) > start + 90);

  const before = deaf.received("snapshot").length;
  deaf.socket.resume();
  await deaf.next("snapshot", ({ tick }) => tick >= start + 90);
  const backlog = deaf.received("snapshot").length - before;
  assert.ok(backlog < 30, `${backlog} stale snapshots of 90 were kept`);
  assert.deepEqual(deaf.received("changes")[0].addedLayers, ["start"]);
});

test("a client that lets 64 MiB pile up is closed with the reason", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const [hoarder, other] = [await daemon.connect(), await daemon.connect()];
  hoarder.socket.pause();
  const say = { to: [1], data: new Uint8Array(4096) };
  const command = { case: "say", value: say };
  const bytes = toBinary(ClientMessageSchema, create(ClientMessageSchema, { command }));
  for (let talkers = 0; talkers < 40; talkers++) {
    const talker = await daemon.connect({ query: { quiet: true } });
    for (let i = 0; i < 500; i++) talker.socket.send(bytes);
    await talker.state();
  }
  hoarder.socket.resume();
  const { code, reason } = await hoarder.closed;
  assert.equal(code, 1008);
  assert.match(reason, /too slow/);
  assert.equal((await step(other, 1)).tick, "1");
});

test("a long step keeps no other client waiting, and ends when its sender leaves", async (t) => {
  const daemon = await serve(t, drifting, "--paused");
  const [stepper, other] = [await daemon.connect(), await daemon.connect()];
  await other.command({ changeBody: { id: 2, velocity: [0] } });
  stepper.send({ step: { ticks: 100_000_000 } });
  await other.next("snapshot", ({ tick }) => tick);
  await other.command({ addLayer: "meanwhile" });
  const queued = step(other, 1);
  stepper.close();
  const { tick } = await queued;
  assert.ok(tick < 100_000_000);
  assert.equal((await other.state()).tick, tick);
});

test("more than 65,535 bodies go through the socket", async (t) => {
  const client = await (await serve(t, floating(66_000, 2), "--paused")).connect({ json: true });
  assert.equal(client.welcome.scene.bodies.length, 66_000);
  const { ids, positions } = await client.next("snapshot");
  assert.deepEqual([ids.length, positions.slice(-2)], [66_000, [598, 438]]);
});
