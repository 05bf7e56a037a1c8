// `serve --record` and `replay`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { fromBinary } from "@bufbuild/protobuf";
import { RecordSchema } from "#proto/storage_pb.js";
import {
  rotorwire,
  scenePath,
  scratchFile,
  serve,
  startDaemon,
  startProgram,
} from "../support/daemon.mjs";
import { pile } from "./pile.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  crash,
  floating,
  run,
  step,
  tumble,
} from "./support.mjs";

const FIRST_LINE = "rotorwire recording 2\n";
const FRAME = 16;

function replay(path, ...args) {
  const result = rotorwire("replay", path, ...args);
  assert.deepEqual([result.status, result.stderr], [0, ""]);
  return JSON.parse(result.stdout);
}

/** Records what `play` does to a daemon, and gives the file and the last state. */
async function record(scene, args, play) {
  const path = scratchFile("run.rec");
  const daemon = await startDaemon(scene, `--record=${path}`, ...args);
  const client = await daemon.connect({ json: true });
  await play(client, daemon);
  await client.command({ pause: { paused: true } });
  const last = await client.state();
  await daemon.stop();
  return { path, last };
}

/** A kick at tick 70 of 150. */
const recordKick = (strength = 3) =>
  record(tumble(2), ["--paused"], async (client) => {
    await step(client, 70);
    await client.command({ impulse: { body: 3, linear: [strength, 5] } });
    await step(client, 80);
  });

/** The records of a file, each with its frame, but for the motion. */
function split(path) {
  const bytes = readFileSync(path);
  const records = [];
  for (let at = FIRST_LINE.length; at < bytes.length; at += records.at(-1).length) {
    records.push(bytes.subarray(at, at + FRAME + bytes.readUInt32LE(at)));
  }
  const kindOf = (record) => fromBinary(RecordSchema, record.subarray(FRAME)).entry.case;
  return records.filter((record) => kindOf(record) !== "motion");
}

const join = (...records) =>
  scratchFile("joined.rec", Buffer.concat([Buffer.from(FIRST_LINE), ...records]));

test("a live run with several clients replays to the same hash", async () => {
  const { path, last } = await record(pile(), [], async (host, daemon) => {
    const play = async (body) => {
      const client = await daemon.connect({ json: body % 2 === 0 });
      const hold = { addJoint: { kind: "DRAG", body, target: [0, 8] } };
      await client.command({ schedule: { delay: 9, commands: [hold] } });
      const { id } = await client.command({ schedule: { delay: 900, commands: [hold] } });
      for (let round = 0; round < 2 * body; round++) {
        await client.next("snapshot");
        await client.command({ impulse: { body, linear: [0.3, 1, round / 10] } });
        await client.request({ remove: { body: 999 } });
      }
      await client.command({
        batch: { commands: [hold, { spawn: ball({ position: [body, 20] }) }] },
      });
      await client.command({ cancel: id });
      await client.command({ schedule: { delay: 2, commands: [hold] } });
      client.close();
    };
    await Promise.all([2, 3, 4, 5].map(play));
    await host.command({ pause: { paused: true } });
    await step(host, 1000);
  });
  assert.equal(last.joints.length, 3, "the drag joints went with their clients");
  assert.deepEqual(replay(path), last);
  assert.deepEqual(replay(path, "--threads=2"), last);
});

test("resets, restores and lockstep are recorded too", async () => {
  const { path, last } = await record(tumble(2), ["--paused"], async (client) => {
    await client.command({ schedule: { tick: 45, commands: [{ remove: { body: 5 } }] } });
    await step(client, 30);
    const { checkpoint } = await client.command({ save: {} });
    await client.command({ reset: { scene: tumble(3) } });
    const lockstep = (orders) => client.command({ lockstep: { worlds: ["default"], ...orders } });
    await lockstep({ resets: { worlds: [0], bodies: [2], masses: [9] } });
    await lockstep({ ticks: 70, actions: { bodies: [2], forces: [90, 0, 0] } });
    await client.command({ restore: { checkpoint } });
    await lockstep({ ticks: 40, actions: { bodies: [3], torques: [4] } });
  });
  const trace = scratchFile("trace.csv");
  assert.equal(last.bodies.length, 4);
  assert.deepEqual(replay(path, "--trace", trace), last);
  assert.equal(readFileSync(trace, "utf8").match(/^tick,/gm).length, 3);
});

test("the trace of a replay is that of the same run", async () => {
  const { path } = await record(tumble(), ["--paused"], (client) => step(client, 75));
  const [replayed, direct] = [scratchFile("replayed.csv"), scratchFile("direct.csv")];
  replay(path, "--trace", replayed);
  run(tumble(), 75, "--trace", direct);
  assert.equal(readFileSync(replayed, "utf8"), readFileSync(direct, "utf8"));
  assert.match(rotorwire("replay", path, "--trace", path).stderr, /overwrite the recording/);
});

