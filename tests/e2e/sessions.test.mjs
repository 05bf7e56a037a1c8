// A command that is sent again in a session applies once: the protocol, message by message.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { test } from "node:test";
import { fromBinary } from "@bufbuild/protobuf";
import { CheckpointSchema, SavedWorldSchema } from "#proto/storage_pb.js";
import { createToken, scratchFile } from "../support/daemon.mjs";
import { ball, crash, eventually, floating, run, serveBriefly, tumble } from "./support.mjs";

const push = { impulse: { body: 1, linear: [1] } };
const speedOf = async (client) => (await client.state()).bodies[0].velocity[0];

/** A data folder with a paused world, and a way to serve it again and again. */
function folder(t, scene = floating(1), ...args) {
  const data = scratchFile("data");
  return { data, serve: () => serveBriefly(t, scene, "--paused", "--data", data, ...args) };
}

async function join(daemon, session, { query, ...options } = {}) {
  const client = await daemon.connect({ query: { session, quiet: "true", ...query }, ...options });
  [client.ticket] = client.received("ticket");
  return client;
}

/** The next connection of a session, which says that it will send again what `earlier` did. */
async function rejoin(daemon, session, earlier, lastSeq, options) {
  const client = await join(daemon, session, options);
  await client.command({ resend: { ticket: earlier.ticket, lastSeq } });
  return client;
}

/** Seqs from 100 on, apart from those that the client's own methods use. */
function send(client, seq, command) {
  client.send({ seq, ...command });
  return client.next("reply", (reply) => reply.seq === seq);
}

const sendAll = (client, commands, first = 100) =>
  Promise.all(commands.map((command, index) => send(client, first + index, command)));

function assertInDoubt({ error }, reason) {
  assert.equal(error?.code, "IN_DOUBT");
  assert.match(error.message, reason);
}

const ENDINGS = {
  "a broken connection": async (daemon) => daemon,
  "a crash": (daemon, serve) => crash(daemon).then(serve),
  "a stop": (daemon, serve) => daemon.stop().then(serve),
  "two crashes": async (daemon, serve) => {
    await crash(daemon);
    const between = await serve();
    await (await between.connect()).command({ pause: { paused: true } });
    return crash(between).then(serve);
  },
};

for (const [index, [ending, end]] of Object.entries(ENDINGS).entries()) {
  test(`after ${ending}, each change gets its first reply and is not applied again`, async (t) => {
    const { serve } = folder(t);
    const daemon = await serve();
    const first = await join(daemon, "a", { json: index % 2 === 0 });
    const { checkpoint } = await first.command({ save: {} });
    const commands = [
      { step: { ticks: 3 } },
      { restore: { checkpoint } },
      { spawn: ball() },
      { reset: {} },
      { remove: { body: 2 } }, // is refused, and would not be after the next
      { spawn: ball({ position: [0, 9] }) },
      { schedule: { delay: 2, commands: [push] } },
      { step: { ticks: 5 } },
      { batch: { commands: [push, { spawn: ball({ position: [0, -9] }) }] } },
      push,
    ];
    const replies = await sendAll(first, commands);
    const before = await first.state();
    assert.equal(replies[4].error.code, "NOT_FOUND");

    const next = await end(daemon, serve);
    const second = await rejoin(next, "a", first, 110, { json: index % 2 === 0 });
    assert.equal(second.ticket.history, first.ticket.history);
    assert.deepEqual(await sendAll(second, commands), replies);
    assert.deepEqual(await second.state(), before);
    await send(second, 110, push); // which had not arrived
    assert.equal(await speedOf(second), 4);
  });
}

test("only a session in a stored world gets a ticket, and without one a seq is only echoed", async (t) => {
  const stored = await folder(t).serve();
  const passing = await serveBriefly(t, floating(1), "--paused");
  for (const client of [await join(stored, ""), await join(passing, "a")]) {
    assert.deepEqual(Object.keys(client.messages[0]), ["welcome"]);
    await send(client, 100, push);
    await send(client, 100, push);
    assert.equal(await speedOf(client), 2);
    const { error } = await client.request({ resend: { ticket: {}, lastSeq: 100 } });
    assert.match(error.message, /given no ticket/);
  }
});

