// What `world.shown` holds while a made-up server spawns, teleports and removes bodies.
import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import { proto, World } from "rotorwire";
import { fromPlain } from "../../clients/js/src/plain.ts";
import { assertNear, DIMENSIONS, matrixOfTurns, rotorOfTurns, seededRandom } from "./support.mjs";

const ball = { radius: 1 };
const FRAME = 1 / 60;
const worldOf = (scene) => new World(fromPlain(proto.WelcomeSchema, { scene }));
const change = (world, changes) => world.applyChanges(fromPlain(proto.ChangesSchema, changes));

/** A stretch of even motion from tick `start` on, at a random place. */
function randomFlight(n, start, random) {
  const [origin, velocity] = [100, 0.3].map((size) =>
    Array.from({ length: n }, () => size * random()),
  );
  const [angle, spin] = [3 * random(), 0.02 * random()];
  const turnsAt = (tick) => [
    [0, 1, angle],
    [0, n - 1, spin * (tick - start)],
  ];
  const positionAt = (tick) => origin.map((value, axis) => value + velocity[axis] * (tick - start));
  return { start, turnsAt, positionAt };
}

/** Lives of rigid bodies and, at every third id, soft ones of one node. Each is a few flights. */
function randomLives(n, random) {
  const wait = () => 10 + Math.floor(20 * Math.abs(random()));
  return Array.from({ length: 12 }, (_, index) => {
    const flights = [];
    let end = 5 * index + wait();
    for (; flights.length < 3; end += wait()) flights.push(randomFlight(n, end, random));
    const flightAt = (tick) =>
      tick < end ? flights.findLast(({ start }) => start <= tick) : undefined;
    return { id: index + 1, isSoft: index % 3 === 2, flights, end, flightAt };
  });
}

function changesOf(n, { id, isSoft, flights, end, flightAt }, tick) {
  if (tick === end) return { removed: [id] };
  const flight = flightAt(tick);
  if (flight?.start !== tick) return undefined;
  const [position, rotor] = [flight.positionAt(tick), rotorOfTurns(n, flight.turnsAt(tick))];
  if (flight === flights[0])
    return isSoft
      ? { addedSoft: [{ id, nodes: [{ position }] }] }
      : { added: [{ id, ball, position, rotor }] };
  return isSoft
    ? { changedSoft: [{ id, nodes: [{ node: 0, position }] }] }
    : { teleports: [{ body: id, position, rotor }] };
}

/** With `isBefore`, the commands of this tick have yet to come. */
function snapshotOf(n, lives, tick, isBefore) {
  const snapshot = create(proto.SnapshotSchema, { tick: BigInt(tick) });
  for (const { id, isSoft, flightAt } of lives) {
    const flight = flightAt(isBefore ? tick - 0.5 : tick);
    if (flight && isSoft) snapshot.softBodies.push({ id, positions: flight.positionAt(tick) });
    if (!flight || isSoft) continue;
    snapshot.ids.push(id);
    snapshot.positions.push(...flight.positionAt(tick));
    snapshot.rotors.push(...rotorOfTurns(n, flight.turnsAt(tick)));
  }
  return snapshot;
}

function assertShowsTheTruth({ shown, shownTick, dimension }, lives) {
  for (const { id, isSoft, flightAt } of lives) {
    const [body, flight] = [
      (isSoft ? shown.softBodies : shown.bodies).get(id),
      flightAt(shownTick),
    ];
    assert.equal(Boolean(body), Boolean(flight), `body ${id} at tick ${shownTick}`);
    if (!body) continue;
    assertNear(body.positions ?? body.pose.position, flight.positionAt(shownTick), 1e-4);
    if (!isSoft)
      assertNear(body.pose.orientation, matrixOfTurns(dimension, flight.turnsAt(shownTick)), 1e-3);
  }
}

for (const n of DIMENSIONS) {
  test(`in ${n}D, spawns, teleports and removals show at their ticks, with no flight between`, () => {
    const random = seededRandom(n);
    const lives = randomLives(n, random);
    const world = worldOf({ dimension: n });
    const heard = [];
    for (let tick = 0; tick < 200; tick++) {
      const [isBefore, isDecodedLate] = [random() > 0, random() > 0];
      const { revision } = world;
      const snapshot = tick % 3 === 0 && snapshotOf(n, lives, tick, isBefore);
      if (snapshot && isBefore && !isDecodedLate) world.applySnapshot(snapshot);
      for (const changes of lives.flatMap((life) => changesOf(n, life, tick) ?? [])) {
        change(world, { tick, ...changes });
        world.whenShown(BigInt(tick), () => heard.push(world.shownTick - tick));
      }
      if (snapshot && isBefore && isDecodedLate) world.applySnapshot(snapshot, revision);
      if (snapshot && !isBefore) world.applySnapshot(snapshot);
      const present = lives.filter(({ flightAt }) => flightAt(tick));
      assert.equal(world.bodies.size + world.softBodies.size, present.length);
      for (let picture = 0; picture < 2; picture++) {
        world.advance(FRAME / 2);
        assertShowsTheTruth(world, lives);
      }
    }
    assert.equal(heard.length, 4 * lives.length);
    assert.ok(
      heard.every((late) => late >= 0 && late < 0.8),
      `${heard}`,
    );
  });
}

