// Kills a daemon under load at random moments, again and again on one data folder.
// CRASH_ROUNDS and CRASH_SEED choose how often, and which commands and moments.
//
// The kill may come after a command is durable and before it is answered, so a recovered world may
// be further on than any reply has told. A twin without a store therefore repeats what the live world
// did. It must have every hash that the live world showed, and then gives the ones that it did not.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fromBinary, toJson } from "@bufbuild/protobuf";
import { RecordSchema } from "#proto/storage_pb.js";
import { scratchFile, serve } from "../support/daemon.mjs";
import { ball, crash, serveBriefly, tumble, worldNames } from "./support.mjs";

const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 4);
const SEED = Number(process.env.CRASH_SEED ?? 1);
const STEPPED = { flat: 2, deep: 4 };
const scene = { ...tumble(), tickRate: 240, allowSleep: false };

let seed = SEED;
function random() {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return seed / 2 ** 32;
}
const pick = (choices) => choices[Math.floor(random() * choices.length)];
const kick = () => ({ impulse: { body: pick([2, 3, 4, 5]), linear: [random() - 0.5, random()] } });
const join = (daemon, world) => daemon.connect({ json: true, query: { world, quiet: "true" } });

/** The reply, or nothing if the daemon died first. */
async function ask(client, command) {
  const reply = await Promise.race([client.request(command), client.closed]);
  assert.equal(reply.error, undefined);
  return reply.seq ? reply : undefined;
}

/** Changes the running world "default", and notes the names of what was acknowledged. */
async function play(client, prefix, acknowledged) {
  for (let count = 0; ; count++) {
    const name = `${prefix}-${count}`;
    const spawn = ball({ name, position: [20 * random(), 1 + 9 * random(), 20 * random()] });
    const later = { schedule: { delay: Math.floor(40 * random()), commands: [kick()] } };
    const commands = [
      kick(),
      later,
      pick([{ spawn }, { batch: { commands: [kick(), { spawn }] } }]),
    ];
    const replies = await Promise.all(commands.map((command) => ask(client, command)));
    acknowledged.commands += replies.filter(Boolean).length;
    if (!replies[2]) return;
    acknowledged.names.push(name);
    await sleep(10 * random());
  }
}

/** Drives a paused world, and notes each command with the hash after it, once that is known. */
async function drive(client, world, sent) {
  for (;;) {
    const lockstep = { worlds: [world], ticks: 1 };
    const commands = [kick(), { step: { ticks: 1 } }, kick(), { lockstep }];
    if (random() < 0.02) commands.push({ reset: {} });
    const answered = commands.map(async (command) => {
      const entry = { command };
      sent.push(entry);
      const [reply, look] = await Promise.all([
        ask(client, command),
        ask(client, { getState: {} }),
      ]);
      Object.assign(entry, { acknowledged: Boolean(reply), hash: look?.state.hash });
      return look;
    });
    if (!(await Promise.all(answered)).at(-1)) return;
  }
}

/** Makes and deletes worlds. `exists` has no entry for one whose last command went unanswered. */
async function churn(client, prefix, exists) {
  for (let count = 0; ; count++) {
    const name = `${prefix}-${count}`;
    const making = pick([{ createWorld: { name, scene } }, { fork: { name, paused: true } }]);
    if (!(await ask(client, making))) return;
    if (count % 8 === 0) {
      exists.set(name, true);
    } else {
      if (!(await ask(client, { deleteWorld: { name } }))) return;
      exists.set(name, false);
    }
  }
}

function* recordsOf(path) {
  const bytes = readFileSync(path);
  for (let at = "rotorwire recording 1\n".length; at + 16 <= bytes.length; ) {
    const end = at + 16 + bytes.readUInt32LE(at);
    if (end > bytes.length) return;
    yield toJson(RecordSchema, fromBinary(RecordSchema, bytes.subarray(at + 16, end)));
    at = end;
  }
}

/** Observes the twin's hash alone, since a whole State is slow to decode. */
async function advance(twin, ticks) {
  const lockstep = { worlds: ["default"], ticks, observe: { hashes: true } };
  return BigInt((await twin.command({ lockstep })).observation.hashes[0]);
}

