// What a cluster does when JetStream loses data, is full, or was written by an earlier release.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { enter, eventually, startBoth } from "../../support/cluster.mjs";
import { scratchFile } from "../../support/daemon.mjs";
import { headOf, natsRequest, streamInfo, streamMessages } from "../../support/nats-client.mjs";
import { ball, crash, floating, namesOf, sceneOf, worldNames } from "../support.mjs";

const balls = (prefix, count) => Array.from({ length: count }, (_, i) => `${prefix} ${i}`);
const makeToken = async (cluster) =>
  (await cluster.run("token", "create", "--role", "admin")).trim();

async function spawnAll(client, names) {
  for (const name of names) await client.command({ spawn: ball({ name }) });
}

/** Copies the servers' stores. It gives a power cut: a function that goes back to the copies. */
async function copyStores(nats) {
  await nats.stop();
  const copies = nats.servers.map(() => scratchFile("copy"));
  for (const [i, { store }] of nats.servers.entries())
    cpSync(store, copies[i], { recursive: true });
  await nats.start();
  return async () => {
    await nats.stop();
    for (const [i, { store }] of nats.servers.entries()) {
      rmSync(store, { recursive: true });
      cpSync(copies[i], store, { recursive: true });
    }
    await nats.start();
  };
}

const isReady = async (node) => (await fetch(`${node.url}/readyz`)).ok;

const untilTaken = (client, command) =>
  eventually("a change is taken", async () => !(await client.request(command)).error);

/** Waits until an export of the world has a body of that name. */
function untilStored(cluster, world, name) {
  return eventually(`${world} is stored again`, async () => {
    const data = scratchFile("data");
    const { status } = await cluster.attempt("cluster", "export", data, "--world", world);
    const hasName = (file) => readFileSync(`${data}/${file}`).includes(name);
    return status === 0 && readdirSync(data).some(hasName);
  });
}

function testLoss() {
  test("mends a journal whose last entries are taken away, before the next reply", async (t) => {
    const { nats, cluster } = await startBoth(t);
    const [server] = nats.servers;
    const node = await cluster.startNode(floating(1), "--paused");
    const client = await enter(node);
    await spawnAll(client, balls("early", 12));
    const { volume } = await headOf(server, cluster, "default");
    for (const { seq } of (await streamMessages(server, volume)).slice(-5))
      assert.ok(
        (await natsRequest(server, `$JS.API.STREAM.MSG.DELETE.${volume}`, { seq })).success,
      );
    await spawnAll(client, balls("late", 3));
    await crash(node);
    assert.match(node.stderr, /"default".*NATS has lost the end of its journal/);
    const heir = await cluster.startNode({});
    assert.deepEqual(await namesOf(await enter(heir)), [
      ...balls("early", 12),
      ...balls("late", 3),
    ]);
  });

  for (const servers of [1, 3])
    test(`writes again what ${servers} servers lose in a power cut`, async (t) => {
      const { nats, cluster } = await startBoth(t, { servers });
      const [token, revoked] = [await makeToken(cluster), await makeToken(cluster)];
      const node = await cluster.startNode(floating(1), "--paused");
      const client = await enter(node, "default", token);
      for (const name of ["idle", "deleted"]) await client.command({ fork: { name } });
      await spawnAll(client, balls("early", 12));
      const cutPower = await copyStores(nats);

      await untilTaken(client, { setGravity: { gravity: [0] } });
      await spawnAll(client, balls("lost", 50));
      await spawnAll(await enter(node, "idle", token), ["lost"]);
      await client.command({ fork: { name: "new" } });
      await client.command({ deleteWorld: { name: "deleted" } });
      const doomed = await enter(node, "default", revoked);
      await cluster.run("token", "revoke", revoked);
      await doomed.closed;
      await cutPower();

      await untilTaken(client, { setGravity: { gravity: [0] } });
      await spawnAll(client, ["late"]);
      const lostKeys = (bucket) => node.stderr.includes(`end of KV_${cluster.name}_${bucket}`);
      await eventually("the buckets are repaired", () => lostKeys("tokens") && lostKeys("deeds"));
      await untilStored(cluster, "idle", "lost");
      await untilStored(cluster, "new", "lost 49");
      await crash(node);

      const heir = await cluster.startNode({});
      const names = [...balls("early", 12), ...balls("lost", 50)];
      const again = await enter(heir, "default", token);
      assert.deepEqual(await namesOf(again), [...names, "late"]);
      assert.deepEqual(await namesOf(await enter(heir, "idle", token)), ["lost"]);
      assert.deepEqual(await namesOf(await enter(heir, "new", token)), names);
      assert.deepEqual(await worldNames(again), ["default", "idle", "new"]);
      await assert.rejects(heir.connect({ token: revoked }), /401/);
    });

  test("runs a world whose last deeds are lost, when no node knows them", async (t) => {
    const { nats, cluster } = await startBoth(t);
    const [server] = nats.servers;
    const deeds = `${server.store}/jetstream/$G/streams/KV_${cluster.name}_deeds`;
    const copy = scratchFile("deeds");
    await (await cluster.startNode(floating(1), "--paused")).stop();
    cpSync(deeds, copy, { recursive: true });
    for (const name of ["a", "b"]) {
      const node = await cluster.startNode({});
      await spawnAll(await enter(node), [name]);
      await node.stop();
    }
    await nats.stop();
    rmSync(deeds, { recursive: true });
    cpSync(copy, deeds, { recursive: true });
    await nats.start();
    assert.deepEqual(await namesOf(await enter(await cluster.startNode({}))), ["a", "b"]);
  });
}

