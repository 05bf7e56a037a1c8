// Clients of a world that runs on another node than the one that they connect to.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { connect } from "rotorwire";
import { ClientMessageSchema } from "#proto/protocol_pb.js";
import { Cluster, startNats } from "../support/cluster.mjs";
import { startTap } from "../support/nats-tap.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  eventually,
  fetchFrom,
  floating,
  HIGHEST_DIMENSION,
  metric,
  run,
  sceneOf,
  step,
  tickOf,
  tumble,
} from "./support.mjs";

let nats, cluster, owner, entry;

before(async () => {
  nats = await startNats();
  cluster = new Cluster(nats);
  owner = await cluster.startNode({}, "--paused");
  entry = await cluster.startNode({}, "--paused");
});

after(async () => {
  await cluster.stop();
  await nats.stop();
});

async function join(t, node, options) {
  const client = await node.connect(options);
  t.after(() => client.close());
  return client;
}

/** A script on the owner, which has put the scene into the world. */
async function stage(t, scene, paused = true) {
  const director = await join(t, owner, { query: { quiet: true } });
  await director.command({ reset: { scene, paused } });
  return director;
}

async function ownCluster(t, through, options) {
  const own = new Cluster(through, options);
  t.after(() => own.stop());
  return [own, await own.startNode(floating(1), "--paused"), await own.startNode({}, "--paused")];
}