test("a step that was broken off goes on with its remaining ticks", async (t) => {
  const scene = { ...tumble(2), allowSleep: false };
  const { serve } = folder(t, scene);
  const long = { step: { ticks: 100_000 } };
  let daemon = await serve();
  const first = await join(daemon, "a");
  let client = first;
  for (const ending of ["a broken connection", "a crash", "a stop"]) {
    const watcher = await join(daemon, "");
    const { tick = 0 } = await watcher.state();
    client.send({ seq: 100, ...long });
    client.send({ seq: 101, spawn: ball({ position: [0, 50] }) });
    const next = Math.min(Number(tick) + 1, long.step.ticks);
    await eventually(async () => Number((await watcher.state()).tick) >= next);
    await watcher.command({ pause: { paused: true } }); // which makes the ticks so far durable
    if (ending === "a broken connection") client.close();
    daemon = await ENDINGS[ending](daemon, serve);
    client = await rejoin(daemon, "a", first, 101);
  }
  const [stepped, spawned] = await sendAll(client, [long, { spawn: ball({ position: [0, 50] }) }]);
  assert.deepEqual([stepped.tick, spawned.tick], ["100000", "100000"]);
  assert.equal(stepped.state.hash, run(scene, 100_000).hash);
  assert.equal((await client.state()).bodies.length, scene.bodies.length + 1);
});

test("two connections of a session that send the same at once have it applied once", async (t) => {
  const daemon = await folder(t).serve();
  const commands = [push, { step: { ticks: 20_000 } }, push, { fork: { name: "twig" } }, push];
  const clients = [await join(daemon, "a"), await join(daemon, "a")];
  const [one, other] = await Promise.all(clients.map((client) => sendAll(client, commands)));
  assert.deepEqual(one, other);
  assert.equal(one[3].error, undefined);
  assert.equal((await clients[0].state()).tick, "20000");
  assert.equal(await speedOf(clients[0]), 3);
});

test("what acts outside the world is repeated, but after a crash is in doubt", async (t) => {
  const { serve } = folder(t);
  const daemon = await serve();
  const [first, hearer] = [await join(daemon, "a"), await join(daemon, "")];
  await hearer.command({ subscribe: { rate: 0, presence: true } });
  const commands = [
    { createWorld: { name: "lab", scene: floating(1), paused: true } },
    { lockstep: { worlds: ["lab"], ticks: 2, observe: { bodies: [1] } } },
    { say: { text: "hello" } },
  ];
  const replies = await sendAll(first, commands);
  assert.deepEqual(await sendAll(await rejoin(daemon, "a", first, 102), commands), replies);
  await hearer.state();
  assert.equal(hearer.received("said").length, 1);

  await crash(daemon);
  const third = await rejoin(await serve(), "a", first, 102);
  for (const reply of await sendAll(third, commands)) assertInDoubt(reply, /recovered/);
  assert.equal((await send(third, 103, commands[1])).tick, undefined);
  const { worlds } = await third.command({ listWorlds: {} });
  assert.equal(worlds.worlds.find(({ name }) => name === "lab").tick, "4");
});

test("a reply that has been given up, or a command out of order, is in doubt", async (t) => {
  const client = await join(await folder(t).serve(), "a");
  await sendAll(client, [push, push]);
  await send(client, 105, { ...push, answered: 100 });
  assertInDoubt(await send(client, 100, push), /^impulse: may or may not .* not kept/);
  assert.equal((await send(client, 101, push)).error, undefined);
  assertInDoubt(await send(client, 103, push), /later commands/);
  assert.equal(await speedOf(client), 3);
});

