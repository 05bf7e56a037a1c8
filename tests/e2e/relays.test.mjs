// Spectators of a world that runs on another node, who watch a replica of it.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { CompactDecoder } from "rotorwire";
import { Cluster, startNats } from "../support/cluster.mjs";
import { startTap } from "../support/nats-tap.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  box,
  eventually,
  floating,
  HIGHEST_DIMENSION,
  metric,
  run,
  step,
  tumble,
} from "./support.mjs";

let nats, tap, cluster, owner, relay, otherRelay, director;

before(async () => {
  nats = await startNats();
  tap = await startTap(nats.servers[0].port);
  cluster = new Cluster(tap);
  owner = await cluster.startNode({}, "--paused");
  [relay, otherRelay] = await Promise.all([1, 2].map(() => cluster.startNode({}, "--paused")));
  director = await owner.connect({ json: true, query: { quiet: true, name: "director" } });
});

after(async () => {
  await cluster.stop();
  tap.stop();
  await nats.stop();
});

async function watch(t, node, query = {}, json = false) {
  const client = await node.connect({ json, query: { role: "viewer", ...query } });
  t.after(() => client.close());
  return client;
}

/** Waits until the spectator's replica holds what the world does. */
async function assertFollows(spectator, script = director) {
  await eventually(async () => {
    const [original, copy] = [await script.state(), await spectator.state()];
    return copy.hash === original.hash && copy.tick === original.tick;
  });
}

/** Who is there, by what the client has been told. */
function roster(client) {
  const names = new Map();
  for (const { joined = [], renamed = [], left = [] } of client.received("presence")) {
    for (const { id } of joined) assert.ok(!names.has(id), `${id} joined twice`);
    for (const { id, name } of [...joined, ...renamed]) names.set(id, name);
    for (const { id } of left) assert.ok(names.delete(id), `${id} left without joining`);
  }
  return [...names.values()].sort().join();
}

/** A checkpoint names the default layer. */
const holdsRecord = (envelope, bytes) => envelope.includes(bytes) && !envelope.includes("default");

/** Has the replicas get another impulse than the world, and steps to the next hash. */
async function mislead(script) {
  const [right, wrong] = [1.2345, 5.4321].map((x) => Buffer.from(Float32Array.of(x).buffer));
  tap.filter = (envelope) => {
    if (holdsRecord(envelope, right)) wrong.copy(envelope, envelope.indexOf(right));
    return true;
  };
  await script.command({ impulse: { body: 1, linear: [1.2345] } });
  await step(script, 60);
}

