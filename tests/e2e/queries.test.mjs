import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertNear, assertRefused, ball, box, floating, ground } from "./support.mjs";

const scene = {
  dimension: 4,
  layers: ["orb"],
  bodies: [ground, box({ position: [0, 0.5] }), ball({ position: [0, 3], layer: "orb" })],
};
const down = { origin: [0, 10], direction: [0, -1] };

test("rays are answered before the first tick, and straight after a change", async (t) => {
  const client = await (await serve(t, scene, "--paused")).connect();
  assert.deepEqual((await client.command({ rayCast: down })).hit, {
    body: 3,
    distance: 6.5,
    normal: [0, 1, 0, 0],
    point: [0, 3.5, 0, 0],
  });
  assert.equal((await client.command({ rayCast: { ...down, maxDistance: 6 } })).hit, undefined);
  const rays = [down, { ...down, direction: [1] }, { ...down, filter: {} }];
  const { hits } = await client.command({ rayCasts: { rays, filter: { layers: ["default"] } } });
  assert.deepEqual(
    hits.hits.map(({ body = 0 }) => body),
    [2, 0, 3],
  );
  await client.command({ changeBody: { id: 3, position: [0, 3, 0, 1] } });
  assert.equal((await client.command({ rayCast: down })).hit.body, 2);
});

test("a turned box is cast, and finds what it overlaps", async (t) => {
  const client = await (await serve(t, scene, "--paused")).connect();
  const shape = box({ position: [5, 0.75], rotation: [Math.PI / 4] });
  const { hit } = await client.command({ shapeCast: { shape, direction: [-1] } });
  assert.equal(hit.body, 2);
  assertNear(hit.distance, 4.5 - Math.SQRT1_2, 1e-4);
  const { overlaps } = await client.command({
    overlap: { shape: { ...shape, position: [1.1, 0.6] } },
  });
  assert.deepEqual(overlaps.bodies, [1, 2]);
});

test("an overlap can name a thousand bodies", async (t) => {
  const client = await (await serve(t, floating(1000), "--paused")).connect();
  const { overlaps } = await client.command({ overlap: { shape: { ball: { radius: 1000 } } } });
  assert.equal(overlaps.bodies.length, 1000);
});

test("a bad query is refused with its cause", async (t) => {
  const client = await (await serve(t, scene, "--paused")).connect();
  for (const [command, code, message] of [
    [{ rayCast: {} }, "INVALID", /rayCast\.direction must be a direction, but is zero/],
    [{ rayCast: { ...down, maxDistance: -1 } }, "INVALID", /maxDistance must be at least 0/],
    [{ rayCasts: { rays: [down, { origin: ["NaN"] }] } }, "INVALID", /rays\[1\]\.origin\[0\]/],
    [{ rayCasts: { rays: Array(65_537).fill({}) } }, "LIMIT", /65536/],
    [{ rayCast: { ...down, filter: { asLayer: "x" } } }, "NOT_FOUND", /filter\.asLayer: no layer/],
    [{ overlap: {} }, "INVALID", /overlap\.shape has no shape/],
    [{ shapeCast: { shape: { ball: {} }, direction: [1] } }, "INVALID", /shape\.ball\.radius/],
  ]) {
    await assertRefused(client, command, code, message);
  }
});
