// The JavaScript client, as it is built for its package, against the real daemon.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, RotorwireError } from "rotorwire";
import { serve, startDaemon } from "../support/daemon.mjs";
import { assertNear } from "./support.mjs";

const DRIFT = {
  dimension: 4,
  gravity: [0],
  bodies: [{ name: "ball", ball: { radius: 1 }, mass: 2, velocity: [0, 0, 0, 6] }],
};

async function join(t, daemon, options) {
  const client = await connect(daemon.url, options);
  t.after(() => client.close());
  return client;
}

test("commands give their results, and the world's copy keeps up with another client", async (t) => {
  const daemon = await serve(t, DRIFT, "--paused");
  const [client, watcher] = [await join(t, daemon), await join(t, daemon)];
  await client.addLayer("orb");
  const added = watcher.next("changes", ({ added }) => added.length > 0);
  const id = await client.spawn({
    box: { halfExtents: [1] },
    position: Float32Array.of(9),
    layer: "orb",
  });
  await added;
  assert.equal(watcher.world.bodies.get(id).layer, "orb");

  await client.impulse({ body: 1, linear: [0, 4] });
  const { bodies, tick } = await client.step({ ticks: 30 });
  assert.equal(tick, 30n);
  assert.deepEqual(bodies[0].velocity, [0, 2, 0, 6]);
  await watcher.next("snapshot", (snapshot) => snapshot.tick === 30n);
  watcher.world.advance(0);
  assertNear([...watcher.world.find("ball").pose.position], bodies[0].position, 0.5 / 512);
  assert.equal((await client.request("pause", { paused: true })).tick, 30n);
});

test("the world's copy has the pins and attachments that the server has", async (t) => {
  const rope = { rope: { from: [0, 9], to: [3, 9], count: 4 }, pinned: [0] };
  const daemon = await serve(t, { ...DRIFT, softBodies: [rope] }, "--paused");
  const [client, watcher] = [await join(t, daemon), await join(t, daemon)];
  const hook = await client.spawn({ ball: { radius: 1 } });
  const holds = ({ nodes, attachments }) => [
    nodes.map(({ pinned }) => pinned),
    attachments.map(({ node, body }) => [node, body]),
  ];
  const nodes = [
    { node: 0, pinned: false },
    { node: 1, pinned: true },
    { node: 1, velocity: [0] },
  ];
  for (const command of [
    {
      changeSoft: {
        id: 2,
        nodes,
        attach: [
          { node: 2, body: 1 },
          { node: 3, body: hook },
        ],
      },
    },
    { changeSoft: { id: 2, detach: [2], attach: [{ node: 0, body: 1 }] } },
    { remove: { body: hook } },
  ]) {
    await client.batch({ commands: [command] });
    const { softBodies } = await watcher.getScene();
    assert.deepEqual(holds(watcher.world.softBodies.get(2).definition), holds(softBodies[0]));
  }
});

test("a refusal is an error with the server's code and words, and harms no other command", async (t) => {
  const client = await join(t, await serve(t, DRIFT, "--paused"));
  const [missing, endless, typo, fine] = await Promise.allSettled([
    client.remove({ body: 7 }),
    client.impulse({ body: 1, linear: [1e300] }),
    client.impulse({ body: 1, liner: [1] }),
    client.getState(),
  ]);
  assert.ok(missing.reason instanceof RotorwireError);
  assert.equal(missing.reason.code, "NOT_FOUND");
  assert.match(missing.reason.message, /no body.*7/);
  assert.match(endless.reason.message, /linear.*finite/);
  assert.match(typo.reason.message, /^impulse\.liner: unknown key/);
  assert.deepEqual(fine.value.bodies[0].velocity, [0, 0, 0, 6]);
});

test("between snapshots a live body is on its path", async (t) => {
  const client = await join(t, await serve(t, DRIFT));
  await client.next("snapshot");
  const ticks = new Set();
  while ([...ticks].filter((tick) => tick % 1 !== 0).length < 10) {
    await sleep(10);
    client.world.advance(0.01);
    const { shownTick } = client.world;
    assert.ok(Math.abs(client.world.find("ball").pose.position[3] - shownTick / 10) < 1e-3);
    ticks.add(shownTick);
  }
});

test("a batch, a world of its own and a message all go through the generated methods", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const lobby = await join(t, daemon, { quiet: true });
  await lobby.createWorld({ name: "lab", scene: DRIFT, paused: true });
  const [ada, bo] = [
    await join(t, daemon, { world: "lab", name: "Ada" }),
    await join(t, daemon, { world: "lab" }),
  ];
  const { replies } = await ada.batch({
    commands: [{ addLayer: "orb" }, { spawn: { ball: { radius: 1 } } }],
  });
  assert.equal(replies[1].result.value, 2);

  await bo.subscribe({ presence: true });
  const [said] = await Promise.all([bo.next("said"), ada.say({ text: "hello" })]);
  assert.deepEqual([said.sender.name, said.text], ["Ada", "hello"]);

  const [{ willRetry }] = await Promise.all([
    bo.next("disconnect"),
    lobby.deleteWorld({ name: "lab" }),
  ]);
  assert.equal(willRetry, false);
});

