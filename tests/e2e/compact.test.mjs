// The compact stream from the real daemon, decoded by the JavaScript client's decoder.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { CompactDecoder, connect, wantsAck } from "rotorwire";
import WebSocket, { WebSocketServer } from "ws";
import { serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  box,
  DIMENSIONS,
  eventually,
  floating,
  step,
  tumble,
} from "./support.mjs";

/** Keeps each decoded frame in `frames`, and acknowledges while `acks` is true. */
async function watch(daemon, subscription = {}, options = {}) {
  const client = await daemon.connect({ query: { quiet: true }, ...options });
  const decoder = new CompactDecoder();
  Object.assign(client, { frames: [], acks: true });
  client.socket.on("message", () => {
    const { snapshot } = client.messages.at(-1);
    if (!snapshot) return;
    const [tick, bytes] = [Number(snapshot.tick ?? 0), Buffer.from(snapshot.compact, "base64")];
    client.frames.push({ tick, bytes, isKey: bytes[0] & 1, ...decoder.read(BigInt(tick), bytes) });
    if (client.acks && wantsAck(bytes)) client.send({ ack: String(tick) });
  });
  await client.command({ subscribe: { compact: true, rate: 60, ...subscription } });
  return client;
}

/** A frame that was made after this call began. */
async function present(client) {
  await client.command({ listWorlds: {} });
  const seen = client.frames.length;
  return eventually(() => client.frames[seen]);
}

const idsSeen = async (client) => [...(await present(client)).ids];

/** Bodies that drift and turn, each in its own way. */
function swarm(count) {
  const scene = floating(count);
  scene.bodies.forEach((body, i) => {
    Object.assign(body, { velocity: [0, 0, 1 + (i % 7)], spin: [i % 5, 1, i % 3] });
  });
  return scene;
}

test("in every dimension, each value is within half a step of the plain snapshot's", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const fine = await watch(daemon, { stepsPerMetre: 4000, rotorBits: 14 }, { json: true });
  const [usual, plain] = [await watch(daemon), await daemon.connect()];
  for (const dimension of DIMENSIONS) {
    const scene = tumble(dimension);
    scene.bodies.push(ball({ position: [-99_000, 50], velocity: [3] }));
    await plain.command({ reset: { scene } });
    for (let round = 0; round < 3; round++) {
      const { tick } = await step(plain, 25);
      const truth = await plain.next("snapshot", (snapshot) => snapshot.tick === tick);
      for (const [client, steps, bits] of [
        [usual, 512, 9],
        [fine, 4000, 14],
      ]) {
        const { ids, positions, rotors } = await present(client);
        assert.deepEqual([...ids], truth.ids);
        assertNear([...positions], truth.positions.map(Math.fround), 0.50001 / steps);
        assertNear([...rotors], truth.rotors, 0.501 / (Math.SQRT1_2 * 2 ** bits));
      }
    }
  }
});

test("interest follows layers, bodies, a ball about a body, and a slab", async (t) => {
  const bodies = [
    ball({ position: [0, 0, 0, 0] }),
    ball({ position: [3, 0, 0, 0.9], layer: "orb" }),
    ball({ position: [9, 0, 0, 1.1], layer: "orb" }),
    box({ position: [20, 0, 0, 3], box: { halfExtents: [0.5, 0.5, 0.5, 2.8] } }),
  ];
  const daemon = await serve(t, { dimension: 4, gravity: [0], layers: ["orb"], bodies });
  const slabs = [{ normal: [0, 0, 0, 2], halfWidth: 0.5 }];
  const cases = [
    [{ layers: ["orb"] }, [2, 3], [3]],
    [{ bodies: [4, 1] }, [1, 4], [1, 4]],
    [{ follow: 1, radius: 3 }, [1, 2], [1, 3]],
    [{ centre: [9], radius: 1 }, [3], [3]],
    [{ slabs }, [1, 2, 4], [2, 4]],
    [{ slabs, layers: ["orb"], bodies: [1] }, [1, 2], [1]],
  ];
  const clients = await Promise.all(cases.map(([interest]) => watch(daemon, { interest })));
  for (const [i, client] of clients.entries()) assert.deepEqual(await idsSeen(client), cases[i][1]);
  await clients[0].command({ setLayer: { body: 2, layer: "default" } });
  await clients[0].command({ changeBody: { id: 1, position: [9, 0, 0, 2.2] } });
  for (const [i, client] of clients.entries()) assert.deepEqual(await idsSeen(client), cases[i][2]);
});

