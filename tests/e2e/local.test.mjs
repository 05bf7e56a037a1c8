// The engine as WebAssembly, as it is built for the package, against the native program.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect, RotorwireError } from "rotorwire";
import { createWorld } from "rotorwire/local";
import { startDaemon } from "../support/daemon.mjs";
import { play, randomScript } from "../support/scripts.mjs";
import { ball, DIMENSIONS, ground, run, tumble } from "./support.mjs";

const SCENES = fileURLToPath(new URL("../../scenes/", import.meta.url));

let daemon;
let client;
before(async () => {
  daemon = await startDaemon({}, "--paused");
  client = await connect(daemon.url, { quiet: true });
});
after(() => {
  client.close();
  return daemon.stop();
});

const hashAfter = async (world, ticks) => (await world.step({ ticks })).hash;
const refusalOf = (promise) =>
  promise.then(
    () => assert.fail("it was accepted"),
    (error) => [error instanceof RotorwireError, error.code, error.message],
  );

test("every scene of the gallery has the native hash", async () => {
  const files = readdirSync(SCENES);
  assert.ok(files.length > 30);
  for (const file of files) {
    const world = await createWorld(readFileSync(SCENES + file, "utf8"));
    assert.equal(await hashAfter(world, 60), run(SCENES + file, 60).hash, file);
  }
});

test("random commands come to the same with marks and rewinds as in a daemon without", async () => {
  for (const dimension of DIMENSIONS) {
    for (const seed of [1, 2]) {
      const { scene, steps } = randomScript(dimension, seed);
      await client.reset({ scene });
      const expected = await play(client, steps);
      assert.ok(expected.filter((each) => /^[A-Z]/.test(each)).length < expected.length / 2);
      const seen = await play(await createWorld(scene), steps);
      // A daemon gives out no schedule's id twice, even across a reset.
      const but = (all) => all.filter((_, i) => !steps.filter((s) => !s.detour)[i]?.schedule);
      assert.deepEqual(but(seen), but(expected), `${dimension}D, seed ${seed}`);
    }
  }
});

test("hulls of points in a lattice, which make Qhull start over, have the native hash", async () => {
  for (const dimension of [2, 3, 4, 5]) {
    const points = Array.from({ length: 3 ** dimension }, (_, i) =>
      Array.from({ length: dimension }, (_, axis) => Math.floor(i / 3 ** axis) % 3),
    );
    const scene = { dimension, bodies: [ground, { hull: { points }, position: [0, 0.2] }] };
    assert.equal(await hashAfter(await createWorld(scene), 20), run(scene, 20).hash);
  }
});

test("checkpoints pass both ways, also into a world of another dimension", async () => {
  const world = await createWorld({ dimension: 2 });
  await world.setSpeed({ speed: 0.5 });
  for (const dimension of [4, 3]) {
    await client.reset({ scene: tumble(dimension) });
    await client.step({ ticks: 40 });
    // The second waits for the first, which has a module to load.
    const [, hash] = await Promise.all([
      world.restore({ checkpoint: await client.save() }),
      hashAfter(world, 20),
    ]);
    assert.equal(hash, await hashAfter(client, 20));
    world.run(15);
    await client.restore({ checkpoint: await world.save() });
    assert.equal(await hashAfter(client, 10), await hashAfter(world, 10));
  }
  const welcomed = world.next("welcome");
  await world.reset({ scene: { dimension: 5 } });
  assert.equal((await welcomed).paused, true);
  assert.equal(world.poses().dimension, 5);
});

