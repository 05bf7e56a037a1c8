import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  box,
  floating,
  ground,
  HIGHEST_DIMENSION,
  IN_4D,
  run,
  sceneOf,
  step,
  tumble,
} from "./support.mjs";

async function join(t, scene, options = { json: true }) {
  return (await serve(t, scene, "--paused")).connect(options);
}

const resting = { layers: ["ghost"], bodies: [ground, box({ position: [0, 0.5] })] };

test("stepping over the socket gives the hash of rotorwire run, in every dimension", async (t) => {
  for (let dimension = 2; dimension <= HIGHEST_DIMENSION; dimension++) {
    const client = await join(t, tumble(dimension), { json: dimension % 2 === 0 });
    await step(client, 1);
    const state = await step(client, 89);
    assert.deepEqual([state.tick, state.hash], ["90", run(tumble(dimension), 90).hash]);
  }
});

test("an impulse changes momentum and angular momentum by its amount", IN_4D, async (t) => {
  const client = await join(t, floating(1, 4));
  await client.command({ impulse: { body: 1, linear: [0, 0, 0, 2], point: [0.5] } });
  await client.command({ impulse: { body: 1, angular: [0.25] } });
  const state = await client.state();
  assertNear(state.momentum, [0, 0, 0, 2], 1e-6);
  assertNear(state.angularMomentum, [0.25, 0, 0, 1, 0, 0], 1e-5);
});

test("a layer or a rule acts on the next tick, on existing contacts too", async (t) => {
  const apart = { setLayerRule: { a: "ghost", b: "default", collide: false } };
  const haunt = { setLayer: { body: 2, layer: "ghost" } };
  for (const [first, second] of [
    [apart, haunt],
    [haunt, apart],
  ]) {
    const client = await join(t, resting);
    await client.command(first);
    await step(client, 120);
    await client.command({ impulse: { body: 2, linear: [1] } });
    const before = bodyOf(await step(client, 1), 2);
    assertNear(before.velocity[1], 0, 0.01);
    await client.command(second);
    const changed = bodyOf(await client.state(), 2);
    assert.deepEqual([changed.velocity, changed.spin], [before.velocity, before.spin]);
    const [vx, vy, vz] = before.velocity;
    assertNear(bodyOf(await step(client, 1), 2).velocity, [vx, vy - 9.81 / 60, vz], 1e-5);
  }
});

test("materials and pairs act on existing contacts", async (t) => {
  const client = await join(t, resting);
  await step(client, 10);
  await client.command({ impulse: { body: 2, linear: [5] } });
  await client.command({ setMaterial: { name: "default", friction: 0 } });
  assertNear(bodyOf(await step(client, 30), 2).velocity[0], 5, 0.01);
  await client.command({ setMaterialPair: { a: "default", b: "default", friction: 0.2 } });
  assertNear(bodyOf(await step(client, 60), 2).velocity[0], 5 - 0.2 * 9.81, 0.04);
});