test("a soft body's nodes are within half a step, and interest takes it whole", async (t) => {
  const sheet = { cloth: { halfExtents: [1], counts: [5] }, position: [0, 4], pinned: [0, 4] };
  const scene = { ...floating(1), gravity: [0, -10], layers: ["silk"] };
  const daemon = await serve(
    t,
    { ...scene, softBodies: [{ ...sheet, layer: "silk" }] },
    "--paused",
  );
  const byLayer = await watch(daemon, { interest: { layers: ["silk"] } });
  const byCorner = await watch(daemon, { interest: { centre: [-1, 4, -1], radius: 0.1 } });
  await byLayer.command({ spawn: ball({ position: [9] }) });
  for (let round = 0; round < 3; round++) {
    const [truth] = (await step(byLayer, 7)).softBodies;
    for (const client of [byLayer, byCorner]) {
      const { ids, softBodies } = await present(client);
      assert.deepEqual([ids.length, softBodies.length, softBodies[0].id], [0, 1, truth.id]);
      assertNear([...softBodies[0].positions], truth.positions, 0.501 / 512);
    }
  }
});

test("a budget is kept, near and fast bodies come first, and none starves", async (t) => {
  const scene = floating(200);
  scene.bodies.forEach((body, i) => {
    Object.assign(body, { velocity: [0, 0, i % 2 ? 2 : 0.02], spin: [3] });
  });
  const daemon = await serve(t, scene);
  const bitsPerSecond = 60_000;
  const client = await watch(daemon, { bitsPerSecond, interest: { centre: [0] } });
  await eventually(() => client.frames.length > 1);
  const start = client.frames.length - 1;
  const updates = (row) =>
    client.frames.filter(
      ({ rotors }, i) =>
        i > start && rotors[4 * row + 1] !== client.frames[i - 1].rotors[4 * row + 1],
    ).length;
  await eventually(() => client.frames.length > 120 && [196, 198].every(updates));
  for (let row = 0; row < 200; row++) await eventually(() => updates(row));

  const deltas = client.frames.slice(start + 1).filter(({ isKey }) => !isKey);
  const seconds = (deltas.at(-1).tick - client.frames[start].tick) / 60;
  const bits = deltas.reduce((sum, { bytes }) => sum + 8 * (bytes.length + 8), 0);
  assert.ok(bits < bitsPerSecond * (seconds + 0.3), `${bits} bits in ${seconds} s`);
  assert.ok(updates(0) > 2 * updates(198), `near ${updates(0)}, far ${updates(198)}`);
  assert.ok(updates(199) > 2 * updates(198), `fast ${updates(199)}, slow ${updates(198)}`);
});

test("a client that stops acknowledging gets a second's frames, and then rejoins the others", async (t) => {
  const daemon = await serve(t, swarm(20));
  const [steady, hidden] = [await watch(daemon), await watch(daemon)];
  await present(hidden);
  hidden.acks = false;
  const [seen, from] = [hidden.frames.length, steady.frames.length];
  await steady.command({ spawn: ball({ position: [0, -9] }) });
  await eventually(() => steady.frames.length > from + 90);
  await steady.command({ remove: { body: 3 } });
  await hidden.state();
  assert.ok(hidden.frames.length - seen <= 60);
  assert.deepEqual(hidden.received("changes").at(-1).removed, [3]);

  const [stale, now] = [hidden.frames.length, steady.frames.at(-1).tick];
  hidden.acks = true;
  hidden.send({ ack: String(hidden.frames.at(-1).tick) });
  const delta = await eventually(() => hidden.frames.slice(stale).find(({ isKey }) => !isKey));
  assert.ok(hidden.frames[stale].isKey && hidden.frames[stale].tick >= now);
  const twin = await eventually(() => steady.frames.find(({ tick }) => tick >= delta.tick));
  if (!twin.isKey) assert.deepEqual(delta, twin);
});

test("false acknowledgements get no reply, and do not disturb the others", async (t) => {
  const daemon = await serve(t, swarm(20));
  const [honest, liar] = [await watch(daemon), await watch(daemon)];
  liar.acks = false;
  for (const ack of ["0", "18446744073709551615", "7", "999999999"]) {
    liar.send({ ack });
    await present(honest);
  }
  assert.deepEqual(await idsSeen(liar), await idsSeen(honest));
  assert.ok(liar.received("reply").every(({ seq }) => seq > 0));
});