/** Every hash that the live world "default" had at a tick, with how many commands came before. */
async function hashesAt(twin, recording, tick) {
  const all = [...recordsOf(recording)];
  const [first, ...records] = all.slice(all.findLastIndex((record) => record.checkpoint));
  await twin.command({ restore: { checkpoint: first.checkpoint } });
  const hashes = [];
  let [now, commands] = [0, 0];
  for (const record of records.filter((each) => Number(each.tick ?? 0) <= tick)) {
    const ticks = Number(record.tick ?? 0) - now;
    now += ticks;
    const hash = await advance(twin, ticks);
    // A recorded hash is from before the schedules of its tick, and a step's from after them.
    if (record.hash && !records.some((other) => other.due && other.tick === record.tick))
      assert.equal(hash, BigInt(record.hash), "the twin differs");
    if (!record.command) continue;
    if (now === tick) hashes.push({ hash, commands });
    const { seq: _, ...command } = record.command;
    if (!command.pause) await twin.command(command);
    commands++;
  }
  return [...hashes, { hash: await advance(twin, tick - now), commands }];
}

async function checkRunning(twin, state, { recording, acknowledged }) {
  const names = new Set(state.bodies.map(({ name }) => name));
  const lost = acknowledged.names.filter((name) => !names.has(name));
  assert.deepEqual(lost, []);
  const hashes = await hashesAt(twin, recording, Number(state.tick ?? 0));
  const same = hashes.findLast(({ hash }) => hash === BigInt(`0x${state.hash}`));
  assert.ok(same, `the live world never had the hash ${state.hash} at tick ${state.tick}`);
  assert.ok(same.commands >= acknowledged.commands, "an acknowledged command is lost");
}

async function checkStepped(twin, state, { checkpoint, sent }) {
  await twin.command({ restore: { checkpoint } });
  let possible = [(await twin.state()).hash];
  for (const { command, acknowledged, hash } of sent) {
    await twin.command(command.lockstep ? { step: { ticks: 1 } } : command);
    const own = (await twin.state()).hash;
    assert.equal(own, hash ?? own, "the twin differs");
    possible = acknowledged ? [own] : [...possible, own];
  }
  assert.ok(possible.includes(state.hash), `${state.hash} is none of ${possible}`);
}

/** Puts the daemon under load and kills it. Returns what the next one has to show. */
async function loadAndKill(daemon, recording, round) {
  const admin = await join(daemon, "default");
  const acknowledged = { names: [], commands: 1 };
  const promised = { recording, acknowledged, exists: new Map(), stepped: {} };
  const loads = [];
  for (const world of Object.keys(STEPPED)) {
    const client = await join(daemon, world);
    const { checkpoint } = await client.command({ save: {} });
    promised.stepped[world] = { checkpoint, sent: [] };
    loads.push(() => drive(client, world, promised.stepped[world].sent));
  }
  for (const player of ["a", "b", "c"]) {
    const client = await join(daemon, "default");
    loads.push(() => play(client, `${player}${round}`, acknowledged));
  }
  loads.push(() => churn(admin, `made${round}`, promised.exists));
  await admin.command({ pause: { paused: false } });
  const running = Promise.all(loads.map((load) => load()));
  // One round in eight lasts until the periodic checkpoints.
  await Promise.race([running, sleep(random() < 1 / 8 ? 950 + 200 * random() : 300 * random())]);
  await crash(daemon);
  await running;
  return promised;
}

async function check(daemon, twin, promised) {
  const admin = await join(daemon, "default");
  await checkRunning(twin, await admin.state(), promised);
  for (const [world, driven] of Object.entries(promised.stepped))
    await checkStepped(twin, await (await join(daemon, world)).state(), driven);
  const names = await worldNames(admin);
  for (const [name, exists] of promised.exists) assert.equal(names.includes(name), exists, name);
}

/** Keeps the rounds of one size. */
async function tidy(admin) {
  await admin.command({ reset: {} });
  for (const name of await worldNames(admin))
    if (name.startsWith("made")) await admin.command({ deleteWorld: { name } });
}

test(`${ROUNDS} rounds of kill -9 lose nothing that was acknowledged`, async (t) => {
  const data = scratchFile("data");
  const twin = await join(await serve(t, {}, "--paused"), "default");
  let promised;
  let count = 0;
  for (let round = 0; round <= ROUNDS; round++) {
    const recording = scratchFile("live.rec");
    const flags = [
      "--paused",
      `--data=${data}`,
      `--record=${recording}`,
      "--checkpoint-interval=1",
    ];
    const daemon = await serveBriefly(t, scene, ...flags);
    const admin = await join(daemon, "default");
    if (promised) await check(daemon, twin, promised);
    else
      for (const [name, dimension] of Object.entries(STEPPED))
        await admin.command({ createWorld: { name, scene: tumble(dimension), paused: true } });
    if (round === ROUNDS) break;
    await tidy(admin);
    promised = await loadAndKill(daemon, recording, round);
    const driven = Object.values(promised.stepped).flatMap(({ sent }) => sent);
    count += promised.acknowledged.commands + driven.filter((each) => each.acknowledged).length;
  }
  t.diagnostic(`seed ${SEED}: ${count} acknowledged commands`);
});