// A test with a cluster of its own mostly waits, and so runs beside the others.
describe("relays", { concurrency: true }, () => {
  describe("in a shared cluster", { concurrency: false }, () => {
    afterEach(() => {
      tap.filter = () => true;
    });

    test("a spectator behind a relay gets the owner's changes, events and snapshots", async (t) => {
      await director.command({ reset: { scene: tumble(), paused: true } });
      const [near, far] = [await watch(t, owner), await watch(t, relay)];
      assert.deepEqual(far.welcome, near.welcome);
      for (const each of [near, far]) await each.command({ subscribe: { rate: 30, events: {} } });
      await director.command({ schedule: { tick: "20", commands: [{ remove: { body: 2 } }] } });
      await director.command({ pause: { paused: false } });
      await director.command({ spawn: box({ position: [0, 0.6, 3] }) });
      await director.command({ impulse: { body: 3, linear: [1, 0, 1] } });
      await far.next("snapshot", ({ tick }) => tick > 40);
      const { tick: last } = await director.command({ pause: { paused: true } });
      await eventually(() => [near, far].every((each) => each.received("changes").at(-1).paused));
      await assertFollows(far);

      assert.ok(near.received("events").length > 0);
      for (const kind of ["changes", "events"])
        assert.deepEqual(far.received(kind), near.received(kind));
      // Either may miss snapshots, but those of one tick are the same.
      const running = (client) =>
        client.received("snapshot").filter(({ tick }) => tick > 0 && tick < +last);
      const originals = new Map(running(near).map((snapshot) => [snapshot.tick, snapshot]));
      const shared = running(far).filter(({ tick }) => originals.has(tick));
      assert.ok(shared.length > 0);
      for (const snapshot of shared) assert.deepEqual(snapshot, originals.get(snapshot.tick));
      await assertRefused(far, { spawn: ball() }, "FORBIDDEN", /needs the role player/);
    });

    test("a replica follows resets, steps, locksteps and restores in every dimension", async (t) => {
      const spectator = await watch(t, relay, {}, true);
      for (let dimension = 2; dimension <= HIGHEST_DIMENSION; dimension++) {
        await director.command({ reset: { scene: tumble(dimension), paused: true } });
        await step(director, 70);
        await assertFollows(spectator);
        assert.equal((await spectator.state()).hash, run(tumble(dimension), 70).hash);
        const { checkpoint } = await director.command({ save: {} });
        await director.command({ lockstep: { worlds: ["default"], ticks: 7 } });
        await assertFollows(spectator);
        await director.command({ restore: { checkpoint } });
        await assertFollows(spectator);
      }
      assert.equal(await metric(relay, "replica_resyncs_total"), 0);
    });

    test("replicas that start at any moment follow a player's random commands", async (t) => {
      let seed = 7;
      const random = (below) => {
        seed = (seed * 48_271) % 2_147_483_647;
        return seed % below;
      };
      const anyBody = () => 2 + random(6);
      const commands = [
        () => ({ spawn: box({ position: [random(3), 2 + random(5)] }) }),
        () => ({ impulse: { body: anyBody(), linear: [random(5), random(5)] } }),
        () => ({ schedule: { delay: random(20), commands: [{ remove: { body: anyBody() } }] } }),
        () => ({ batch: { commands: [{ spawn: ball({ position: [0, 9] }) }, commands[1]()] } }),
        () => ({ addJoint: { kind: "DRAG", body: anyBody(), target: [random(4), 3] } }),
      ];
      await director.command({ createWorld: { name: "random", scene: tumble(), paused: true } });
      const script = await watch(t, owner, { world: "random", role: "admin" });
      const spectators = [];
      for (const node of cluster.nodes) {
        const player = await watch(t, node, { world: "random", role: "player" });
        for (let i = 0; i < 10; i++) {
          if (i === 5) spectators.push(await watch(t, node, { world: "random" }));
          await player.request(commands[i % commands.length]());
          await step(script, random(8));
        }
        player.close(); // which lets go of what it drags
      }
      assert.ok(script.received("changes").some(({ joints }) => joints));
      await step(script, 60);
      for (const each of spectators) await assertFollows(each, script);
      for (const each of spectators) assert.equal(each.received("welcome").length, 1);
    });

    test("any number of compact streams take one feed", async (t) => {
      const scene = { ...floating(1), bodies: [ball({ velocity: [6] })] };
      await director.command({ reset: { scene, paused: false } });
      const watchOne = async (i) => {
        const client = await watch(t, relay, { quiet: true });
        await client.command({ subscribe: { compact: true, rate: 60 - i } });
        await eventually(() => client.received("snapshot").length > 5);
        const decoder = new CompactDecoder();
        for (const { tick = 0, compact } of client.received("snapshot")) {
          const { positions } = decoder.read(BigInt(tick), Buffer.from(compact, "base64"));
          assertNear(positions[0], tick / 10, 0.01);
        }
      };
      await Promise.all(Array.from({ length: 20 }, (_, i) => watchOne(i)));
      assert.deepEqual(
        [await metric(owner, "feeds"), await metric(owner, "remote_clients")],
        [1, 0],
      );
      await eventually(async () => (await metric(relay, "relayed_clients")) === 20);
    });

    test("presence and talk span the owner and all relays", async (t) => {
      const all = [
        await watch(t, otherRelay, { name: "host", role: "player" }),
        await watch(t, relay, { name: "ann" }),
        await watch(t, otherRelay, { name: "bob" }),
      ];
      const [host, ann, bob] = all;
      for (const each of all) await each.command({ subscribe: { rate: 0, presence: true } });
      const allSee = (names) => eventually(() => all.every((each) => roster(each) === names));
      const cy = await watch(t, relay, { name: "cy" });
      await allSee("ann,bob,cy,director,host");
      assert.equal((await director.command({ listWorlds: {} })).worlds.worlds[0].clients, 5);
      await bob.command({ setName: "rob" });
      cy.close();
      await allSee("ann,director,host,rob");

      await host.command({ say: { to: [ann.received("presence")[0].you], text: "psst" } });
      await host.command({ say: { text: "all" } });
      const heard = (client) => client.received("said").map(({ text }) => text);
      await eventually(() => [ann, bob].every((each) => heard(each).includes("all")));
      assert.deepEqual(all.map(heard), [[], ["psst", "all"], ["all"]]);
    });

    test("after a lost message or a wrong hash, a replica starts afresh", async (t) => {
      await director.command({ reset: { scene: floating(1), paused: true } });
      const spectator = await watch(t, relay);
      await eventually(async () => (await spectator.state()).bodies?.length === 1);
      tap.filter = (envelope) => !holdsRecord(envelope, "lost");
      await director.command({ addLayer: "lost" });
      await eventually(() => spectator.received("welcome").at(-1).scene.layers.includes("lost"));

      await mislead(director);
      await assertFollows(spectator);
      assert.equal(await metric(relay, "replica_resyncs_total"), 1);
      assert.match(relay.stderr, /needs a new checkpoint at tick 60: the hash is/);
    });

    test("a replica that goes wrong three times gives way to tunnels", async (t) => {
      await director.command({ createWorld: { name: "odd", scene: floating(1), paused: true } });
      const home = await cluster.ownerOf("odd");
      const away = cluster.nodes.find((node) => node !== home);
      const script = await watch(t, home, { world: "odd", role: "admin" });
      const spectator = await watch(t, away, { world: "odd" });
      for (let i = 0; i < 3; i++) {
        await assertFollows(spectator, script);
        await mislead(script);
      }
      assert.equal((await spectator.closed).code, 1012);
      const again = await watch(t, away, { world: "odd" });
      await mislead(script);
      assert.equal((await again.state()).hash, (await script.state()).hash);
    });

    test("spectators get tunnels to an owner of another version, until the world is deleted", async (t) => {
      await director.command({ createWorld: { name: "new", scene: floating(3) } });
      const home = await cluster.ownerOf("new");
      const [older, same] = cluster.nodes.filter((node) => node !== home);
      const relayed = await watch(t, same, { world: "new" });
      const version = "simulation ";
      tap.filter = (envelope) => {
        if (envelope.includes(version) && envelope.length < 100)
          envelope.write("x", envelope.indexOf(version));
        return true;
      };
      const tunnelled = await watch(t, older, { world: "new" });
      assert.equal(tunnelled.welcome.scene.bodies.length, 3);
      await eventually(async () => (await metric(older, "tunnelled_clients")) === 1);
      assert.match(older.stderr, /its owner runs another version/);
      await director.command({ deleteWorld: { name: "new" } });
      for (const each of [relayed, tunnelled]) assert.equal((await each.closed).code, 4404);
    });

    test("spectators stay while their world moves, until their own node stops", async (t) => {
      const spectator = await watch(t, relay);
      for (const home of [otherRelay, relay]) {
        await cluster.move("default", home);
        const script = await watch(t, owner, { role: "admin" });
        await script.command({ spawn: ball({ position: [0, 0, 9] }) });
        await assertFollows(spectator, script);
      }
      await relay.stop();
      assert.equal((await spectator.closed).code, 1012);
    });
  });

  test("when the owner freezes, spectators stay, players are closed, and newcomers wait", async (t) => {
    const own = new Cluster(nats, { lease: 1000 });
    t.after(() => own.stop());
    const [first, second] = [await own.startNode(floating(1)), await own.startNode({})];
    await own.move("default", first);
    const [spectator, player] = [await watch(t, second), await second.connect()];
    await player.command({ addLayer: "before" });
    first.process.kill("SIGSTOP");
    const newcomer = await second.connect();
    assert.deepEqual(newcomer.welcome.scene.layers, ["default", "before"]);
    assert.equal((await player.closed).code, 1012);
    await newcomer.command({ spawn: ball() });
    await newcomer.command({ pause: { paused: true } });
    await assertFollows(spectator, newcomer);
  });
});
