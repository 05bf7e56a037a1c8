// Where a cluster's worlds run, and how they are stored, on three real NATS servers.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { create, toBinary } from "@bufbuild/protobuf";
import { JournalEntrySchema } from "#proto/cluster_pb.js";
import { Cluster, enter, eventually, startNats } from "../../support/cluster.mjs";
import { createToken, scratchFile, serve } from "../../support/daemon.mjs";
import {
  headOf,
  journalLeader,
  leadersOf,
  natsRequest,
  streamInfo,
  streamMessages,
} from "../../support/nats-client.mjs";
import {
  assertRefused,
  ball,
  crash,
  floating,
  namesOf,
  run,
  sceneOf,
  serveBriefly,
  step,
  tumble,
  worldNames,
} from "../support.mjs";

let nats;

/** Its world "default" is paused, and on the first node. */
async function startCluster(t, count, { scene = tumble(), args = [], lease = 1200 } = {}) {
  const cluster = new Cluster(nats, { lease });
  t.after(() => cluster.stop());
  for (let i = 0; i < count; i++) await cluster.startNode(scene, "--paused", ...args);
  return cluster;
}

/** A cluster without nodes whose streams hold a fixture's messages, and the rest of that fixture. */
async function clusterWith(t, fixture, options) {
  const cluster = await startCluster(t, 0, options);
  await cluster.run("token", "create", "--role", "viewer");
  const text = readFileSync(new URL(`../fixtures/${fixture}`, import.meta.url), "utf8");
  const { streams, ...rest } = JSON.parse(text.replaceAll("@", cluster.name));
  for (const { subject, data } of streams.flat())
    assert.ok((await natsRequest(nats.servers[0], subject, Buffer.from(data, "base64"))).seq);
  return { cluster, ...rest };
}

const stateOf = async (node, world) => (await enter(node, world)).state();
const make = (client, name, scene = tumble()) =>
  client.command({ createWorld: { name, scene, paused: true } });
const inEachVolume = (cluster, ask) =>
  Promise.all(cluster.volumes.map((volume) => ask(nats.servers[0], volume)));
const messagesOf = async (cluster) => (await inEachVolume(cluster, streamMessages)).flat();

/** How many messages both volumes have, by "entry.WORLD" and "chunk.WORLD". */
async function subjectsOf(cluster) {
  const counts = {};
  for (const { state } of await inEachVolume(cluster, streamInfo))
    for (const [subject, count] of Object.entries(state.subjects ?? {})) {
      const key = subject.split(".").slice(2).join(".");
      counts[key] = (counts[key] ?? 0) + count;
    }
  return counts;
}

const worldCounts = async (cluster) => (await cluster.status()).nodes.map((node) => node.worlds);

const TORN = { payload: Uint8Array.of(8, 1), checksum: 1n };

/** As a writer that no deed has announced. */
async function appendEntry(volume, world, fields) {
  const bytes = toBinary(JournalEntrySchema, create(JournalEntrySchema, { format: 1, ...fields }));
  const subject = `${volume.replace("_", ".")}.entry.${world}`;
  await eventually("NATS stores it", () => natsRequest(nats.servers[0], subject, bytes));
}

/** A volume takes no messages until the function that this gives is called. */
async function deafen(volume) {
  const { config } = await streamInfo(nats.servers[0], volume);
  const listenTo = (subjects) =>
    eventually("the stream is changed", async () => {
      const update = `$JS.API.STREAM.UPDATE.${volume}`;
      return (await natsRequest(nats.servers[0], update, { ...config, subjects }))?.config;
    });
  await listenTo([`elsewhere.${volume}`]);
  return () => listenTo(config.subjects);
}

