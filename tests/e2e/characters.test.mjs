import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { serve } from "../support/daemon.mjs";
import { assertNear, assertRefused, bodyOf, ground, run, sceneOf, step } from "./support.mjs";

const hero = { position: [0, 0.905], capsule: { radius: 0.3, halfLength: 0.6 }, character: {} };

test("a character walks and jumps on command, which other clients see only as motion", async (t) => {
  const client = await (await serve(t, { bodies: [ground, hero] }, "--paused")).connect();
  const steer = (character) => client.command({ changeBody: { id: 2, character } });
  await steer({ walk: [0, 0, 2] });
  const walked = bodyOf(await step(client, 60), 2);
  assertNear(walked.position, [0, 0.905, 2], 0.001);
  assert.ok(walked.grounded);
  await steer({ jump: 4.905 });
  const copy = await sceneOf(client);
  const jumped = bodyOf(await step(client, 30), 2);
  assertNear(jumped.position, [0, 0.905 + 9.81 / 8, 3], 0.01);
  assert.ok(!jumped.grounded);
  assertNear(bodyOf(run(copy, 30), 2).position, jumped.position, 1e-5);
  assert.deepEqual(client.received("changes"), []);

  const bad = { changeBody: { id: 2, character: { maxSlope: 45 } } };
  await assertRefused(client, bad, "INVALID", /character\.maxSlope must be at most 1\.5/);
  await client.command({ changeBody: { id: 2, kind: "DYNAMIC" } });
  assert.equal((await sceneOf(client)).bodies[1].character, undefined);
});

test("the character of its scene climbs the stairs and pushes the crate off, in any dimension", () => {
  const path = fileURLToPath(new URL("../../scenes/stairs.json", import.meta.url));
  for (const dimension of [3, 5]) {
    const at = (ticks, wanted) =>
      run(path, ticks, `--dimension=${dimension}`).bodies.find(({ name }) => name === wanted);
    assertNear(at(270, "walker").position[1], 1.5 + 0.905, 0.002);
    assertNear(at(900, "crate").position[1], 0.4, 0.005);
  }
});