/** Body 1 of a 2D world is at `xAt(tick)`, and `commands` has its Changes by tick. */
function* play(world, ticks, xAt, commands = {}) {
  for (let tick = 0; tick < ticks; tick++) {
    if (commands[tick]) change(world, { tick, ...commands[tick] });
    const columns =
      xAt(tick) === undefined ? {} : { ids: [1], positions: [xAt(tick), 0], rotors: [1, 0] };
    if (tick % 3 === 0) world.applySnapshot(fromPlain(proto.SnapshotSchema, { tick, ...columns }));
    yield { tick, hasMoved: world.advance(FRAME) };
  }
}

const oneBall = () => worldOf({ dimension: 2, bodies: [{ id: 1, ball }] });
const shownX = ({ shown }) => shown.bodies.get(1).pose.position[0];
const teleportTo = (x) => ({ teleports: [{ body: 1, position: [x] }] });

test("a colour, a layer, a joint and a freeze wait for the picture, but not in `bodies`", () => {
  const world = oneBall();
  const commands = {
    40: { changed: [{ id: 1, position: [40], color: "#ff0000" }], joints: [{ id: 1, body: 1 }] },
    50: { layers: [{ body: 1, layer: "ghost" }] },
    61: { changed: [{ id: 1, position: [61], kind: "STATIC", color: "#ff0000", layer: "ghost" }] },
  };
  const looksOf = ({ bodies, joints }) => [
    bodies.get(1).definition.color,
    bodies.get(1).layer,
    joints.size,
  ];
  const looksAt = (tick) => [
    tick < 40 ? "" : "#ff0000",
    tick < 50 ? "default" : "ghost",
    Number(tick >= 40),
  ];
  for (const { tick } of play(world, 90, (at) => (at < 61 ? at : undefined), commands)) {
    assert.deepEqual(looksOf(world), looksAt(tick));
    assert.deepEqual(looksOf(world.shown), looksAt(world.shownTick));
    assertNear(shownX(world), Math.min(world.shownTick, 61));
  }
  assert.equal(world.shown.revision, 3);
});

test("a removed body is in view for as long as it is shown", () => {
  const world = oneBall();
  for (const _ of play(world, 60, (at) => (at < 31 ? at : undefined), { 31: { removed: [1] } })) {
    assert.equal(world.isInView(1), world.shownTick < 31);
  }
});

test("a teleport adds nothing to a body's velocity", () => {
  const world = oneBall();
  for (const { tick } of play(world, 40, (at) => (at < 31 ? at : at + 500), {
    31: teleportTo(531),
  })) {
    if (tick >= 3) assertNear(world.motionOf(1).velocity, [60, 0]);
  }
});

test("a body that a script places again and again glides, and jumps again after a rest", () => {
  const world = oneBall();
  const commands = { 100: teleportTo(0) };
  for (let tick = 3; tick <= 60; tick += 3) commands[tick] = teleportTo(tick);
  const xAt = (tick) => (tick < 100 ? Math.min(tick, 60) : 0);
  for (const _ of play(world, 120, xAt, commands)) {
    if (world.shownTick > 9) assertNear(shownX(world), xAt(world.shownTick));
  }
});

test("in a world at rest, a teleport there and back is shown, and then nothing is new", () => {
  const world = oneBall();
  const places = new Set();
  for (const { tick, hasMoved } of play(world, 90, () => 0, {
    31: teleportTo(7),
    33: teleportTo(0),
  })) {
    places.add(shownX(world));
    if (tick > 60) assert.deepEqual([hasMoved, shownX(world)], [false, 0]);
  }
  assert.deepEqual([...places], [0, 7]);
});

test("nothing waits for a picture that will not come", () => {
  const still = (world, tick) => world.applySnapshot(fromPlain(proto.SnapshotSchema, { tick }));
  const outcomes = {
    "in a pause": (world) => change(world, { tick: 10, paused: true }),
    "without snapshots": (world) => world.advance(2.5),
    "without frames": (world) => still(world, 10 + 2 * 60),
  };
  for (const [when, wait] of Object.entries(outcomes)) {
    const world = oneBall();
    still(world, 0);
    change(world, { tick: 10, removed: [1] });
    assert.equal(world.shown.bodies.size, 1, when);
    wait(world);
    assert.equal(world.shown.bodies.size, 0, when);
  }
});

test("listeners are called in the order of their ticks, and none before its time", () => {
  const world = oneBall();
  const called = [];
  for (const [tick, name] of [
    [20, "b"],
    [10, "a"],
    [20, "c"],
    [500, "late"],
  ]) {
    world.whenShown(tick, () => called.push(name));
  }
  Array.from(play(world, 40, () => 0));
  change(world, { tick: 40, paused: true });
  world.advance(FRAME);
  assert.deepEqual(called, ["a", "b", "c"]);
  world.applySnapshot(fromPlain(proto.SnapshotSchema, { tick: 620 }));
  assert.equal(called.at(-1), "late");
  assert.throws(() => world.whenShown(undefined, () => {}), /a tick must be a number/);
});
