// Teleports, spawns, removals and events of the real daemon, at the tick that a client shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, connect, World } from "rotorwire";
import { serve } from "../support/daemon.mjs";
import { assertNear, ball, DIMENSIONS, floating } from "./support.mjs";

test("only subscribers hear of a teleport, with the whole pose", async (t) => {
  for (const dimension of DIMENSIONS) {
    const daemon = await serve(t, floating(1, dimension), "--paused");
    const [hearer, other] = [await daemon.connect(), await daemon.connect()];
    await hearer.command({ subscribe: { teleports: true } });
    await other.command({ changeBody: { id: 1, velocity: [1], rotation: [1] } });
    await other.command({ changeBody: { id: 1, position: [5], rotor: [0, 1] } });
    await other.command({ changeBody: { id: 1, position: [5], color: "#ff0000" } });
    const [{ position, rotor }] = (await hearer.state()).bodies;
    const teleports = [{ body: 1, position, rotor }];
    const gist = ({ teleports, changed = [] }) => [teleports, changed.length];
    assert.deepEqual(hearer.received("changes").map(gist), [
      [teleports, 0],
      [teleports, 1],
    ]);
    assert.deepEqual(other.received("changes").map(gist), [[undefined, 1]]);
  }
});

test("a body appears, jumps, enters a sensor and vanishes at the ticks that are shown", async (t) => {
  const sensor = { kind: "STATIC", sensor: true, ...ball({ position: [-20] }) };
  const daemon = await serve(t, { dimension: 4, gravity: [0], bodies: [sensor] }, "--paused");
  const client = new Client(daemon.url);
  t.after(() => client.close());
  // The paused daemon is stepped, and this copy plays it as if it ran, so that load changes nothing.
  const world = new World({ ...(await client.next("welcome")), paused: false });
  await client.subscribe({ rate: 60, events: { kinds: ["SENSOR_ENTER"] } });
  const script = {
    10: { spawn: ball({ position: [13], velocity: [0, 0, 0, 6] }) },
    32: { changeBody: { id: 2, position: [-20] } },
    50: { remove: { body: 2 } },
  };
  for (const [tick, command] of Object.entries(script))
    await client.schedule({ tick: Number(tick), commands: [command] });
  const entries = [];
  client.on("events", ({ tick }) =>
    world.whenShown(tick, () => entries.push(world.shownTick - Number(tick))),
  );
  client.on("changes", (changes) => world.applyChanges(changes));

  for (let now = 0n; world.shownTick < 60; now += 3n) {
    world.applySnapshot(await client.next("snapshot", ({ tick }) => tick === now));
    for (let picture = 0; picture < 6; picture++) {
      world.advance(1 / 120);
      const [body, tick] = [world.shown.bodies.get(2), world.shownTick];
      assert.equal(Boolean(body), tick >= 10 && tick < 50, `at tick ${tick}`);
      const expected = tick < 32 ? [13, 0, 0, (tick - 10) / 10] : [-20, 0, 0, (tick - 32) / 10];
      if (body) assertNear([...body.pose.position], expected, 0.002);
    }
    await client.step({ ticks: 3 });
  }
  assertNear(entries, [0.4], 0.4);
});

test("a budget does not hold a teleported body back", async (t) => {
  const scene = floating(300);
  for (const body of scene.bodies) body.velocity = [0, 0, 3];
  const client = await connect((await serve(t, scene)).url);
  t.after(() => client.close());
  await client.subscribe({ bitsPerSecond: 5000, interest: { centre: [0] } });
  await client.next("snapshot");
  let hasJumped = false;
  client.on("changes", () => {
    hasJumped = true;
  });
  const next = client.next("snapshot", () => hasJumped);
  await client.changeBody({ id: 300, position: [900] });
  assertNear((await next).positions[3 * 299], 900, 0.001);
});
