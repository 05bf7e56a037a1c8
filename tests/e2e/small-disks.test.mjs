// Data folders on a real file system that is small, full or read-only: a tmpfs, which only the
// test's own namespace has mounted.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { binary, scenePath, scratchFile, serve, startProgram } from "../support/daemon.mjs";
import { assertRefused, ball, crash, eventually, floating, step, worldNames } from "./support.mjs";

const NAMESPACE = ["--map-root-user", "--mount"];
const skip =
  spawnSync("unshare", [...NAMESPACE, "mount", "-t", "tmpfs", "disk", "/mnt"]).status !== 0 &&
  "this system lets no user mount a tmpfs";

async function smallDisk(t, size) {
  const path = scratchFile("disk");
  mkdirSync(path);
  const script = `mount -t tmpfs -o size=${size} disk "$0" && echo && read -r _`;
  const holder = spawn("unshare", [...NAMESPACE, "sh", "-c", script, path]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  const under = [
    "nsenter",
    `--target=${holder.pid}`,
    "--user",
    "--mount",
    "--preserve-credentials",
  ];
  const run = (...words) =>
    spawnSync(under[0], [...under.slice(1), ...words], { encoding: "utf8" });
  const fromOutside = `/proc/${holder.pid}/root${path}`;
  const serveArgs = (scene) => ["serve", scenePath(scene), "--listen=127.0.0.1:0", "--paused"];
  return {
    path,
    fromOutside,
    rotorwire: (...args) => run(binary, ...args),
    tryToServe: (data) => run(binary, ...serveArgs({}), "--data", data),
    async serve(scene) {
      const daemon = await startProgram([...serveArgs(scene), `--data=${path}/data`], { under });
      t.after(() => daemon.process.kill("SIGKILL"));
      return daemon;
    },
    fill: () =>
      assert.throws(() => writeFileSync(`${fromOutside}/filler`, Buffer.alloc(2 ** 22)), /ENOSPC/),
    free: () => rmSync(`${fromOutside}/filler`),
    makeReadOnly: () => assert.equal(run("mount", "-o", "remount,bind,ro", path).status, 0),
  };
}

const isReady = async (daemon) => (await fetch(`${daemon.url}/readyz`)).ok;
const spawnAt = (i) => ({ spawn: ball({ position: [2 * i] }) });

test("the log leaves room on a disk of 2 MiB, through a thousand commands", { skip }, async (t) => {
  const disk = await smallDisk(t, "2m");
  const daemon = await disk.serve(floating(0));
  const client = await daemon.connect({ query: { quiet: "true" } });
  for (let i = 0; i < 1000; i++) {
    await client.command(spawnAt(i));
    assert.ok(statfsSync(disk.fromOutside).bavail > 100, `after ${i} spawns`);
  }
  await crash(daemon);
  assert.equal((await (await (await disk.serve({})).connect()).state()).bodies.length, 1000);
});

test("when worlds have filled the disk, deleting one makes room", { skip }, async (t) => {
  const disk = await smallDisk(t, "2m");
  const daemon = await disk.serve({});
  const client = await daemon.connect();
  const create = (name, bodies) => ({
    createWorld: { name, scene: floating(bodies), paused: true },
  });
  await client.command(create("first", 2000));
  let count = 0;
  for (const bodies of [500, 50, 5]) {
    while (!(await client.request(create(`w${count}`, bodies))).error) count++;
  }
  await assertRefused(client, create("last", 1000), "UNAVAILABLE", /disk is full/);
  await client.command({ deleteWorld: { name: "first" } });
  await client.command(create("last", 1000));
  await crash(daemon);
  assert.equal((await worldNames(await (await disk.serve({})).connect())).length, count + 2);
});

test("a journal that has filled the disk gives way to a checkpoint", { skip }, async (t) => {
  const disk = await smallDisk(t, "1m");
  const daemon = await disk.serve(floating(1));
  const client = await daemon.connect({ query: { quiet: "true" } });
  const commands = Array(100).fill({ impulse: { body: 1, linear: [0.0009765625] } });
  let batches = 0;
  while (!(await client.request({ batch: { commands } })).error) batches++;
  await eventually(() => isReady(daemon));
  await client.command({ batch: { commands } });
  assert.equal(
    (await client.state()).bodies[0].velocity[0].toFixed(3),
    (((batches + 1) * 100) / 1024).toFixed(3),
  );
});

for (const [ending, end] of Object.entries({ stop: (daemon) => daemon.stop(), crash })) {
  test(`after a ${ending} a full disk is backed up and served, and takes changes once it has room`, {
    skip,
  }, async (t) => {
    const disk = await smallDisk(t, "1m");
    const first = await disk.serve(floating(3));
    const state = await step(await first.connect(), 5);
    await end(first);
    rmSync(`${disk.fromOutside}/data/worlds.db-shm`, { force: true });
    disk.fill();
    const copy = scratchFile("copy");
    assert.equal(disk.rotorwire("backup", `${disk.path}/data`, copy).stderr, "");
    assert.deepEqual(await (await (await serve(t, {}, "--data", copy)).connect()).state(), state);

    const second = await disk.serve({});
    const client = await second.connect();
    assert.deepEqual(await client.state(), state);
    await assertRefused(client, spawnAt(9), "UNAVAILABLE", /No space left|disk is full/);
    disk.free();
    await eventually(() => isReady(second));
    await client.command(spawnAt(9));
    assert.equal(disk.rotorwire("backup", `${disk.path}/data`, scratchFile("copy")).status, 0);
    await crash(second);
    assert.equal((await (await (await disk.serve({})).connect()).state()).bodies.length, 4);
  });
}

test("a backup that does not fit blames its destination, which no daemon starts from", {
  skip,
}, async (t) => {
  const data = scratchFile("data");
  await serve(t, floating(1000), "--paused", "--data", data);
  const disk = await smallDisk(t, "64k");
  for (const destination of [`${disk.path}/monday`, disk.path]) {
    const { status, stderr } = disk.rotorwire("backup", data, destination);
    assert.equal(stderr, `${destination}: cannot write the backup: database or disk is full\n`);
    assert.equal(status, 1);
  }
  assert.ok(!existsSync(`${disk.fromOutside}/monday`));
  assert.match(disk.tryToServe(disk.path).stderr, /holds a copy that was not finished/);

  const small = scratchFile("data");
  await serve(t, {}, "--data", small);
  assert.equal(disk.rotorwire("backup", small, disk.path).status, 0);
});

test("a read-only folder says so, and can be backed up", { skip }, async (t) => {
  const disk = await smallDisk(t, "1m");
  const daemon = await disk.serve(floating(3));
  const state = await step(await daemon.connect(), 5);
  await daemon.stop();
  disk.makeReadOnly();
  const data = `${disk.path}/data`;
  for (const folder of [data, disk.path]) {
    const { status, stderr } = disk.tryToServe(folder);
    assert.equal(stderr, `${folder}: cannot write to the folder: Read-only file system\n`);
    assert.equal(status, 1);
  }
  const copy = scratchFile("copy");
  assert.equal(disk.rotorwire("backup", data, copy).stderr, "");
  assert.deepEqual(await (await (await serve(t, {}, "--data", copy)).connect()).state(), state);
  assert.match(disk.rotorwire("backup", copy, disk.path).stderr, /disk: .*Read-only file system/);
});
