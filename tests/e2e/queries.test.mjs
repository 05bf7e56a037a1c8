import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertNear, assertRefused, ball, box, floating, ground, step } from "./support.mjs";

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

test("a query at a recent tick sees the world as it was, and changes nothing", async (t) => {
  const scene = { history: 10, gravity: [0], bodies: [ball({ velocity: [60] })] };
  const client = await (await serve(t, scene, "--paused")).connect();
  const play = async (ask) => {
    await client.command({ reset: {} });
    await step(client, 20);
    await client.command({ batch: { commands: [{ remove: { body: 1 } }, { spawn: ball() }] } });
    await ask();
    return (await step(client, 5)).hash;
  };
  const asked = await play(async () => {
    const ray = { origin: [-2], direction: [1] };
    for (const tick of [10, 15, 19]) {
      const { hit } = await client.command({ rayCast: { ...ray, tick } });
      assertNear([hit.body, hit.distance], [1, tick + 1.5], 1e-3);
    }
    assert.equal((await client.command({ rayCast: { ...ray, tick: 20 } })).hit.body, 2);
    const [tick, shape] = [12, ball({ position: [12, 0.9] })];
    assert.equal((await client.command({ rayCasts: { rays: [ray], tick } })).hits.hits[0].body, 1);
    const cast = { shape: ball({ position: [12, 5] }), direction: [0, -1], tick };
    assert.equal((await client.command({ shapeCast: cast })).hit.body, 1);
    assert.deepEqual((await client.command({ overlap: { shape, tick } })).overlaps.bodies, [1]);
    for (const [command, message] of [
      [{ rayCast: { ...ray, tick: 9 } }, /tick is 9, but the world's history starts at tick 10/],
      [{ rayCast: { ...ray, tick: 21 } }, /tick is 21, but the world is at tick 20$/],
      [{ rayCasts: { rays: [{ ...ray, tick }] } }, /rays\[0\].tick .*for all the rays/],
      [{ reset: { scene: { history: 121 } } }, /history must be at most 120 ticks/],
    ]) {
      await assertRefused(client, command, "INVALID", message);
    }
  });
  assert.equal(asked, await play(() => {}));
  await client.command({ reset: { scene: {} } });
  await step(client, 2);
  const overlap = { shape: ball(), tick: 1 };
  await assertRefused(client, { overlap }, "INVALID", /scene that has a "history"/);
});
