// `serve --data`: restarts, backups, and stores that are full or damaged.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rotorwire, scenePath, scratchFile, serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  crash,
  eventually,
  floating,
  metric,
  run,
  sceneOf,
  serveBriefly,
  step,
  tickOf,
  tumble,
  worldNames,
} from "./support.mjs";

const database = (data) => join(data, "worlds.db");
const sql = (data, query) =>
  execFileSync("sqlite3", ["-cmd", ".timeout 60000", database(data), query], {
    encoding: "utf8",
  }).trim();
const stateOf = async (daemon, world) => (await daemon.connect({ query: { world } })).state();
const tryToServe = (data) =>
  rotorwire("serve", scenePath({}), "--listen=127.0.0.1:0", "--data", data);

/** Makes every write of the daemon to a file fail past this size, as on a full disk. */
function limitFiles(daemon, size) {
  execFileSync("prlimit", [`--pid=${daemon.process.pid}`, `--fsize=${size}:`]);
}

const readiness = async (daemon) => (await fetch(`${daemon.url}/readyz`)).status;

test("a restart after a crash brings back every world as it was acknowledged", async (t) => {
  const data = join(scratchFile("var"), "lib/rotorwire");
  const first = await serveBriefly(t, tumble(2), "--paused", "--data", data);
  const client = await first.connect();
  await step(client, 70);
  const { checkpoint } = await client.command({ save: {} });
  await client.command({ schedule: { delay: 40, commands: [{ remove: { body: 3 } }] } });
  await client.command({ schedule: { delay: 5, commands: [{ remove: { body: 99 } }] } });
  await client.command({ batch: { commands: [{ addLayer: "a" }, { spawn: ball() }] } });
  await client.command({ fork: { name: "fork" } });
  for (const name of ["made", "reset", "restored", "deleted"])
    await client.command({ createWorld: { name, scene: tumble(4), paused: true } });
  await client.command({ deleteWorld: { name: "deleted" } });
  const actions = { bodies: [2], forces: [1, 2, 3, 4, 5, 6, 7, 8] };
  await client.command({ lockstep: { worlds: ["made", "reset"], ticks: 9, actions } });
  await (await first.connect({ query: { world: "reset" } })).command({
    reset: { scene: tumble() },
  });
  await (await first.connect({ query: { world: "restored" } })).command({
    restore: { checkpoint },
  });
  await step(client, 7);
  const names = ["default", "fork", "made", "reset", "restored"];
  const states = await Promise.all(names.map((name) => stateOf(first, name)));
  await crash(first);

  const second = await serve(t, floating(1), "--data", data);
  const again = await second.connect();
  assert.deepEqual(await worldNames(again), names);
  assert.deepEqual(await Promise.all(names.map((name) => stateOf(second, name))), states);
  assert.equal(bodyOf(await step(again, 33), 3), undefined);
  await again.command({ reset: {} });
  assert.equal((await step(again, 50)).hash, run(tumble(2), 50).hash);
});

test("replies keep their order, and an outcome follows the reply to its schedule", async (t) => {
  const daemon = await serve(t, floating(1), "--paused", "--data", scratchFile("data"));
  const client = await daemon.connect({ query: { quiet: "true" } });
  const round = [
    { spawn: ball() },
    { getState: {} },
    { remove: { body: 9999 } },
    { schedule: { delay: 0, commands: [] } },
    { step: { ticks: 1 } },
    { lockstep: { worlds: ["default"] } },
  ];
  await Promise.all(Array.from({ length: 60 }, (_, i) => client.request(round[i % 6])));
  assert.deepEqual(
    client.messages.flatMap(({ reply, outcome }) => reply?.seq ?? (outcome ? -outcome.seq : [])),
    Array.from({ length: 60 }, (_, i) => (i % 6 === 3 ? [i + 1, -i - 1] : i + 1)).flat(),
  );
});