// A test with a cluster of its own mostly waits, and so runs beside the others.
describe("tunnels", { concurrency: true }, () => {
  describe("in a shared cluster", { concurrency: false }, () => {
    test("through another node, a client gets what it gets from the owner", async (t) => {
      const director = await stage(t, tumble());
      for (const json of [false, true]) {
        await director.command({ reset: {} });
        const [near, far] = [await join(t, owner, { json }), await join(t, entry, { json })];
        assert.deepEqual(far.welcome, near.welcome);
        assert.equal((await step(far, 50)).hash, run(tumble(), 50).hash);
        const atEnd = (client) => client.next("snapshot", ({ tick }) => tick === "50");
        assert.deepEqual(await atEnd(far), await atEnd(near));
        await far.command({ spawn: ball() });
        await near.state();
        assert.deepEqual(far.received("changes"), near.received("changes"));
      }
      assert.equal(await metric(entry, "tunnelled_clients"), 2);
      assert.equal(await metric(owner, "remote_clients"), 2);
    });

    test("thousands of commands are answered once and in order, and outlast their sender", async (t) => {
      const director = await stage(t, floating(1));
      const client = await join(t, entry, { json: true, query: { quiet: true } });
      const seqs = Array.from({ length: 3000 }, (_, i) => 100 + i);
      for (const seq of seqs) client.send({ seq, impulse: { body: 1, linear: [1] } });
      assert.equal((await client.state()).momentum[0], 3000);
      assert.deepEqual(
        client.received("reply").map(({ seq }) => seq),
        [...seqs, 1],
      );

      const answered = client.next("reply");
      client.socket.send(Buffer.alloc(0));
      assert.match((await answered).error.message, /holds no command/);

      const heard = director.next("changes");
      const leaver = entry.open();
      leaver.socket.on("open", () => {
        leaver.send({ addLayer: "parting" });
        leaver.socket.close();
      });
      assert.deepEqual((await heard).addedLayers, ["parting"]);
    });

    test("messages far above NATS's limit pass both ways, and one above ours is refused", async (t) => {
      await stage(t, {});
      const admin = await join(t, entry, { json: true, query: { quiet: true } });
      const scene = floating(8000, 2);
      for (const body of scene.bodies) body.name = randomBytes(30).toString("hex");
      admin.socket.send(JSON.stringify({ seq: 70, reset: { scene } }).padEnd(3_000_000));
      const back = await sceneOf(admin);
      assert.ok(JSON.stringify(back).length > 2 ** 20);
      assert.deepEqual(
        back.bodies.map(({ name }) => name),
        scene.bodies.map(({ name }) => name),
      );

      const player = await join(t, entry, { json: true, query: { quiet: true, role: "player" } });
      player.socket.send(JSON.stringify({ seq: 71, setName: "x" }).padEnd(3_000_000));
      await player.command({ setName: "y" });
      const [refusal] = player.received("reply");
      assert.deepEqual([refusal.seq, refusal.error.code], [71, "LIMIT"]);
      assert.match(refusal.error.message, /size limit of .* for players/);
    });

    test("a reader that pauses misses snapshots, and nothing else", async (t) => {
      const director = await stage(t, floating(2000, HIGHEST_DIMENSION), false);
      const deaf = await join(t, entry, { query: { quiet: true } });
      await deaf.command({ subscribe: { rate: 60 } });
      deaf.socket.pause();
      const start = tickOf(await director.command({ addLayer: "start" }));
      await eventually(async () => (await director.command({ setName: "" })).tick > start + 45);
      deaf.socket.resume();
      await deaf.next("snapshot", ({ tick }) => tick >= start + 45);
      assert.ok(deaf.received("snapshot").length < 30, "stale snapshots were kept");
      assert.deepEqual(deaf.received("changes")[0].addedLayers, ["start"]);
    });

    test("one that lets 64 MiB pile up is closed, and its node holds little of that", async (t) => {
      await stage(t, {});
      const hoarder = await join(t, entry, { query: { quiet: true } });
      await hoarder.command({ subscribe: { rate: 0, presence: true } });
      hoarder.socket.pause();
      const command = { case: "say", value: { data: new Uint8Array(4096) } };
      const bytes = toBinary(ClientMessageSchema, create(ClientMessageSchema, { command }));
      for (let talkers = 0; talkers < 40; talkers++) {
        const talker = await join(t, owner, { query: { quiet: true } });
        for (let i = 0; i < 499; i++) talker.socket.send(bytes);
        await talker.state();
        assert.ok((await metric(entry, "buffered_bytes")) < 2 ** 20);
      }
      hoarder.socket.resume();
      assert.equal((await hoarder.closed).code, 1008);
    });

    test("a world can be joined through any node as soon as it is made, until it is deleted", async (t) => {
      const director = await stage(t, {});
      const options = { query: { world: "a.b" }, protocols: ["rotorwire"] };
      await director.command({ createWorld: { name: "a.b", scene: floating(2) } });
      const clients = await Promise.all([owner, entry].map((node) => join(t, node, options)));
      for (const client of clients) assert.equal(client.welcome.scene.bodies.length, 2);
      await director.command({ deleteWorld: { name: "a.b" } });
      for (const client of clients) assert.equal((await client.closed).code, 4404);
      assert.equal((await entry.open({ ...options, query: { world: "none" } }).closed).code, 4404);
      const headers = { connection: "upgrade", upgrade: "websocket" };
      assert.equal((await fetchFrom(entry, "/ws?world=none", { headers })).status, 404);
      for (const query of ["role=owner", `session=${"x".repeat(65)}`]) {
        assert.equal((await fetchFrom(entry, `/ws?${query}`, { headers })).status, 400);
      }
    });
  });

  test("the JavaScript client takes the compact stream through a tunnel", async (t) => {
    const [, first, second] = await ownCluster(t, nats);
    const scene = { ...floating(1), bodies: [ball({ velocity: [6] })] };
    await (await first.connect()).command({ reset: { scene, paused: false } });
    const client = await connect(second.url);
    t.after(() => client.close());
    await client.subscribe({ compact: true, rate: 60 });
    const seen = [];
    client.on("snapshot", ({ tick, positions }) => seen.push([Number(tick), positions[0]]));
    await eventually(() => seen.length > 70); // more than a window, so its acks have come through
    for (const [tick, x] of seen) assertNear(x, tick / 10, 0.01);
  });

  test("a token's role, identity and world hold through a tunnel, until it is revoked", async (t) => {
    const [own, first, second] = await ownCluster(t, nats);
    const mint = async (...args) => (await own.run("token", "create", "--role", ...args)).trim();
    const [token, viewers] = [await mint("player", "--world", "default"), await mint("viewer")];
    const enter = (node, options) => eventually(() => node.connect(options).catch(() => {}));
    const [near, far] = [await enter(first, { token }), await enter(second, { token })];
    assert.deepEqual(far.welcome, near.welcome);
    assert.deepEqual([far.welcome.role, far.welcome.confined], ["PLAYER", true]);
    await assertRefused(far, { pause: {} }, "FORBIDDEN", /needs the role admin/);
    const spectator = await enter(second, { token: viewers, query: { role: "admin" } });
    assert.equal(spectator.welcome.role, "VIEWER");

    const headCount = async () =>
      (await spectator.command({ listWorlds: {} })).worlds.worlds[0].clients;
    await eventually(async () => (await headCount()) === 3);
    await own.run("token", "revoke", far.welcome.identity);
    assert.equal((await far.closed).code, 4401);
    await eventually(async () => (await headCount()) === 1);
  });

  test("when a world moves, its clients on every node are told to come again", async (t) => {
    const [own, first, second] = await ownCluster(t, nats);
    const clients = [await first.connect(), await second.connect()];
    await clients[1].command({ addLayer: "before" });
    await own.move("default", second);
    for (const client of clients) assert.equal((await client.closed).code, 1012);
    assert.deepEqual((await first.connect()).welcome.scene.layers, ["default", "before"]);
  });

  test("a message that NATS loses closes the tunnel, and nothing after it is applied", async (t) => {
    const tap = await startTap(nats.servers[0].port);
    const [, first, second] = await ownCluster(t, tap);
    t.after(tap.stop);
    const client = await second.connect({ query: { quiet: true } });
    await client.command({ addLayer: "kept" });
    let isLost = false;
    tap.filter = (envelope) => {
      isLost ||= envelope.includes("lost");
      return !envelope.includes("lost");
    };
    client.send({ addLayer: "lost" });
    await eventually(() => isLost);
    client.send({ addLayer: "later" });
    assert.equal((await client.closed).code, 1012);
    assert.deepEqual((await first.connect()).welcome.scene.layers, ["default", "kept"]);
  });
});
