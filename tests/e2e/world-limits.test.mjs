// What a world may hold, what a player may cost it, and when it resets itself.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { scratchFile, serve } from "../support/daemon.mjs";
import {
  assertRefused,
  ball,
  crash,
  eventually,
  floating,
  metric,
  serveBriefly,
  step,
} from "./support.mjs";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const rope = (count) => ({ rope: { from: [0, 9], to: [1, 9], count } });
const pin = { kind: "POINT", body: 1 };
const polygon = (count) => ({
  hull: { points: times(count, (i) => ({ v: [Math.cos(i), Math.sin(i)] })) },
});
const batch = (...commands) => ({ batch: { commands } });

async function connect(t, scene, ...args) {
  return (await serve(t, scene, ...args)).connect({ query: { quiet: "true" } });
}

for (const [flag, things, add, take] of [
  ["--max-bodies=3", "4 bodies", { spawn: ball() }, { remove: { body: 2 } }],
  ["--max-bodies=3", "4 bodies", { spawnSoft: rope(2) }, { remove: { body: 2 } }],
  ["--max-joints=2", "3 joints", { addJoint: pin }, { removeJoint: 1 }],
  ["--max-soft-nodes=5", "6 soft nodes", { spawnSoft: rope(2) }, { remove: { body: 2 } }],
]) {
  test(`${flag} holds for ${Object.keys(add)}, alone, in a batch and in a schedule`, async (t) => {
    const client = await connect(t, floating(1), "--paused", flag);
    const reason = new RegExp(`would have ${things}, but the limit is ${flag.at(-1)}`);
    await client.command(add);
    const { hash } = await client.state();
    await assertRefused(client, batch(add, add), "LIMIT", reason);
    assert.equal((await client.state()).hash, hash);
    await client.command(add);
    await assertRefused(client, add, "LIMIT", reason);
    const outcome = client.next("outcome");
    await client.command({ schedule: { delay: 0, commands: [add] } });
    assert.match((await outcome).error.message, reason);
    await client.command(batch(take, add));
  });
}

test("scenes and checkpoints from clients keep to the limits, and the operator's need not", async (t) => {
  const flags = ["--max-bodies=3", "--max-soft-nodes=8"];
  const client = await connect(t, floating(4), "--paused", ...flags);
  const { checkpoint } = await client.command({ save: {} });
  await client.command({ reset: {} });
  const cloth = (counts) => ({ softBodies: [{ cloth: { halfExtents: [1], counts } }] });
  await client.command({ createWorld: { name: "a", scene: floating(3) } });
  await client.command({ createWorld: { name: "b", scene: cloth([2, 4]) } });
  for (const command of [
    { createWorld: { name: "c", scene: floating(4) } },
    { createWorld: { name: "c", scene: cloth([3, 3]) } },
    { reset: { scene: floating(4) } },
    { restore: { checkpoint } },
  ])
    await assertRefused(client, command, "LIMIT", /would have (4 bodies|9 soft nodes)/);
});

test("hull points, schedules and worlds are taken up to their limits", async (t) => {
  const flags = ["--max-hull-points=8", "--max-schedules=2", "--max-worlds=2"];
  const client = await connect(t, floating(1, 2), "--paused", ...flags);
  for (const withHull of [
    (count) => ({ spawn: polygon(count) }),
    (count) => ({ changeBody: { id: 1, ...polygon(count) } }),
    (count) => ({ spawn: { compound: { parts: [polygon(4), polygon(count - 4)] } } }),
    (count) => ({ overlap: { shape: polygon(count) } }),
    (count) => ({ shapeCast: { shape: polygon(count), direction: [1] } }),
  ]) {
    await client.command(withHull(8));
    await assertRefused(client, withHull(9), "LIMIT", /has 9 hull points, but the limit is 8/);
  }
  const later = { schedule: { delay: 9 } };
  await Promise.all([client.command(later), client.command(later)]);
  await assertRefused(client, later, "LIMIT", /at most 2 schedules/);
  await client.command({ createWorld: { name: "second" } });
  for (const command of [{ createWorld: { name: "third" } }, { fork: { name: "third" } }])
    await assertRefused(client, command, "LIMIT", /limit of 2 worlds/);
});

test("contacts stop at their limit, and a journal replays under the limits that it had", async (t) => {
  // 20 balls on one spot make 190 pairs, and a fifth of the limit is kept for static bodies.
  const heap = { gravity: [0], bodies: times(20, () => ball()) };
  const contactsAfterTick = async (client) => {
    await step(client, 1);
    return (await client.command({ inspect: {} })).inspection.contacts;
  };
  assert.equal(
    await contactsAfterTick(await connect(t, heap, "--paused", "--max-contacts=240")),
    190,
  );
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, heap, "--paused", "--max-contacts=189", "--data", data);
  const client = await daemon.connect();
  const contacts = await contactsAfterTick(client);
  assert.ok(contacts > 100 && contacts <= 189, `${contacts}`);
  await client.command({ spawn: ball() });
  const state = await step(client, 5);
  await crash(daemon);
  assert.deepEqual(await (await connect(t, {}, "--max-bodies=1", "--data", data)).state(), state);
});