test("the sessions in a folder of the first format still hold", async (t) => {
  const { data, serve } = folder(t);
  mkdirSync(data);
  copyFileSync(new URL("fixtures/sessions-v1.db", import.meta.url), `${data}/worlds.db`);
  const client = await join(await serve(), "a");
  // The first is noted in the checkpoint, and the second in a record.
  const replies = await sendAll(client, [{ spawn: ball() }, push]);
  assert.deepEqual(replies, [{ seq: 100, id: 2 }, { seq: 101 }]);
  assert.equal((await client.state()).bodies.length, 2);
  assert.equal(await speedOf(client), 1);
});

test("seqs go round", async (t) => {
  const client = await join(await folder(t).serve(), "a");
  for (const seq of [2 ** 32 - 2, 2 ** 32 - 1, 100, 2 ** 32 - 1, 2 ** 32 - 2, 100])
    assert.equal((await send(client, seq, push)).error, undefined);
  assert.equal(await speedOf(client), 3);
});

test("a world forgets the longest unused sessions, and says so", async (t) => {
  const { serve } = folder(t);
  const daemon = await serve();
  const first = await join(daemon, "a");
  await send(first, 100, push);
  const lockstep = { worlds: ["default"], observe: { bodies: Array(15_000).fill(1) } };
  for (let count = 0; count < 12; count++) {
    const other = await join(daemon, `other-${count}`);
    other.socket.removeAllListeners("message");
    other.send({ seq: 1, lockstep });
    await new Promise((resolve) => other.socket.once("message", resolve));
  }
  const late = await join(daemon, "late");
  await daemon.stop();
  const next = await serve();
  const second = await rejoin(next, "a", first, 100);
  assertInDoubt(await send(second, 100, push), /forgotten this session/);
  assert.equal((await send(await rejoin(next, "late", late, 100), 100, push)).error, undefined);
  assert.equal(await speedOf(second), 2);
});

test("a session belongs to one identity and one history", async (t) => {
  const { data, serve } = folder(t);
  const [ann, bob, admin] = ["player", "player", "admin"].map((role) => ({
    token: createToken(data, role),
  }));
  const daemon = await serve();
  const first = await join(daemon, "a", ann);
  const { id } = await send(first, 100, { spawn: ball() });
  assert.equal((await send(await join(daemon, "a", bob), 100, { spawn: ball() })).id, id + 1);
  assertInDoubt(await send(await rejoin(daemon, "a", first, 101, bob), 101, push), /other rights/);

  const keeper = await join(daemon, "", admin);
  await keeper.command({ fork: { name: "lab" } });
  const inLab = { ...ann, query: { world: "lab" } };
  assertInDoubt(
    await send(await rejoin(daemon, "a", first, 100, inLab), 100, push),
    /another world/,
  );
  const visitor = await join(daemon, "b", inLab);
  await keeper.command({ deleteWorld: { name: "lab" } });
  await keeper.command({ fork: { name: "lab" } });
  assertInDoubt(await send(await rejoin(daemon, "b", visitor, 100, inLab), 100, push), /another/);

  const { checkpoint } = await keeper.command({ save: {} });
  const { world } = fromBinary(CheckpointSchema, Buffer.from(checkpoint, "base64"));
  assert.equal(fromBinary(SavedWorldSchema, world).sessions, undefined);
});

test("a change that could not be stored is forgotten with its note", async (t) => {
  const daemon = await folder(t).serve();
  const limitFiles = (size) =>
    execFileSync("prlimit", [`--pid=${daemon.process.pid}`, `--fsize=${size}:`]);
  const client = await join(daemon, "a");
  const stored = await send(client, 100, push);
  limitFiles(0);
  assert.equal((await send(client, 101, push)).error.code, "UNAVAILABLE");
  assert.deepEqual(await send(client, 100, push), stored);
  limitFiles("unlimited");
  await eventually(async () => !(await send(client, 101, push)).error);
  assert.equal(await speedOf(client), 2);
});
