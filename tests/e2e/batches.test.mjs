import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertRefused, ball, bodyOf, floating, sceneOf, step, tumble } from "./support.mjs";

async function join(t, scene) {
  return (await serve(t, scene, "--paused")).connect({ json: true });
}

const push = (body, x = 1) => ({ impulse: { body, linear: [x] } });

test("a batch applies in order, with one reply and one announcement", async (t) => {
  const client = await join(t, floating(2));
  await client.command({ remove: { body: 2 } });
  const commands = [
    { addLayer: "orb" },
    { spawn: ball({ name: "kept", layer: "orb", mass: 1, position: [5] }) },
    { spawn: ball({ name: "gone" }) },
    push(3, 2),
    { remove: { body: 4 } },
  ];
  const { replies } = (await client.command({ batch: { commands } })).batch;
  assert.deepEqual(
    replies.map(({ id }) => id),
    [undefined, 3, 4, undefined, undefined],
  );
  const [, changes, more] = client.received("changes");
  assert.deepEqual(
    [changes.addedLayers, changes.added.map(({ name }) => name), changes.removed, more],
    [["orb"], ["kept", "gone"], [4], undefined],
  );
  assert.deepEqual(bodyOf(await client.state(), 3).velocity, [2, 0, 0]);
});

test("a batch that fails anywhere changes nothing", async (t) => {
  const client = await join(t, tumble());
  await client.command({ remove: { body: 5 } });
  const before = [await step(client, 60), await sceneOf(client)];
  const start = [{ addLayer: "orb" }, { spawn: ball() }, { pause: {} }, { remove: { body: 3 } }];
  for (const [rest, code, message] of [
    [[push(3)], "NOT_FOUND", /^batch\.commands\[4\]\.impulse\.body/],
    [[push(5)], "NOT_FOUND", /commands\[4\]/],
    [[push(2, 6000), push(2, 6000)], "INVALID", /commands\[5\]\.impulse/],
    [[{ addLayer: "orb" }], "INVALID", /commands\[4\]\.addLayer/],
    [[{ spawn: ball({ id: 6 }) }], "INVALID", /commands\[4\]\.spawn\.id/],
    [[{ step: { ticks: 1 } }], "INVALID", /commands\[4\]\.step is not one of/],
    [[{ batch: {} }], "INVALID", /commands\[4\]\.batch is not one of/],
  ]) {
    await assertRefused(client, { batch: { commands: [...start, ...rest] } }, code, message);
  }
  assert.deepEqual([await client.state(), await sceneOf(client)], before);
  assert.equal(client.received("changes").length, 1);
  assert.equal((await client.command({ spawn: ball() })).id, 6);
});

test("random batches are accepted exactly when their commands are, to the same hash", async (t) => {
  const [batched, single] = [await join(t, tumble()), await join(t, tumble())];
  let seed = 7;
  const random = (count) => {
    seed = (seed * 48271) % 2147483647;
    return seed % count;
  };
  const makers = [
    () => push(2 + random(5), random(3) * 4000),
    () => ({ spawn: ball({ id: random(2) * (5 + random(4)), position: [random(9), 9] }) }),
    () => ({ remove: { body: 2 + random(6) } }),
    () => ({ addLayer: `layer ${random(2)}` }),
    () => ({ setLayer: { body: 2 + random(5), layer: random(3) ? "" : "layer 0" } }),
    () => ({ changeBody: { id: 2 + random(5), kind: random(3), velocity: [random(2)] } }),
  ];
  const verdicts = new Set();
  for (let round = 0; round < 150; round++) {
    const commands = Array.from({ length: 3 }, () => makers[random(makers.length)]());
    for (const client of [batched, single]) {
      await client.command({ reset: {} });
      await step(client, round % 10);
    }
    const untouched = await batched.state();
    const accepted = !(await batched.request({ batch: { commands } })).error;
    const replies = await Promise.all(commands.map((command) => single.request(command)));
    assert.equal(accepted, !replies.some(({ error }) => error), JSON.stringify(commands));
    assert.deepEqual(await batched.state(), accepted ? await single.state() : untouched);
    verdicts.add(accepted);
  }
  assert.equal(verdicts.size, 2);
});

test("a batch holds up to 65,536 commands", async (t) => {
  const client = await join(t, floating(1));
  const commands = Array(65_536).fill(push(1, 0.125));
  await client.command({ batch: { commands } });
  commands.push(commands[0]);
  await assertRefused(client, { batch: { commands } }, "LIMIT", /limit is 65536/);
  assert.equal((await client.state()).momentum[0], 8192);
});

test("a scheduled batch applies at its tick, like the same commands sent then", async (t) => {
  const [planner, direct] = [await join(t, tumble()), await join(t, tumble())];
  await step(planner, 5);
  const late = await planner.command({ schedule: { tick: 40, commands: [push(3)] } });
  const early = await planner.command({ schedule: { delay: 15, commands: [{ spawn: ball() }] } });
  const failing = await planner.command({ schedule: { tick: 40, commands: [push(2), push(99)] } });
  await step(direct, 20);
  await direct.command({ spawn: ball() });
  await step(direct, 20);
  await direct.command(push(3));
  assert.equal((await step(planner, 55)).hash, (await step(direct, 20)).hash);

  const outcomes = planner.received("outcome");
  assert.deepEqual(
    outcomes.map(({ seq, tick }) => [seq, tick]),
    [
      [early.seq, "20"],
      [late.seq, "40"],
      [failing.seq, "40"],
    ],
  );
  assert.equal(outcomes[0].batch.replies[0].id, 6);
  assert.match(outcomes[2].error.message, /^schedule\.commands\[1\]\.impulse\.body/);
});

test("a schedule outlasts its sender, and can pause a running world on its tick", async (t) => {
  const daemon = await serve(t, floating(1), "--paused");
  const [planner, other] = [await daemon.connect(), await daemon.connect()];
  await planner.command({ schedule: { tick: "9", commands: [{ pause: { paused: true } }] } });
  planner.close();
  const paused = other.next("changes", (changes) => changes.paused);
  await other.command({ pause: { paused: false } });
  await paused;
  assert.equal((await other.state()).tick, "9");
});

test("a schedule can be cancelled, a reset drops it, and a bad one is refused at once", async (t) => {
  const client = await join(t, floating(1));
  const commands = [push(1)];
  await step(client, 2);
  await assertRefused(client, { schedule: { commands } }, "INVALID", /"tick" or a "delay"/);
  await assertRefused(client, { schedule: { tick: 1, commands } }, "INVALID", /is at tick 2/);
  const asking = { schedule: { delay: 1, commands: [{ getState: {} }] } };
  await assertRefused(client, asking, "INVALID", /getState is not one of/);

  const { id } = await client.command({ schedule: { tick: 3, commands } });
  await client.command({ schedule: { tick: 9, commands } });
  await client.command({ cancel: id });
  await assertRefused(client, { cancel: id }, "NOT_FOUND", /no schedule/);
  assert.equal((await step(client, 2)).momentum[0], 0);
  await client.command({ reset: {} });
  assert.equal((await step(client, 20)).momentum[0], 0);
  assert.deepEqual(
    client.received("outcome").map(({ error }) => error.message),
    ["it was cancelled", "the world was reset"],
  );
  await client.command({ schedule: { delay: 0, commands } });
  assert.equal((await client.state()).momentum[0], 1);
});