/** Whether each volume has only the last entry of a world. */
async function isPruned(nats, cluster, world) {
  for (const volume of cluster.volumes) {
    const { subjects } = (await streamInfo(nats.servers[0], volume)).state;
    if (subjects[`${volume.replace("_", ".")}.entry.${world}`] > 1) return false;
  }
  return true;
}

/** By world. */
async function countChunks(nats, cluster) {
  const counts = {};
  for (const volume of cluster.volumes) {
    const { subjects } = (await streamInfo(nats.servers[0], volume)).state;
    for (const [subject, count] of Object.entries(subjects)) {
      const world = subject.split(".chunk.")[1];
      if (world) counts[world] = (counts[world] ?? 0) + count;
    }
  }
  return counts;
}

function testFullness() {
  const limitTo = (size) => (server) => {
    server.limits = `max_file_store: ${size}`;
  };
  const config = `accounts { A { jetstream { max_file: 12MB }, users: [{ user: a, password: a }] } }
    authorization { timeout: 60 }
    no_auth_user: a`;
  for (const [what, options] of [
    ["a server", { prepare: limitTo("4MB") }],
    ["an account on three servers", { servers: 3, config, prepare: limitTo("6MB") }],
  ])
    test(`revokes a token and deletes a world when it has filled ${what}`, async (t) => {
      const { nats, cluster } = await startBoth(t, options, { lease: 5000 });
      const [token, revoked] = [await makeToken(cluster), await makeToken(cluster)];
      const scene = floating(2000);
      const node = await cluster.startNode(scene, "--paused");
      await cluster.startNode({});
      const client = await enter(node, "default", token);
      await eventually("it is pruned", () => isPruned(nats, cluster, "default"));
      await spawnAll(client, ["before"]);
      const large = (name) => ({ createWorld: { name, scene, paused: true } });
      const made = [];
      for (let name = "w0"; !(await client.request(large(name))).error; name = `w${made.length}`) {
        made.push(name);
        await eventually("no pruning will make room", async () => {
          return (await isPruned(nats, cluster, name)) || !(await isReady(node));
        });
      }
      assert.ok(made.length > 1);
      // What is left goes to records, after which there is no room for the world's checkpoint.
      const commands = Array(500).fill({ setGravity: { gravity: [0, 0, 0] } });
      // Servers learn late of each other's usage, so one refusal does not yet mean that it is full.
      const kept = ["before"];
      const isRefused = async (change, taken, name) => {
        const { error } = await client.request(change);
        if (!error) taken?.push(name);
        return (
          error?.code === "UNAVAILABLE" && /JetStream is full: delete worlds/.test(error.message)
        );
      };
      await eventually("it stays full", async () => {
        const name = `late${made.length + kept.length}`;
        return (
          (await isRefused({ batch: { commands } })) &&
          (await isRefused(large(name), made, name)) &&
          (await isRefused({ spawn: ball({ name }) }, kept, name))
        );
      });
      await eventually("the chunks of refused writes are gone", async () => {
        const counts = await countChunks(nats, cluster);
        // All checkpoints have one size. Late news of usage can let in a second one of this world,
        // whose first is then too late to be pruned.
        if (options.servers) counts.default = Math.min(counts.default, counts[made[0]]);
        return (
          Object.keys(counts).length === made.length + 1 &&
          new Set(Object.values(counts)).size === 1
        );
      });

      const doomed = await enter(node, "default", revoked);
      await cluster.run("token", "revoke", revoked);
      assert.equal((await doomed.closed).code, 4401);
      for (const name of made.splice(1)) await client.command({ deleteWorld: { name } });
      await untilTaken(client, large("more"));
      await untilTaken(client, { spawn: ball({ name: "after" }) });
      assert.deepEqual(await namesOf(client), [...kept, "after"]);
      assert.equal((await sceneOf(await enter(node, made[0], token))).bodies.length, 2000);
    });
}

/** The stores of nats-server 2.9.10, after `kill -9` of a node of rotorwire 0.1.0. */
function testUpgrade() {
  for (const servers of [1, 3])
    test(`opens what the first release left on ${servers} servers of NATS 2.9`, async (t) => {
      const folder = scratchFile("stores");
      mkdirSync(folder);
      const archive = fileURLToPath(new URL("../fixtures/nats-2.9.tar.gz", import.meta.url));
      await promisify(execFile)("tar", ["-xzf", archive, "-C", folder]);
      const kept = JSON.parse(readFileSync(`${folder}/${servers}/kept.json`, "utf8"));
      const prepare = (server) => {
        server.store = `${folder}/${servers}/${server.name}`;
      };
      const { cluster } = await startBoth(t, { servers, prepare }, { name: "rotorwire" });
      const node = await cluster.startNode({});
      const outline = ({ id, name, position }) => [id, name, position];
      for (const [world, bodies] of Object.entries(kept.worlds)) {
        const client = await enter(node, world, kept.token);
        assert.deepEqual((await sceneOf(client)).bodies.map(outline), bodies.map(outline));
        await spawnAll(client, ["new"]);
      }
      const client = await enter(node, "default", kept.token);
      assert.deepEqual(await worldNames(client), Object.keys(kept.worlds));
      await assert.rejects(node.connect({ token: kept.revoked }), /401/);
    });
}

export function testStorage() {
  testLoss();
  testFullness();
  testUpgrade();
}