test("every client hears each change, and a late joiner gets the world as it is", async (t) => {
  const daemon = await serve(t, resting, "--paused");
  const [actor, hearer] = [await daemon.connect(), await daemon.connect({ json: true })];
  const rule = { a: "orb", b: "ghost", collide: false };
  const ice = { name: "ice", friction: 0.25, restitution: 0, rollingResistance: 0.5 };
  const pair = { a: "default", b: "ice", restitution: 1 };
  await step(actor, 3);
  await actor.command({ addLayer: "orb" });
  await actor.command({ setLayerRule: rule });
  await actor.command({ setMaterial: ice });
  await actor.command({ setMaterialPair: pair });
  await actor.command({ setGravity: { gravity: [1] } });
  await actor.command({ setSpeed: { speed: 0.5 } });
  const { id } = await actor.command({ spawn: ball({ position: [0, 5], material: "ice" }) });
  await actor.command({ setLayer: { body: id, layer: "orb" } });
  await actor.command({ remove: { body: 2 } });
  await hearer.state();

  const heard = hearer.received("changes");
  const [added] = heard[6].added;
  assert.deepEqual([id, added.id, added.position, added.ball], [3, 3, [0, 5, 0], { radius: 0.5 }]);
  assert.deepEqual(
    heard,
    [
      { addedLayers: ["orb"] },
      { layerRules: [rule] },
      { materials: [ice] },
      { materialPairs: [pair] },
      { gravity: [1, 0, 0] },
      { speed: 0.5 },
      { added: [added] },
      { layers: [{ body: 3, layer: "orb" }] },
      { removed: [2] },
    ].map((changes) => ({ tick: "3", sender: { id: 1, role: "ADMIN" }, ...changes })),
  );

  const { tick, paused, speed, scene } = (await daemon.connect({ json: true })).welcome;
  assert.deepEqual([tick, paused, speed, scene.gravity], ["3", true, 0.5, [1, 0, 0]]);
  assert.deepEqual(scene.layerRules, [{ a: "ghost", b: "orb", collide: false }]);
  assert.deepEqual([scene.materials[1], scene.materialPairs], [ice, [pair]]);
  assert.deepEqual(scene.bodies.slice(1), [{ ...added, layer: "orb" }]);
});

test("a body's options come back in the scene, which loads as the same world", async (t) => {
  const options = {
    bullet: true,
    linearDamping: 0.5,
    angularDamping: 0.25,
    gravityScale: 0,
    locked: { axes: [2], planes: [1, 2], rotation: false },
    force: [1, 0, 0],
    torque: [2, 0, 0],
  };
  const bodies = [
    ball({ ...options, mass: 2 }),
    box({ kind: "KINEMATIC", sensor: true, position: [9, 0, 0], velocity: [1, 0, 0] }),
    box({ asleep: true, mass: 1, position: [-9, 0, 0] }),
  ];
  const scene = await sceneOf(await join(t, { bodies }));
  for (const [i, { box: _, ...given }] of bodies.entries()) {
    assert.deepEqual(scene.bodies[i], { ...scene.bodies[i], ...given });
  }
  assert.deepEqual(run(scene, 30), run({ bodies }, 30));
});

test("the options act: force, damping, gravity scale, locks, kinematic and asleep", () => {
  const at = (x, fields) => ball({ mass: 2, position: [x], ...fields });
  const bodies = [
    at(0, { force: [0, 0, 4], gravityScale: 0.5 }),
    at(10, { gravityScale: 0, velocity: [0, 1], linearDamping: 1 }),
    at(20, { locked: { axes: [1], rotation: true }, force: [2], torque: [1, 1, 1] }),
    ball({ kind: "KINEMATIC", position: [30], velocity: [0, 0, 1] }),
    at(40, { asleep: true }),
  ];
  const [pushed, damped, locked, kinematic, sleeper] = run({ bodies }, 60).bodies;
  assertNear(pushed.velocity, [0, -9.81 / 2, 2], 1e-3);
  assertNear(damped.velocity, [0, Math.exp(-1), 0], 0.005);
  assertNear([...locked.velocity, ...locked.spin], [1, 0, 0, 0, 0, 0], 1e-3);
  assertNear(kinematic.position, [30, 0, 1], 1e-3);
  assert.deepEqual([sleeper.asleep, sleeper.position], [true, [40, 0, 0]]);
});