test("what a client held is let go after a crash, and owners stay", async (t) => {
  const data = scratchFile("data");
  const first = await serveBriefly(
    t,
    floating(1),
    "--paused",
    "--data",
    data,
    "--anonymous=player",
  );
  const player = await first.connect();
  await player.command({ spawn: ball({ position: [0, 5], owner: player.welcome.identity }) });
  await player.command({ addJoint: { kind: "DRAG", body: 1 } });
  await crash(first);
  const other = await (await serve(t, {}, "--data", data, "--anonymous=player")).connect();
  assert.equal(other.welcome.scene.joints, undefined);
  await assertRefused(other, { remove: { body: 2 } }, "FORBIDDEN", /belongs to/);
});

test("checkpoints prune the journal, and a clean stop leaves nothing to replay", async (t) => {
  const data = scratchFile("data");
  const daemon = await serveBriefly(
    t,
    tumble(),
    "--paused",
    "--data",
    data,
    "--checkpoint-interval=1",
  );
  const client = await daemon.connect();
  const entries = () =>
    sql(data, "SELECT count(*), sum(is_checkpoint), max(sequence) FROM entries");
  for (let i = 0; i < 5; i++) await step(client, 1);
  await eventually(() => /^1\|1\|[78]/.test(entries()));
  await client.command({ pause: { paused: false } });
  await daemon.stop();
  assert.match(entries(), /^1\|1\|/);
});

test("a second daemon is refused, and a backup of a served folder can be served", async (t) => {
  const [data, copy] = [scratchFile("data"), scratchFile("copy")];
  const client = await (await serve(t, tumble(), "--paused", "--data", data)).connect();
  const second = tryToServe(data);
  assert.equal(second.status, 1);
  assert.match(second.stderr, /data: another daemon is using this data folder/);

  const state = await step(client, 30);
  assert.equal(rotorwire("backup", data, copy).status, 0);
  await step(client, 30);
  assert.match(rotorwire("backup", data, copy).stderr, /has a worlds.db already/);
  assert.deepEqual(await stateOf(await serve(t, {}, "--data", copy), "default"), state);
});

test("on a full disk the world goes back, changes are refused, and all is well once there is room", async (t) => {
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, tumble(), "--paused", "--data", data);
  const [actor, spectator] = [await daemon.connect(), await daemon.connect()];
  await actor.command({ createWorld: { name: "kept", paused: true } });
  await actor.command({ schedule: { delay: 20, commands: [{ remove: { body: 2 } }] } });
  const durable = await step(actor, 10);

  limitFiles(daemon, 0);
  const reason = /changes cannot be stored: .*File too large/;
  const welcomed = spectator.next("welcome");
  await Promise.all([
    assertRefused(actor, { spawn: ball() }, "UNAVAILABLE", reason),
    assertRefused(actor, { step: { ticks: 10 ** 8 } }, "UNAVAILABLE", reason),
    actor.command({ setName: "Ann" }),
  ]);
  assert.equal((await welcomed).scene.bodies.length, 5);
  for (const command of [
    { reset: {} },
    { lockstep: { worlds: ["kept"], ticks: 5 } },
    { lockstep: { worlds: ["default"], ticks: 5 } },
    { createWorld: { name: "new" } },
    { fork: { name: "new" } },
    { deleteWorld: { name: "kept" } },
  ])
    await assertRefused(actor, command, "UNAVAILABLE", reason);
  assert.deepEqual(await worldNames(actor), ["default", "kept"]);
  assert.deepEqual(await spectator.state(), durable);
  assert.equal((await stateOf(daemon, "kept")).tick ?? "0", "0");
  await spectator.next("snapshot");
  assert.equal(await readiness(daemon), 503);

  limitFiles(daemon, "unlimited");
  await eventually(async () => (await readiness(daemon)) === 200);
  const outcome = actor.next("outcome");
  const last = await step(actor, 10);
  assert.equal((await outcome).error, undefined);
  await crash(daemon);
  assert.deepEqual(await stateOf(await serve(t, {}, "--data", data), "default"), last);
});

test("a running world that nobody changes runs on without a jump while the disk is full", async (t) => {
  const daemon = await serve(t, { ...tumble(), tickRate: 600 }, "--data", scratchFile("data"));
  const spectator = await daemon.connect();
  limitFiles(daemon, 0);
  await eventually(async () => (await readiness(daemon)) === 503);
  const tick = tickOf(await spectator.state());
  await spectator.next("snapshot", (snapshot) => tickOf(snapshot) > tick);
  assert.equal(spectator.received("welcome").length, 1);
});