export function testWorlds() {
  before(async () => {
    nats = await startNats({ servers: 3, config: "max_payload: 65536" });
  });
  after(() => nats.stop());

  test("spreads new worlds up to each node's limit, and lists and deletes them all", async (t) => {
    const cluster = await startCluster(t, 3, { args: ["--max-worlds", "2"], lease: 2500 });
    const client = await enter(cluster.nodes[0]);
    await step(client, 20);
    await client.command({ fork: { name: "fork" } });
    const made = ["a.b", "a..c", "a.", "b"];
    for (const name of made) await make(client, name, floating(2, 2));
    await assertRefused(client, { createWorld: { name: "more" } }, "LIMIT", /every node has/);
    await assertRefused(client, { createWorld: { name: "b" } }, "INVALID", /already a world/);
    const status = await cluster.status();
    assert.deepEqual(
      status.nodes.map(({ name, address, state, worlds }) => [name, address, state, worlds]),
      cluster.nodes.map(({ name, url }) => [name, url, "SERVING", 2]),
    );
    assert.equal(status.replicas, 3);
    assert.match(
      await cluster.run("cluster", "status"),
      /^node2 .* serving +2 .*^default +node1$/ms,
    );

    const { worlds } = (await client.command({ listWorlds: {} })).worlds;
    assert.deepEqual(
      worlds.map(({ name, dimension }) => [name, dimension]),
      [...made.sort().map((name) => [name, 2]), ["default", 3], ["fork", 3]],
    );
    const forked = await enter(await cluster.ownerOf("fork"), "fork");
    assert.equal((await step(forked, 30)).hash, run(tumble(), 50).hash);
    await eventually("another node's list shows the steps", async () => {
      const list = (await client.command({ listWorlds: {} })).worlds.worlds;
      return list.at(-1).tick === "50";
    });

    for (const name of ["fork", ...made]) await client.command({ deleteWorld: { name } });
    assert.equal((await forked.closed).code, 4404);
    assert.deepEqual(await worldNames(client), ["default"]);
    await assertRefused(client, { deleteWorld: { name: "b" } }, "NOT_FOUND", /no world "b"/);
    await assertRefused(client, { deleteWorld: { name: "> *" } }, "NOT_FOUND", /no world/);
    assert.deepEqual(Object.keys(await subjectsOf(cluster)), ["entry.default"]);
  });

  test("gives a name to one of the nodes that want it at once", async (t) => {
    const cluster = await startCluster(t, 3, { lease: 5000 });
    const first = await enter(cluster.nodes[0]);
    const clients = [first];
    for (const node of cluster.nodes.slice(1)) {
      await make(first, node.name);
      await cluster.move(node.name, node);
      clients.push(await enter(node, node.name));
    }
    for (let round = 0; round < 12; round++) {
      const wishes = clients.map((client, i) =>
        client.request({ createWorld: { name: "prize", dimension: 2 + i, paused: true } }),
      );
      const replies = await Promise.all(wishes);
      const losses = replies.flatMap((reply) => reply.error?.message ?? []);
      assert.deepEqual(losses, Array(2).fill('createWorld.name: there is already a world "prize"'));
      await clients[replies.findIndex((reply) => !reply.error)].command({
        deleteWorld: { name: "prize" },
      });
    }
  });

  test("shares a dead node's worlds among the rest, as they were acknowledged", async (t) => {
    const cluster = await startCluster(t, 1);
    const [doomed] = cluster.nodes;
    const client = await enter(doomed);
    const names = ["default", "w1", "w2", "w3"];
    for (const name of names.slice(1)) await make(client, name);
    await client.command({ lockstep: { worlds: names.slice(1), ticks: 9 } });
    await client.command({ schedule: { delay: 40, commands: [{ remove: { body: 3 } }] } });
    for (let i = 0; i < 20; i++) await client.command({ spawn: ball({ position: [9, i] }) });
    await step(client, 7);
    const states = await Promise.all(names.map((name) => stateOf(doomed, name)));
    const heirs = [await cluster.startNode(floating(1)), await cluster.startNode(floating(1))];
    await crash(doomed);
    assert.deepEqual(await Promise.all(names.map((name) => stateOf(heirs[0], name))), states);
    const counts = await worldCounts(cluster);
    assert.equal(counts.length, 2);
    assert.equal(counts[0] + counts[1], 4);
    assert.equal(
      (await step(await enter(heirs[1]), 33)).bodies.length,
      states[0].bodies.length - 1,
    );
  });

  test("lets a node that was frozen acknowledge nothing, and join in again", async (t) => {
    const cluster = await startCluster(t, 2, { scene: floating(1) });
    const [frozen, heir] = cluster.nodes;
    const stale = await enter(frozen);
    frozen.process.kill("SIGSTOP");
    await eventually("the lease runs out", () => heir.stderr.includes("node node1"));
    const fresh = await enter(heir);
    stale.send({ seq: 1, spawn: ball({ name: "stale" }) });
    await fresh.command({ spawn: ball({ name: "fresh" }) });
    frozen.process.kill("SIGCONT");
    assert.equal((await stale.closed).code, 1012);
    assert.deepEqual(stale.received("reply"), []);
    await cluster.move("default", frozen);
    assert.deepEqual(await namesOf(await enter(frozen)), ["fresh"]);
  });

  test("fences a writer by the journal alone, before it hears of a successor", async (t) => {
    const cluster = await startCluster(t, 1);
    const client = await enter(cluster.nodes[0]);
    for (const volume of cluster.volumes) await appendEntry(volume, "default", { epoch: 99n });
    const lastOf = async () =>
      (await inEachVolume(cluster, streamInfo)).map(({ state }) => state.last_seq);
    const last = await lastOf();
    client.send({ seq: 1, spawn: ball() });
    assert.equal((await client.closed).code, 1012);
    assert.deepEqual(client.received("reply"), []);
    assert.deepEqual(await lastOf(), last);
  });

  test("writes to one volume while the other is silent, and passes over late writes", async (t) => {
    const cluster = await startCluster(t, 2, { scene: floating(1) });
    const client = await enter(cluster.nodes[0]);
    const names = ["first", "second", "third", "fourth"];
    await client.command({ spawn: ball({ name: names[0] }) });
    for (const name of names.slice(1)) {
      const { volume, entry } = await headOf(nats.servers[0], cluster, "default");
      const restore = await deafen(volume);
      await client.command({ spawn: ball({ name }) });
      await restore();
      assert.notEqual((await headOf(nats.servers[0], cluster, "default")).volume, volume);
      // As if the write that got no answer had landed after all.
      await appendEntry(volume, "default", { epoch: entry.epoch, segment: entry.segment, ...TORN });
    }
    await crash(cluster.nodes[0]);
    assert.deepEqual(await namesOf(await enter(cluster.nodes[1])), names);
  });

  test("keeps the leaders of its volumes on different servers", async (t) => {
    const cluster = await startCluster(t, 0);
    await cluster.run("token", "create", "--role", "viewer");
    const areApart = async () => new Set(await leadersOf(nats.servers[0], cluster)).size === 2;
    while (await areApart())
      await natsRequest(nats.servers[0], `$JS.API.STREAM.LEADER.STEPDOWN.${cluster.volumes[0]}`);
    await cluster.startNode({});
    await eventually("they are apart", areApart);
  });

  test("drains a node, gathers a lockstep's worlds, and outlasts all its nodes", async (t) => {
    const cluster = await startCluster(t, 2);
    const [first, second] = cluster.nodes;
    const client = await enter(first);
    const worlds = ["w1", "w2", "w3", "w4"];
    for (const name of worlds) await make(client, name);
    assert.notEqual((await worldCounts(cluster))[1], 0);
    await client.command({ lockstep: { worlds, ticks: 25 } });
    assert.deepEqual(await worldCounts(cluster), [5, 0]);

    await cluster.run("cluster", "drain", "node1");
    assert.equal((await client.closed).code, 1012);
    assert.deepEqual(await worldCounts(cluster), [0, 5]);
    assert.equal((await fetch(`${first.url}/readyz`)).status, 503);
    const refusals = await Promise.all([
      cluster.attempt("cluster", "drain", "node2"),
      cluster.attempt("cluster", "drain", "node9"),
      cluster.attempt("cluster", "move", "w1", "node1"),
      cluster.attempt("cluster", "move", "w9", "node2"),
    ]);
    for (const [i, cause] of [/no other node/, /no node/, /is draining/, /no world/].entries()) {
      assert.equal(refusals[i].status, 1);
      assert.match(refusals[i].stderr, cause);
    }

    await Promise.all([first.stop(), second.stop()]);
    const later = await cluster.startNode(floating(1));
    assert.equal((await stateOf(later, "w3")).hash, run(tumble(), 25).hash);
    assert.equal((await stateOf(later, "default")).hash, run(tumble(), 0).hash);
  });

  test("keeps worlds and commands larger than a message, and prunes them", async (t) => {
    const scene = floating(2000);
    const cluster = await startCluster(t, 2, { lease: 5000 });
    // A change of leader can break off a write, whose chunks stay until a later checkpoint.
    await journalLeader(nats.servers[0], cluster, "default");
    const client = await enter(cluster.nodes[0]);
    await client.command({ reset: { scene, paused: true } });
    const chunks = async () => (await subjectsOf(cluster))["chunk.default"];
    const pruned = () =>
      eventually("only the checkpoint is left, and the other volume's last entry", async () => {
        const { entry } = await headOf(nats.servers[0], cluster, "default");
        const counts = await subjectsOf(cluster);
        return (
          counts["entry.default"] === 2 && (counts["chunk.default"] ?? 0) === entry.chunks.length
        );
      });
    await pruned();
    const ofOneCheckpoint = await chunks();
    assert.ok(ofOneCheckpoint > 2);
    for (let i = 0; i < 2; i++) await client.command({ reset: {} });
    await pruned();
    assert.equal(await chunks(), ofOneCheckpoint);
    const commands = scene.bodies.map((body, i) => ({
      spawn: { ...body, name: `${i}`.repeat(12) },
    }));
    await client.command({ batch: { commands } });
    assert.ok((await chunks()) > ofOneCheckpoint);
    const state = await client.state();

    const data = scratchFile("data");
    await cluster.run("cluster", "export", data);
    assert.deepEqual(await stateOf(await serve(t, {}, "--data", data)), state);
    await cluster.move("default", cluster.nodes[1]);
    const moved = await enter(cluster.nodes[1]);
    assert.deepEqual(await moved.state(), state);
    await moved.command({ reset: { scene: floating(1) } });
    await pruned();
    assert.equal(await chunks(), undefined);
  });

  test("imports and exports worlds and tokens, over others only when told to", async (t) => {
    const data = scratchFile("data");
    const token = createToken(data, "admin", "--label", "ours");
    const alone = await serveBriefly(t, tumble(), "--paused", "--data", data);
    const writer = await enter(alone, "default", token);
    await step(writer, 30);
    await make(writer, "lab");
    const cluster = await startCluster(t, 0);
    assert.match((await cluster.attempt("cluster", "import", data)).stderr, /another daemon/);
    await crash(alone);
    const typo = scratchFile("typo");
    assert.match((await cluster.attempt("cluster", "import", typo)).stderr, /No such file/);
    assert.match((await cluster.attempt("cluster", "export", typo)).stderr, /has no cluster/);
    assert.ok(!existsSync(typo));

    const told = await cluster.run("cluster", "import", data);
    assert.equal(told, "copied default\ncopied lab\ncopied 1 token\n");
    const node = await cluster.startNode(floating(1));
    await assert.rejects(node.connect());
    const client = await enter(node, "default", token);
    assert.equal((await step(client, 10)).hash, run(tumble(), 40).hash);
    await make(client, "new");
    for (const way of ["import", "export"]) {
      const { status, stderr } = await cluster.attempt("cluster", way, data);
      assert.equal(status, 1);
      assert.match(stderr, /already has a world "default", so nothing was copied/);
    }
    assert.equal(await cluster.run("cluster", "export", data, "--world", "new"), "copied new\n");
    await cluster.run("cluster", "import", data, "--world", "default", "--replace");
    assert.equal((await client.closed).code, 1012);
    const again = await enter(node, "default", token);
    assert.equal((await step(again, 5)).hash, run(tumble(), 35).hash);

    const second = (await cluster.run("token", "create", "--role", "admin")).trim();
    await enter(node, "lab", second);
    await cluster.run("token", "revoke", token);
    assert.equal((await again.closed).code, 4401);
    assert.match(await cluster.run("token", "list"), /Z {2}\S+Z {2}ours/);
    await cluster.run("cluster", "export", data, "--replace");
    const back = await serve(t, {}, "--data", data);
    await assert.rejects(back.connect({ token }));
    const reader = await enter(back, "default", second);
    assert.deepEqual(await worldNames(reader), ["default", "lab", "new"]);
    assert.equal((await reader.state()).hash, run(tumble(), 35).hash);
  });

  test("names a damaged world, runs the others, and lets it be deleted", async (t) => {
    const cluster = await startCluster(t, 1);
    const client = await enter(cluster.nodes[0]);
    for (const name of ["torn", "later"]) await make(client, name);
    await cluster.nodes[0].stop();
    await appendEntry(cluster.volumes[0], "torn", { ...TORN, segment: 1000n });
    await appendEntry(cluster.volumes[0], "later", { format: 2 });
    const stored = await messagesOf(cluster);
    const node = await cluster.startNode({});
    await eventually("the damage is logged", () => /"torn".*checksum is wrong/.test(node.stderr));
    await eventually("the format is logged", () => /"later".*has the format 2/.test(node.stderr));
    const kept = await messagesOf(cluster);
    for (const { seq, subject } of stored.filter(({ subject }) => !subject.endsWith("default")))
      assert.ok(kept.some((message) => message.seq === seq && message.subject === subject));
    const again = await enter(node);
    await again.command({ deleteWorld: { name: "torn" } });
    assert.deepEqual(await worldNames(again), ["default", "later"]);
  });

  test("opens what the first format stored", async (t) => {
    const { cluster, token } = await clusterWith(t, "cluster-v1.json", { lease: 400 });
    const { bodies } = await sceneOf(await enter(await cluster.startNode({}), "default", token));
    assert.deepEqual(
      bodies.map((body) => body.name),
      ["checkpointed", "recorded"],
    );
  });

  test("opens tokens of the second format, with all their terms", async (t) => {
    const { cluster, shared, expired, revoked } = await clusterWith(t, "cluster-tokens-v2.json");
    const rows = (await cluster.run("token", "list")).split("\n").map((row) => row.split(/ {2,}/));
    const [made, until] = ["2026-01-01T00:00:00Z", "(until 2100-01-01T00:00:00Z)"];
    assert.deepEqual(
      rows.filter((row) => row[3] === made),
      [
        ["051d6591ee2b", "viewer", "*", made, "-", "(until 2026-01-01T00:00:01Z)"],
        ["8f19131bee3b", "player", "default", made, "2026-01-01T01:00:00Z", until],
        ["9d4e0e795bea", "driver", "default", made, "-", `Ann (seat red) ${until}`],
      ],
    );
    const node = await cluster.startNode({});
    const { role, confined, onlySeat, identity } = (await enter(node, "default", shared)).welcome;
    assert.deepEqual([role, confined, onlySeat, identity[0]], ["DRIVER", true, "red", "~"]);
    for (const [token, reason] of [
      [expired, "the token has expired"],
      [revoked, "the token was revoked"],
    ]) {
      const { closed } = node.open({ protocols: ["rotorwire", `token.${token}`] });
      assert.deepEqual(await closed, { code: 4401, reason });
    }
  });
}