test("changeBody changes what is given, and announces all but motion", async (t) => {
  const client = await join(t, { bodies: [ball({ name: "b", mass: 2, linearDamping: 1 })] });
  const [before] = client.welcome.scene.bodies;
  const change = async (fields) => {
    await client.command({ changeBody: { id: 1, ...fields } });
    return (await sceneOf(client)).bodies[0];
  };
  const motion = { position: [1, 2, 3], velocity: [4, 0, 0] };
  assert.deepEqual(await change(motion), { ...before, ...motion });
  assert.deepEqual(client.received("changes"), []);

  const cube = await change({ box: { halfExtents: [1] }, density: 3, linearDamping: 0 });
  assert.deepEqual([cube.mass, cube.name, cube.linearDamping], [24, "b", undefined]);
  const frozen = await change({ kind: "STATIC" });
  const moved = await change({ position: [7] });
  assert.deepEqual([frozen.velocity, moved.kind], [[0, 0, 0], "STATIC"]);
  assert.deepEqual(
    client.received("changes").flatMap((changes) => changes.changed),
    [cube, frozen, moved],
  );
  await change({ kind: "DYNAMIC" });
  assertNear(bodyOf(await step(client, 60), 1).velocity, [0, -9.81, 0], 1e-3);
});

test("new gravity moves what was asleep", async (t) => {
  const client = await join(t, resting);
  assert.equal(bodyOf(await step(client, 120), 2).asleep, true);
  await client.command({ setGravity: { gravity: [0, 2] } });
  assertNear(bodyOf(await step(client, 60), 2).velocity, [0, 2, 0], 0.1);
});

test("clients are told of a body that leaves the bounds", async (t) => {
  const client = await join(t, { bounds: { min: [-9, -9.81 / 2] }, bodies: [ball()] });
  await step(client, 120);
  const [{ tick, removed }] = client.received("changes");
  assert.deepEqual(removed, [1]);
  assertNear(Number(tick), 60, 1);
});

test("subscribers get the events that pass their filter", async (t) => {
  const bodies = [
    ground,
    ball({ position: [0, 5.5] }),
    box({ kind: "STATIC", sensor: true, position: [0, 3] }),
  ];
  const daemon = await serve(t, { bodies }, "--paused");
  const clients = [];
  for (const events of [{}, { kinds: ["CONTACT_HIT"] }, { bodies: [9, 3] }, undefined]) {
    clients.push(await daemon.connect({ json: true }));
    await clients.at(-1).command({ subscribe: { rate: 0, events } });
  }
  await step(clients[0], 90);
  await clients[0].command({ remove: { body: 2 } });
  await step(clients[0], 1);
  await Promise.all(clients.map((client) => client.state()));
  const [all, hits, sensed, none] = clients.map((client) =>
    client.received("events").flatMap(({ events }) => events),
  );
  assert.deepEqual(
    all.map(({ kind, a, b }) => `${kind} ${a} ${b}`),
    [
      "SENSOR_ENTER 3 2",
      "SENSOR_LEAVE 3 2",
      "CONTACT_BEGIN 1 2",
      "CONTACT_HIT 1 2",
      "CONTACT_END 1 2",
    ],
  );
  assert.deepEqual([hits, sensed, none], [[all[3]], all.slice(0, 2), []]);
  assertNear(hits[0].speed, Math.sqrt(2 * 9.81 * 5), 0.3);
  assertNear(hits[0].normal, [0, 1, 0], 1e-6);
});

test("an event filter names up to 65,536 bodies", async (t) => {
  const client = await join(t, {});
  const naming = (count) => ({ subscribe: { events: { bodies: Array(count).fill(1) } } });
  await client.command(naming(65_536));
  await assertRefused(client, naming(65_537), "LIMIT", /^subscribe\.events\.bodies has 65537/);
});

test("only a paused world can be stepped", async (t) => {
  const client = await (await serve(t, floating(1))).connect();
  await assertRefused(client, { step: { ticks: 1 } }, "INVALID", /pause it first/);
  const { tick = 0 } = await client.command({ pause: { paused: true } });
  assert.equal(Number((await step(client, 5)).tick), Number(tick) + 5);
  await client.command({ pause: { paused: false } });
  await client.next("snapshot", (snapshot) => Number(snapshot.tick) > Number(tick) + 5);
});