test("a served replay can be watched, paused, rewound and forked, but not changed", async (t) => {
  const { path, last } = await recordKick();
  const daemon = await startProgram(["replay", path, "--listen=127.0.0.1:0", "--paused"]);
  t.after(() => daemon.stop());
  const viewer = await daemon.connect({ json: true });
  for (const command of [
    { remove: { body: 2 } },
    { schedule: { delay: 1 } },
    { restore: {} },
    { reset: { scene: {} } },
    { lockstep: { worlds: ["default"] } },
  ]) {
    await assertRefused(viewer, command, "FORBIDDEN", /is a replay/);
  }
  assert.deepEqual(await step(viewer, 500), last);

  await viewer.command({ reset: {} });
  await step(viewer, 140);
  await viewer.command({ fork: { name: "branch" } });
  const ended = viewer.next("changes", (changes) => changes.paused);
  await viewer.command({ pause: { paused: false } });
  assert.equal((await ended).tick, "150");
  assert.deepEqual(
    await step(await daemon.connect({ json: true, query: { world: "branch" } }), 10),
    last,
  );
  assert.equal(daemon.stderr, "");
});

test("a torn recording replays up to the tear, and says so", async () => {
  const [start, , , kick, hash] = split((await recordKick()).path);
  for (const tail of [
    Buffer.alloc(0),
    hash.subarray(0, 5),
    hash.subarray(0, -1),
    Buffer.alloc(99),
  ]) {
    const result = rotorwire("replay", join(start, kick, tail));
    assert.equal(result.status, 0);
    assert.match(result.stderr, /the recording is torn, and was replayed up to tick 70\n$/);
    assert.equal(JSON.parse(result.stdout).tick, "70");
  }
});

test("a killed daemon leaves every command that it answered", async () => {
  const path = scratchFile("killed.rec");
  const daemon = await startDaemon(tumble(), "--paused", `--record=${path}`);
  const client = await daemon.connect({ json: true });
  await step(client, 65);
  await client.command({ remove: { body: 2 } });
  const last = await client.state();
  daemon.process.kill("SIGKILL");
  await daemon.exited;
  assert.deepEqual(JSON.parse(rotorwire("replay", path).stdout), last);
});

for (const [name, command] of Object.entries({
  step: { step: { ticks: 7 } },
  lockstep: { lockstep: { worlds: ["default"], ticks: 7 } },
})) {
  test(`a killed daemon leaves the ticks of a ${name} in which nothing moved`, async () => {
    for (const args of [[], ["--data", scratchFile("data")]]) {
      const path = scratchFile("killed.rec");
      const daemon = await startDaemon(floating(1), "--paused", `--record=${path}`, ...args);
      const client = await daemon.connect({ json: true, query: { session: "script" } });
      await client.command(command);
      const last = await client.state();
      await crash(daemon);
      assert.equal(last.tick, "7");
      assert.deepEqual(JSON.parse(rotorwire("replay", path).stdout), last);
    }
  });
}

test("a damaged recording is refused before anything is played", async () => {
  const { path } = await recordKick();
  const whole = readFileSync(path);
  const [start, hash, , kick] = split(path);
  const flipped = (at) =>
    scratchFile(
      "flipped.rec",
      whole.map((byte, i) => byte ^ (i === at)),
    );
  for (const [file, message] of [
    [scratchFile("absent.rec"), /cannot read the file/],
    [scratchFile("empty.rec", ""), /is not a recording/],
    [scenePath(tumble()), /is not a recording/],
    [scratchFile("later.rec", "rotorwire recording 3\n"), /a later format/],
    [join(start.subarray(0, 200)), /cut short inside its first checkpoint/],
    [join(kick), /does not start with a checkpoint/],
    [join(start, kick, hash), /goes back in time/],
    ...[24, 30, 300, 22 + start.length + 2, whole.length - 1].map((at) => [flipped(at), /damaged/]),
  ]) {
    const result = rotorwire("replay", file);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, message);
  }
});

test("a replay says between which ticks it diverges", async () => {
  const [weak, strong] = [await recordKick(3), await recordKick(4)];
  const records = split(weak.path);
  records[3] = split(strong.path)[3];
  const result = rotorwire("replay", join(...records));
  assert.equal(result.status, 1);
  assert.match(result.stderr, /^\S+: the replay diverges between ticks 70 and 120: the hash .*\n$/);
  assert.deepEqual(JSON.parse(result.stdout), strong.last);
});

test("a recording of format 1 from another version opens", () => {
  const path = fileURLToPath(new URL("fixtures/recording-v1.bin", import.meta.url));
  const result = rotorwire("replay", path);
  assert.match(result.stderr, /diverges between ticks 30 and 60.*recorded by version 0 of/);
  assert.equal(result.status, 1);
  const state = JSON.parse(result.stdout);
  assert.equal(state.tick, "90");
  assertNear(bodyOf(state, 3).position, [7, 3], 0.01);
});

test("recording overwrites only a recording that is not in use, and only once it starts", async (t) => {
  const { path } = await recordKick();
  const kept = readFileSync(path);
  const live = scratchFile("live.rec", kept);
  const { port } = await serve(t, {}, `--record=${live}`);
  const scene = scenePath(tumble());
  for (const [file, listen, message] of [
    [scene, 0, /something else than a recording/],
    [live, 0, /another daemon is recording/],
    [`${path}/below`, 0, /cannot write the recording/],
    [path, port, /in use/],
  ]) {
    const result = rotorwire("serve", scene, `--listen=127.0.0.1:${listen}`, `--record=${file}`);
    assert.equal(result.status, 1);
    assert.match(result.stderr, message);
  }
  assert.deepEqual(readFileSync(path), kept);
  assert.notDeepEqual(split(live)[0], split(path)[0]);
});