/** A folder that a crash left with these worlds, each three records after its checkpoint. */
async function crashedFolder(t, worlds) {
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, worlds.default, "--paused", "--data", data);
  const states = {};
  for (const [name, scene] of Object.entries(worlds)) {
    if (name !== "default")
      await (await daemon.connect()).command({ createWorld: { name, scene, paused: true } });
    const client = await daemon.connect({ query: { world: name } });
    for (let i = 0; i < 3; i++) states[name] = await step(client, 1);
  }
  await crash(daemon);
  sql(data, "PRAGMA wal_checkpoint(TRUNCATE)");
  return { data, states };
}

function folderWith(bytes) {
  const data = scratchFile("damaged");
  mkdirSync(data);
  writeFileSync(database(data), bytes);
  return data;
}

const rowsOf = (data, world) =>
  sql(data, `SELECT sequence, checksum, hex(bytes) FROM entries WHERE world = '${world}'`);
const listOf = async (client) => (await client.command({ listWorlds: {} })).worlds.worlds;

test("a store of which nothing can be served is reported, and left as it is", async (t) => {
  const { data: sound } = await crashedFolder(t, { default: tumble() });
  const whole = readFileSync(database(sound));
  const write = (bytes) => (data) => writeFileSync(database(data), bytes);
  const alter = (query) => (data) => sql(data, query);
  const ofDefault = (sequence) => `WHERE world = 'default' AND sequence = ${sequence}`;
  for (const [damage, reason] of [
    [write(""), /damaged: its file is empty/],
    [write("not a database, ".repeat(99)), /damaged: file is not a database/],
    [write(whole.subarray(0, whole.length - 4096)), /damaged/],
    [write(Buffer.from(whole).fill(0xff, 8192, 8300)), /damaged/],
    [
      alter(`UPDATE entries SET bytes = x'00' ${ofDefault(3)}`),
      /"default".*3 has a wrong checksum/,
    ],
    [alter(`DELETE FROM entries ${ofDefault(3)}`), /"default".*missing before entry 4/],
    [alter(`DELETE FROM entries ${ofDefault(1)}`), /"default".*missing before entry 2/],
    [alter("PRAGMA user_version = 2"), /has the format 2, but this version reads only up to 1/],
    [alter("PRAGMA application_id = 7"), /another program's/],
  ]) {
    const data = folderWith(whole);
    damage(data);
    const before = readFileSync(database(data));
    const { status, stderr } = tryToServe(data);
    assert.match(stderr, reason);
    assert.equal(status, 1);
    assert.ok(before.equals(readFileSync(database(data))), `${reason}`);
    assert.ok(!statSync(`${database(data)}-wal`, { throwIfNoEntry: false })?.size);
  }
  rmSync(database(sound));
  writeFileSync(`${database(sound)}-wal`, "a log");
  assert.match(tryToServe(sound).stderr, /has worlds.db-wal, but no worlds.db/);
});

for (const [name, other] of [
  ["lab", "default"],
  ["default", "lab"],
]) {
  test(`a damaged world "${name}" is set aside until it is deleted, and the rest are served`, async (t) => {
    const { data, states } = await crashedFolder(t, { default: tumble(), lab: tumble(2) });
    sql(data, `UPDATE entries SET bytes = x'00' WHERE world = '${name}' AND sequence = 3`);
    const rows = rowsOf(data, name);
    const first = await serveBriefly(t, floating(1), "--data", data);
    const client = await first.connect({ query: { world: other } });
    assert.deepEqual(await client.state(), states[other]);
    const damage = `world "${name}": the store is damaged: entry 3 has a wrong checksum`;
    assert.ok(first.stderr.includes(`a world is set aside as it is: ${damage}`), first.stderr);
    assert.deepEqual(await worldNames(client), ["default", "lab"]);
    assert.deepEqual(
      (await listOf(client)).filter((each) => each.damage),
      [{ name, damage }],
    );
    assert.equal(await metric(first, "damaged_worlds"), 1);
    assert.equal(await metric(first, "worlds"), 1);
    assert.equal(await readiness(first), 200);
    const visitor = first.open({ query: { world: name }, protocols: ["rotorwire"] });
    assert.deepEqual(await visitor.closed, {
      code: 4404,
      reason: "the world is damaged and set aside; listWorlds says why",
    });
    for (const command of [{ createWorld: { name } }, { fork: { name } }])
      await assertRefused(client, command, "INVALID", /damaged and set aside; delete it/);
    await step(client, 1);
    const copy = scratchFile("copy");
    assert.equal(rotorwire("backup", data, copy).status, 0);
    await first.stop();
    assert.deepEqual([rowsOf(data, name), rowsOf(copy, name)], [rows, rows]);

    const second = await serveBriefly(t, floating(1), "--data", data);
    const admin = await second.connect({ query: { world: other } });
    await admin.command({ deleteWorld: { name } });
    assert.equal(rowsOf(data, name), "");
    assert.equal(await metric(second, "damaged_worlds"), 0);
    await admin.command({ createWorld: { name, scene: floating(7) } });
    await crash(second);
    assert.equal((await stateOf(await serve(t, {}, "--data", data), name)).bodies.length, 7);
  });
}

test("a lost page of the file costs only the world that was on it", async (t) => {
  const worlds = { default: tumble(), large: floating(200), small: tumble(2) };
  const { data: sound, states } = await crashedFolder(t, worlds);
  const pageOf = (condition) => Number(sql(sound, `SELECT pageno FROM dbstat WHERE ${condition}`));
  for (const [page, lost] of [
    [pageOf("pagetype = 'overflow' AND path LIKE '%+000002'"), ["large"]],
    [pageOf("name LIKE 'sqlite_autoindex%'"), []],
  ]) {
    const bytes = readFileSync(database(sound)).fill(0, 4096 * (page - 1), 4096 * page);
    const data = folderWith(bytes);
    const daemon = await serve(t, {}, "--data", data);
    const listed = await listOf(await daemon.connect());
    assert.equal(listed.length, 3);
    for (const { name, damage } of listed) {
      assert.equal(damage !== undefined, lost.includes(name), name);
      if (!damage) assert.deepEqual(await stateOf(daemon, name), states[name]);
    }
    assert.match(daemon.stderr, /the store is damaged.*is kept as worlds.db.damaged/);
    assert.ok(bytes.equals(readFileSync(`${database(data)}.damaged`)));
  }
});

for (const [what, remove] of Object.entries({
  "the folder": (data) => rmSync(data, { recursive: true }),
  "its log": (data) => rmSync(`${database(data)}-wal`),
})) {
  test(`nothing is acknowledged once ${what} has been removed`, async (t) => {
    const data = scratchFile("data");
    const daemon = await serve(t, floating(1), "--paused", "--data", data);
    const client = await daemon.connect();
    const durable = await step(client, 5);
    remove(data);
    await assertRefused(client, { spawn: ball() }, "UNAVAILABLE", /worlds.db.* has been removed/);
    assert.deepEqual(await client.state(), durable);
    assert.equal(await readiness(daemon), 503);
  });
}

test("a folder that was moved away takes changes again once it is back", async (t) => {
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, floating(1), "--paused", "--data", data);
  const client = await daemon.connect();
  renameSync(data, `${data}-away`);
  await assertRefused(client, { spawn: ball() }, "UNAVAILABLE", /removed, moved or replaced/);
  renameSync(`${data}-away`, data);
  await eventually(async () => (await readiness(daemon)) === 200);
  const last = await step(client, 5);
  await crash(daemon);
  assert.deepEqual(await stateOf(await serve(t, {}, "--data", data), "default"), last);
});

test("a store of the first format, with a journal from another version, still opens", async (t) => {
  const data = scratchFile("data");
  mkdirSync(data);
  copyFileSync(new URL("fixtures/worlds-v1.db", import.meta.url), database(data));
  const client = await (await serve(t, {}, "--data", data)).connect();
  assert.deepEqual(await worldNames(client), ["default", "lab"]);
  assert.equal((await sceneOf(client)).bodies[1].owner, "ann");
  const state = await step(client, 30);
  assert.equal(state.tick, "90");
  assertNear(bodyOf(state, 1).position, [2, 0], 0.001);
  assertNear(bodyOf(state, 2).position, [0, 5.5], 0.001);
});
