// What the daemon does for the viewer alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertNear, assertRefused, ball, ground, sceneOf, step } from "./support.mjs";

async function inspect(client, wish) {
  return (await client.command({ inspect: wish })).inspection;
}

for (const dimension of [2, 3, 4, 5, 6]) {
  test(`${dimension}D: an inspection has the energy, a body and a sleeper's contact, and changes nothing`, async (t) => {
    const flyer = ball({ position: [9, 100], mass: 2, velocity: [3], gravityScale: 0 });
    const scene = { dimension, bodies: [ground, ball({ position: [2, 0.5], mass: 1 }), flyer] };
    const client = await (await serve(t, scene, "--paused")).connect();
    const { hash, bodies } = await step(client, 120);
    assert.ok(bodies[1].asleep);

    const found = await inspect(client, { body: 3, contacts: true });
    const padded = (...values) => Array.from({ length: dimension }, (_, axis) => values[axis] ?? 0);
    assertNear([found.kineticEnergy, found.potentialEnergy], [9, 9.81 / 2], 0.02);
    assert.deepEqual(found.body, bodies[2]);
    assert.equal(found.contacts, 1);
    assertNear(found.contactPoints, padded(2), 0.01);
    assertNear(found.contactNormals, padded(0, 1), 1e-5);
    assert.ok(found.tickSeconds > 0);
    assert.equal((await client.state()).hash, hash);
    assert.equal((await inspect(client, { body: 99 })).body, undefined);
  });
}

test("10,000 contacts are shown, and more are only counted", async (t) => {
  const row = Array.from({ length: 10_000 }, (_, i) => ball({ position: [2 * i - 1e4, 0.5] }));
  const scene = {
    dimension: 2,
    bounds: { min: [-2e4, -9], max: [2e4, 9] },
    bodies: [ground, ...row],
  };
  const client = await (await serve(t, scene, "--paused")).connect();
  for (const contacts of [10_000, 10_001]) {
    await client.command({ step: { ticks: 1 } });
    const found = await inspect(client, { contacts: true });
    assert.deepEqual([found.contacts, found.contactPoints.length], [contacts, 2 * 10_000]);
    await client.command({ spawn: ball({ position: [contacts + 2, 0.5] }) });
  }
});

test("a scene keeps its description and its view, up to their limit", async (t) => {
  const labels = { description: "é".repeat(512), view: "w=1" };
  const client = await (await serve(t, labels)).connect();
  await client.command({ reset: {} });
  for (const { description, view } of [client.welcome.scene, await sceneOf(client)]) {
    assert.deepEqual({ description, view }, labels);
  }
  const scene = { description: `${labels.description}.` };
  await assertRefused(client, { reset: { scene } }, "LIMIT", /description/);
});

test("a world is made from the text of a scene file, and a fault is named by its line", async (t) => {
  const client = await (await serve(t, {})).connect();
  const sceneText = '\ufeff{ // mine\r\n "dimension": 5, "bodies": [{"ball": {"radius": 1},}]}';
  await client.command({ createWorld: { name: "mine", sceneText } });
  const { worlds } = (await client.command({ listWorlds: {} })).worlds;
  assert.deepEqual([worlds[1].dimension, worlds[1].bodies], [5, 1]);

  const wrong = { name: "wrong", sceneText: sceneText.replace("radius", "radios") };
  await assertRefused(client, { createWorld: wrong }, "INVALID", /line 2.*radius|radius.*line 2/);
  await assertRefused(client, { createWorld: { ...wrong, scene: {} } }, "INVALID", /not both/);
});