test("after a restart it has the new world, and its name and subscription again", async (t) => {
  const first = await startDaemon(DRIFT, "--paused");
  const client = await join(t, first);
  await client.setName("Ada");
  await client.subscribe({ presence: true });
  const unanswered = assert.rejects(client.step({ ticks: 1e8 }), { code: "UNAVAILABLE" });
  await Promise.all([client.next("disconnect"), first.stop(), unanswered]);
  await assert.rejects(client.getState(), { code: "UNAVAILABLE" });

  const present = client.next("presence", ({ you }) => you !== undefined);
  await serve(t, { dimension: 2 }, "--paused", "--listen", `127.0.0.1:${first.port}`);
  assert.deepEqual(
    (await present).joined.map(({ name }) => name),
    ["Ada"],
  );
  assert.equal(client.world.dimension, 2);
  assert.equal((await client.getState()).tick, 0n, "the unanswered step is not sent again");
});

test("a daemon that hangs is noticed, and one that is only quiet is not", async (t) => {
  const daemon = await serve(t, DRIFT, "--paused");
  const client = await join(t, daemon, { quiet: true, timeoutMs: 900 });
  const lost = client.next("disconnect");
  assert.equal(await Promise.race([lost, sleep(1800)]), undefined);
  daemon.process.kill("SIGSTOP");
  const { reason } = await lost.finally(() => daemon.process.kill("SIGCONT"));
  assert.equal(reason, "the server does not answer");
  await client.next("welcome");
});

test("a first attempt that fails says where and why", async (t) => {
  const daemon = await serve(t, {});
  await assert.rejects(connect(daemon.url, { world: "nowhere" }), {
    code: "UNAVAILABLE",
    message: /^cannot connect to the world "nowhere" at 127\.0\.0\.1:\d+: .*404/,
  });
});

test("the world's copy knows what is disabled, through other changes and back", async (t) => {
  const softBodies = [{ rope: { from: [0, 9], to: [3, 9], count: 4 } }];
  const joints = [{ kind: "ROPE", body: 1, baseAnchor: [5] }];
  const daemon = await serve(t, { ...DRIFT, softBodies, joints }, "--paused");
  const client = await join(t, daemon);
  const flags = ({ world }) => [
    world.isDisabled(1),
    world.isDisabled(2),
    Boolean(world.joints.get(1).disabled),
  ];
  const change = (fields) =>
    Promise.all([
      client.changeBody({ id: 1, ...fields }),
      client.changeSoft({ id: 2, ...fields }),
      client.changeJoint({ id: 1, ...fields }),
    ]);
  assert.deepEqual(flags(client), [false, false, false]);
  await change({ disabled: true });
  await change({ name: "renamed" });
  const latecomer = await join(t, daemon);
  for (const each of [client, latecomer]) assert.deepEqual(flags(each), [true, true, true]);

  await client.changeBody({ id: 1, position: [1, 2] });
  const stepped = client.next("snapshot", ({ tick }) => tick === 30n);
  await client.step({ ticks: 30 });
  await stepped;
  client.world.advance(0);
  const { pose, definition } = client.world.bodies.get(1);
  assertNear([...pose.position], [1, 2, 0, 0], 1e-3);
  assert.deepEqual([definition.mass, client.world.isInView(1)], [2, true]);

  await change({ disabled: false });
  await latecomer.getState();
  for (const each of [client, latecomer]) assert.deepEqual(flags(each), [false, false, false]);
});

test("at an overload's notice, the world's copy has the player's bodies, disabled", async (t) => {
  const daemon = await serve(t, DRIFT, "--anonymous=player", "--max-contacts=200");
  const player = await join(t, daemon);
  const noticed = player.next("changes", ({ overloads }) => overloads.length > 0);
  const spawn = { ball: { radius: 1 }, position: [9], locked: { axes: [0, 1, 2, 3] } };
  const { replies } = await player.batch({ commands: Array(30).fill({ spawn }) });
  const ids = replies.map(({ result }) => result.value);
  const [notice] = (await noticed).overloads;
  const { world } = player;
  assert.deepEqual([notice.player, notice.bodies], [world.identity, ids]);
  assert.deepEqual(
    [...world.bodies.keys()].filter((id) => world.isDisabled(id)),
    ids,
  );
});