test("a subscription that makes no sense is refused with its cause, and the old one stays", async (t) => {
  const client = await watch(await serve(t, floating(2)), { interest: { bodies: [2] } });
  for (const [fields, message, code = "INVALID"] of [
    [{ stepsPerMetre: 0 }, /stepsPerMetre must be from 1 to/],
    [{ rotorBits: 33 }, /rotorBits must be from 4 to 20, but is 33/],
    [{ bitsPerSecond: 5 }, /bitsPerSecond must be from 1000/],
    [{ compact: false, interest: {} }, /interest is for the compact stream/],
    [{ interest: { layers: ["orb"] } }, /interest.layers\[0\]: no layer "orb"/, "NOT_FOUND"],
    [{ interest: { bodies: [1, 9] } }, /interest.bodies\[1\]: no body 9/, "NOT_FOUND"],
    [{ interest: { follow: 9 } }, /interest.follow: no rigid body 9/, "NOT_FOUND"],
    [{ interest: { follow: 1, centre: [0] } }, /follow must not be given together/],
    [{ interest: { radius: 1 } }, /radius must have a centre/],
    [{ interest: { centre: [0], radius: -1 } }, /radius must be positive/],
    [{ interest: { centre: [0, 0, 0, 1] } }, /centre has 4 numbers/],
    [{ interest: { slabs: [{}] } }, /slabs\[0\].normal must not be zero/],
    [{ interest: { slabs: [{ normal: [1], halfWidth: -1 }] } }, /halfWidth must not be negative/],
    [{ interest: { slabs: Array(17).fill({ normal: [1] }) } }, /slabs/, "LIMIT"],
  ]) {
    await assertRefused(client, { subscribe: { compact: true, ...fields } }, code, message);
  }
  assert.deepEqual(await idsSeen(client), [2]);
});

test("a world has 256 different streams, and any number of clients can share one", async (t) => {
  const daemon = await serve(t, floating(1), "--paused");
  const terms = (i) => ({ rate: 1, stepsPerMetre: 1 + i });
  const all = await Promise.all(Array.from({ length: 256 }, (_, i) => watch(daemon, terms(i))));
  const sharer = await watch(daemon, terms(0));
  await assertRefused(sharer, { subscribe: { compact: true } }, "LIMIT", /256 different/);
  await all[9].command({ subscribe: { compact: true } });
  await sharer.command({ subscribe: { compact: true } });
});

test("clients that join a busy world at once each get it as it then is", async (t) => {
  const daemon = await serve(t, floating(1));
  const actor = await daemon.connect({ query: { quiet: true } });
  const joining = Array.from({ length: 40 }, async () => {
    const client = await daemon.connect({ json: true });
    await client.command({ subscribe: { rate: 0 } });
    return client;
  });
  for (let i = 1; i < 40; i++) await actor.command({ spawn: ball({ position: [2 * i] }) });
  for (const client of await Promise.all(joining)) {
    await client.state();
    const added = client.received("changes").flatMap((changes) => changes.added);
    assert.equal(client.welcome.scene.bodies.length + added.length, 40);
  }
});

test("a peer that answers no ping is dropped, unless it is a quiet one", async (t) => {
  const daemon = await serve(t, {}, "--peer-timeout", "2");
  const [alive, script] = [
    await daemon.connect(),
    await daemon.connect({ query: { quiet: true } }),
  ];
  script.socket.pause();
  const dead = new WebSocket(daemon.socketUrl, { autoPong: false });
  let pings = 0;
  dead.on("ping", () => pings++);
  await new Promise((resolve) => dead.on("close", resolve));
  assert.ok(pings > 0);
  await sleep(600);
  script.socket.resume();
  await Promise.all([alive.state(), script.state()]);
});

test("the JavaScript client takes the compact stream, and mends it after a corrupt frame", async (t) => {
  const daemon = await serve(t, swarm(3));
  let damage = false;
  const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  relay.on("connection", (near) => {
    const far = new WebSocket(daemon.socketUrl);
    near.on("message", (data) => far.send(data));
    far.on("message", (data) => {
      if (damage) data[data.length - 6] ^= 1;
      damage = false;
      near.send(data);
    });
  });
  await new Promise((resolve) => relay.on("listening", resolve));
  const client = await connect(`127.0.0.1:${relay.address().port}`, { reconnect: false });
  t.after(() => [client, relay].map((each) => each.close()));

  await client.next("snapshot", ({ compact }) => compact.length > 0 && !(compact[0] & 1));
  damage = true;
  await client.next("snapshot", ({ compact }) => compact[0] & 1);
  const { tick, positions } = await client.next("snapshot");
  assertNear(positions[2], Number(tick) / 60, 2e-3);

  await client.subscribe({ interest: { bodies: [2] } });
  await client.next("snapshot");
  assert.deepEqual(
    [1, 2].map((id) => client.world.isInView(id)),
    [false, true],
  );
});