test("past the memory limit nothing is added, and all else goes on", async (t) => {
  const probe = await serve(t, floating(1), "--paused");
  const status = readFileSync(`/proc/${probe.process.pid}/status`, "utf8");
  const usual = Math.ceil(Number(/VmRSS:\s*(\d+)/.exec(status)[1]) / 1024);
  const client = await connect(t, floating(1), "--paused", `--max-memory=${usual + 32}`);
  const scene = { softBodies: [{ cloth: { halfExtents: [9], counts: [50] } }] };
  let made = 0;
  const grow = () => client.request({ createWorld: { name: `w${made++}`, scene, paused: true } });
  const { message } = await eventually(async () => (await grow()).error);
  assert.ok(made > 1);
  assert.match(message, new RegExp(`adds nothing past ${usual + 32} MiB`));
  const tight = await connect(t, floating(1), "--paused", "--max-memory=1");
  for (const command of [{ spawn: ball() }, batch({ addJoint: pin }), { fork: { name: "f" } }])
    await assertRefused(tight, command, "LIMIT", /adds nothing past/);
  await tight.command({ impulse: { body: 1, linear: [1] } });
  await tight.command({ remove: { body: 1 } });
});

test("a player's soft bodies are bounded by the work of a tick", async (t) => {
  const player = await connect(t, {}, "--paused", "--anonymous=player");
  // 2,000 nodes and 1,999 links, of the 4,000,000 that a tick may take.
  const reason = /1.0 times as much work as a player may ask for/;
  await assertRefused(player, { spawnSoft: { ...rope(2000), substeps: 1004 } }, "LIMIT", reason);
  await player.command({ spawnSoft: { ...rope(2000), substeps: 1000 } });
  await assertRefused(player, { changeSoft: { id: 1, substeps: 1004 } }, "LIMIT", reason);
  await assertRefused(player, { spawnSoft: rope(500) }, "LIMIT", reason);
});

test("a player's compound has up to 32 parts", async (t) => {
  const player = await connect(t, {}, "--paused", "--anonymous=player");
  const compound = (count) => ({ spawn: { compound: { parts: times(count, () => ball()) } } });
  await player.command(compound(32));
  await assertRefused(player, compound(33), "LIMIT", /compound.parts/);
});

test("a player who floods the world with queries waits, and another does not wait behind it", async (t) => {
  const daemon = await serve(
    t,
    floating(3000),
    "--paused",
    "--anonymous=player",
    "--metrics-role=viewer",
  );
  const flooder = await daemon.connect({ json: true, query: { quiet: "true" } });
  const other = await daemon.connect({ query: { quiet: "true" } });
  let answered = 0;
  flooder.socket.removeAllListeners("message").on("message", () => answered++);
  for (let i = 0; i < 200; i++) flooder.send({ getState: {} });
  await eventually(() => answered > 0);
  await other.command({ setName: "Ann" });
  assert.ok((await metric(daemon, "commands_total")) < 200);
  flooder.close();
});

test("a player's batch is refused whole once it has used up its time", async (t) => {
  const player = await connect(t, { dimension: 4 }, "--paused", "--anonymous=player");
  const spawns = times(3000, (i) => ({
    spawn: { polytope: { name: "120-cell", edge: 1 + i / 9 } },
  }));
  await assertRefused(player, batch(...spawns), "LIMIT", /has used up its 100 ms/);
  assert.equal((await player.state()).bodies, undefined);
});

test("a running world resets itself on a schedule, and a paused one does not", async (t) => {
  const daemon = await serve(t, floating(1), "--reset-every=1");
  const client = await daemon.connect();
  await client.command({ createWorld: { name: "paused", paused: true } });
  const keeper = await daemon.connect({ query: { world: "paused" } });
  await keeper.command({ spawn: ball() });
  await client.command({ spawn: ball() });
  const { tick, scene } = await client.next("welcome");
  assert.deepEqual([tick ?? "0", scene.bodies.length], ["0", 1]);
  assert.equal((await keeper.state()).bodies.length, 1);
});

test("a world that was changed and then left alone resets itself once, and durably", async (t) => {
  const data = scratchFile("data");
  const daemon = await serveBriefly(t, floating(1), "--reset-when-idle=1", "--data", data);
  const client = await daemon.connect();
  const welcomed = client.next("welcome");
  await client.command({ spawn: ball() });
  assert.equal((await welcomed).scene.bodies.length, 1);
  await client.next("snapshot", ({ tick }) => Number(tick) > 70);
  assert.equal(client.received("welcome").length, 2);
  await client.command({ pause: { paused: true } });
  await crash(daemon);
  assert.equal((await (await connect(t, {}, "--data", data)).state()).bodies.length, 1);
});