test("bad input gets the daemon's own messages, and changes nothing", async () => {
  const world = await createWorld(tumble(3));
  await client.reset({ scene: tumble(3) });
  const { hash } = await world.getState();
  for (const [name, argument] of [
    ["spawn", ball({ position: [1, 2, 3, 4] })],
    ["spawn", ball({ mass: Number.NaN })],
    ["spawn", { ball: { radius: -1e-7 } }],
    ["spawn", { hull: { points: [[0], [1], [2], [3]] } }],
    ["remove", { body: 99 }],
    ["batch", { commands: [{ spawn: ball() }, { setLayer: { body: 2, layer: "none" } }] }],
    ["reset", { scene: { dimension: 9 } }],
    ["reset", { scene: { dimension: 5, tickRate: 100_000 } }],
    ["restore", { checkpoint: Uint8Array.of(1, 2, 3) }],
    ["step", { ticks: 2 ** 31 }],
    ["lockstep", { worlds: ["default", "default"] }],
  ]) {
    assert.deepEqual(
      await refusalOf(world[name](argument)),
      await refusalOf(client[name](argument)),
    );
  }
  assert.equal((await world.getState()).hash, hash);
  for (const sceneText of [
    '{"bodies": [{"bal": {}}]}',
    '{"dimension": 4,\n "gravity": [1,,]}',
    "\x89PNG",
  ]) {
    const expected = await refusalOf(client.createWorld({ name: "bad", sceneText }));
    assert.deepEqual(await refusalOf(createWorld(sceneText)), expected);
  }
  await assert.rejects(createWorld(""), { code: "INVALID", message: /text is empty/ });
});

test("a file as people type it finds its dimension, and a scene can be lifted", async () => {
  const text =
    '\ufeff// not "dimension": 2\r\n{"dimension": 4, "bodies": [{"ball": {"radius": 1}},]}';
  assert.equal((await createWorld(text)).poses().rotors.length, 8);
  const lifted = await createWorld({ bodies: [ball({ velocity: [1] })] }, { dimension: 6 });
  lifted.run(30);
  const { tick, ids, positions } = lifted.poses();
  assert.deepEqual([tick, ids], [30, Uint32Array.of(1)]);
  assert.deepEqual([...positions], (await lifted.getState()).bodies[0].position);
});

test("it takes flat points, and tells of a teleport only after a subscription to them", async () => {
  const world = await createWorld({ dimension: 2 });
  const id = await world.spawn({ hull: { points: Float32Array.of(0, 0, 2, 0, 0, 3) } });
  assert.equal((await world.getState()).bodies[0].mass.toFixed(4), "3.0000");
  const heard = [];
  world.on("changes", ({ teleports }) => heard.push(teleports.map(({ position }) => position)));
  await world.changeBody({ id, position: [1] });
  await world.subscribe({ rate: 0, teleports: true });
  await world.changeBody({ id, position: [2] });
  assert.deepEqual(heard, [[[2, 0]]]);
});

test("it tells of events, changes and outcomes, and gives the nodes of soft bodies", async () => {
  const world = await createWorld({ bodies: [ground, ball({ position: [0, 1] })] });
  const heard = [];
  world.on("events", ({ events }) => heard.push(`hit by ${events[0].b}`));
  world.on("changes", ({ removed }) => removed.length && heard.push(`removed ${removed}`));
  world.on("outcome", ({ tick }) => heard.push(`outcome at ${tick}`));
  await world.subscribe({ rate: 0, events: { kinds: ["contact_hit"] } });
  await world.schedule({ tick: 50, commands: [{ remove: { body: 2 } }] });
  const rope = await world.spawnSoft({ rope: { count: 3, from: [5, 9], to: [6, 9] } });
  world.run(60);
  assert.deepEqual(heard, ["hit by 2", "removed 2", "outcome at 50"]);
  const [{ positions }] = (await world.getState()).softBodies;
  assert.deepEqual(world.poses().softBodies, new Map([[rope, Float32Array.from(positions)]]));
});

test("a world that is not paused runs by itself, until it is closed", async () => {
  const world = await createWorld({ bodies: [ball()] }, { paused: false });
  await world.subscribe({ rate: 60 });
  const { positions } = await world.next("snapshot", ({ tick }) => tick >= 5);
  assert.ok(positions[1] < 0);
  world.close();
  await assert.rejects(world.getState(), /the world is closed/);
});

test("a mark that was freed, is another world's, or is from before a reset is refused", async () => {
  const [world, other] = [await createWorld(), await createWorld()];
  const [freed, foreign, kept] = [world.mark(), other.mark(), world.mark()];
  freed.free();
  for (const mark of [freed, foreign]) assert.throws(() => world.rewind(mark), /the mark was/);
  world.rewind(kept);
  await world.reset();
  assert.throws(() => world.rewind(kept), /the mark was/);
  assert.throws(() => world.run(-1), /ticks must be a whole number/);
});
