// The JavaScript client's prediction, against real daemons. No test depends on how fast it runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { connect, proto } from "rotorwire";
import { predict } from "rotorwire/local";
import { Cable } from "../support/cable.mjs";
import { enter, startBoth } from "../support/cluster.mjs";
import { scratchFile, serve } from "../support/daemon.mjs";
import { assertNear, ball, crash, eventually, ground } from "./support.mjs";

const car = (name, z) => ball({ name, mass: 1, position: [0, 0.5, z], linearDamping: 4 });
const seat = (name) => ({ name, inputs: [{ name: "push", bodyName: name, force: [20] }] });
const game = (dimension = 3) => ({
  dimension,
  materials: [{ name: "default", friction: 0 }],
  bodies: [ground, car("red", 0), car("blue", 5)],
  seats: [seat("red"), seat("blue")],
});

async function join(t, address) {
  const client = await connect(address);
  t.after(() => client.close());
  return client;
}

/** A driver in the red seat. Its budget is endless, since the machine may be busy. */
async function play(t, address, options = {}) {
  const client = await join(t, address);
  const corrected = new Set();
  const onCorrection = (distances) => [...distances.keys()].map((id) => corrected.add(id));
  const prediction = await predict(client, { budget: Infinity, onCorrection, ...options });
  await client.sit("red");
  let before = performance.now();
  const until = (condition) =>
    eventually(() => {
      const now = performance.now();
      client.world.advance((now - before) / 1000);
      before = now;
      return condition();
    });
  const shown = (name) => [...client.world.find(name).pose.position];
  return { client, prediction, corrected, until, shown };
}

/** Pauses the world, and waits until the driver shows exactly what the daemon has. */
async function assertAgrees(admin, { until, shown, client }) {
  await admin.pause({ paused: true });
  const { bodies, tick } = await admin.getState();
  const isExact = ({ name, position }) => shown(name).join() === position.join();
  await until(() => client.world.shownTick === Number(tick) && bodies.slice(1).every(isExact));
}

async function assertDrivesOn(admin, driver) {
  await driver.until(() => driver.prediction.isActive);
  const [start] = driver.shown("red");
  const { tick } = driver.client.world;
  await driver.until(
    () => driver.shown("red")[0] > start + 1 && driver.client.world.tick > tick + 70,
  );
  await assertAgrees(admin, driver);
  assert.deepEqual([driver.prediction.isActive, driver.prediction.divergences], [true, 0]);
}

for (const dimension of [3, 4]) {
  test(`in ${dimension}D it keeps the daemon's bits, whatever others do, with no snapshots`, async (t) => {
    const daemon = await serve(t, game(dimension));
    const admin = await join(t, daemon.url);
    const driver = await play(t, `${daemon.url}?role=driver`);
    driver.client.on("snapshot", () => assert.fail("a follower got a snapshot"));
    driver.client.drive({ push: 1 });
    await admin.sit("blue");
    await admin.input({ values: [-1] });
    await admin.schedule({
      delay: 5,
      commands: [{ spawn: ball({ name: "late", position: [0, 3, -5] }) }],
    });
    await admin.addJoint({ kind: "DRAG", bodyName: "blue", target: [0, 2, 5] });
    await assertDrivesOn(admin, driver);
  });
}

test("its own input and grab show while the daemon has told it nothing", async (t) => {
  const daemon = await serve(t, game());
  const cable = await Cable.lay(t, daemon.port);
  const { client, until, shown } = await play(t, `${cable.url}?role=player`);
  const lead = () => client.world.shownTick - client.world.tick;
  await until(() => lead() > 0 && lead() < 15);
  cable.mute();
  client.drive([1]);
  client.addJoint({ kind: "DRAG", bodyName: "blue", target: [0, 9, 5] }).catch(() => {});
  await until(() => shown("red")[0] > 0 && shown("blue")[1] > 0.51);
});

/**
 * A paused world that the driver takes for a running one. It thus runs ahead as far as it may, and
 * the test decides when the daemon ticks.
 */
async function farAhead(t, scene, { role = "driver", ...options } = {}) {
  const daemon = await serve(t, scene, "--paused");
  const cable = await Cable.lay(t, daemon.port);
  const admin = await join(t, daemon.url);
  const driver = await play(t, `${cable.url}?role=${role}`, options);
  const { world } = driver.client;
  world.paused = false;
  const confirm = async (ticks) => {
    const state = await admin.step({ ticks });
    await eventually(() => world.tick === Number(state.tick));
    await eventually(() => {
      world.advance(10);
      return world.shownTick === world.tick + 30;
    });
    return state;
  };
  await confirm(0);
  return { ...driver, admin, cable, confirm };
}

test("inputs that come in time are never corrected, and another's push is blended in", async (t) => {
  const { client, admin, confirm, corrected, shown, until } = await farAhead(t, game());
  for (const push of [1, -0.5, 0, 1]) {
    await client.input({ values: [push], tick: client.world.shownTick });
    await confirm(17);
  }
  assert.ok(shown("red")[0] > 0.5);
  assert.deepEqual([...corrected], []);

  await admin.impulse({ body: 3, linear: [8] });
  await client.listWorlds();
  client.world.advance(0);
  assert.deepEqual([...corrected], [3]);
  assertNear(shown("blue")[0], 0, 1e-5);
  await until(() => Math.abs(shown("blue")[0] - 2 * (1 - Math.exp(-2))) < 0.05);

  await admin.changeBody({ id: 3, position: [50, 0.5], velocity: [0] });
  await client.listWorlds();
  client.world.advance(0);
  assertNear(shown("blue")[0], 50, 1e-3);
});

test("a grab, its moves and its end show before the daemon has them, and need no correction", async (t) => {
  const scene = game();
  scene.bodies.push(ball({ name: "theirs", position: [0, 0.5, -5], owner: "somebody" }));
  const { client, cable, confirm, corrected, shown } = await farAhead(t, scene, { role: "player" });
  /** The command arrives at the very tick that was shown when it was sent. */
  const showsEarly = async (send, check) => {
    const release = cable.hold();
    const reply = send();
    const { bodies } = await confirm(30);
    check(shown("blue"), bodies[2].position);
    release();
    return reply;
  };
  const id = await showsEarly(
    () => client.addJoint({ kind: "DRAG", bodyName: "blue", target: [0, 2, 5] }),
    (here, there) => assertNear([here[1], there[1]], [2, 0.5], 0.2),
  );
  await showsEarly(
    () => client.changeJoint({ id, target: [2, 2, 5] }),
    (here, there) => assertNear([here[0], there[0]], [2, 0], 0.2),
  );
  await showsEarly(
    () => client.removeJoint(id),
    (here, there) => assert.ok(here[1] < there[1] - 0.5),
  );
  await confirm(30);
  assert.deepEqual([...corrected], []);

  const refused = showsEarly(
    () => client.addJoint({ kind: "DRAG", bodyName: "theirs", target: [0, 2, -5] }),
    () => assertNear(shown("theirs")[1], 0.5, 0.01),
  );
  await assert.rejects(refused, { code: "FORBIDDEN" });
});

test("an event fires once, however often its tick is run again or shifted", async (t) => {
  const scene = game();
  scene.bodies[2].position[1] = 1.2;
  const heard = [];
  const { admin, confirm } = await farAhead(t, scene, {
    events: { kinds: ["CONTACT_BEGIN"], bodies: [3] },
    onEvents: ({ tick }) => heard.push(tick),
  });
  assert.equal(heard.length, 1);
  await admin.impulse({ body: 3, linear: [0, 0.5] });
  for (let round = 0; round < 20; round++) await confirm(3);
  assert.equal(heard.length, 1);
});

test("a divergence heals, and one that keeps coming back ends in snapshots", async (t) => {
  const daemon = await serve(t, game(), "--paused");
  const admin = await join(t, daemon.url);
  const client = await join(t, daemon.url);
  // Before the prediction hears of them.
  client.on("records", ({ records }) => {
    for (const [at, bytes] of records.entries()) {
      const record = fromBinary(proto.RecordSchema, bytes);
      if (record.entry.value?.command?.case !== "impulse") continue;
      record.entry.value.command.value.linear = [0, 0, 1];
      records[at] = toBinary(proto.RecordSchema, record);
    }
  });
  const prediction = await predict(client, { budget: Infinity });
  for (let round = 1; round <= 3; round++) {
    await admin.impulse({ body: 2, linear: [1] });
    const { position } = (await admin.step({ ticks: 60 })).bodies[1];
    await eventually(() => {
      client.world.advance(1);
      const [x, , z] = client.world.find("red").pose.position;
      return prediction.divergences === round && Math.hypot(x - position[0], z) < 0.01;
    });
  }
  assert.match(prediction.fallback, /keeps diverging from the server: at tick 180, the hash is/);
});

test("a client that is too slow, lacks the engine or has another version gets snapshots", async (t) => {
  const daemon = await serve(t, game());
  const reasons = [];
  const onFallback = (reason) => reasons.push(reason);
  const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600);
  for (const options of [{ budget: 0, onEvents: stall }, { wasmFolder: "file:///nowhere" }]) {
    const admin = await join(t, daemon.url);
    await admin.reset();
    const { client, until, shown } = await play(t, daemon.url, { onFallback, ...options });
    await admin.spawn(ball({ position: [0, 0.6, -5] }));
    await until(() => !client.world.predictor);
    await client.next("snapshot");
    client.drive([1]);
    await until(() => shown("red")[0] > 0.1);
    await client.sit("");
  }
  assert.match(reasons.join(), /cannot keep up with the world,cannot load the engine from/);
  const other = await join(t, daemon.url);
  await assert.rejects(other.follow({ simulation: 1 }), /is 1, but this server computes with/);
  await other.next("snapshot");
});

test("it carries on through a reset, a time unseen and a broken connection", async (t) => {
  const daemon = await serve(t, game(), "--data", scratchFile("data"));
  const cable = await Cable.lay(t, daemon.port);
  const admin = await join(t, daemon.url);
  const driver = await play(t, `${cable.url}?role=driver`);
  driver.client.drive([1]);
  const replaced = driver.client.next("welcome");
  await admin.reset({ scene: game(4), paused: true });
  await replaced;
  await driver.until(() => driver.prediction.isActive);
  await admin.step({ ticks: 1000 });
  await eventually(() => !driver.prediction.isActive);
  await assertAgrees(admin, driver);

  await admin.pause({ paused: false });
  cable.cut();
  await driver.client.next("welcome");
  await assertDrivesOn(admin, driver);
});

test("a match carries on across a failover, for a driver and for a relay's spectator", async (t) => {
  const { cluster } = await startBoth(t);
  const flags = ["--anonymous", "admin"];
  const owner = await cluster.startNode(game(), ...flags);
  const other = await cluster.startNode(game(), ...flags);
  // The token is made on one node, stored beside the first, and shown to the other.
  await cluster.run("token", "create", "--role", "viewer");
  const lobby = await join(t, owner.url);
  const { token } = await eventually(async () => {
    const made = await lobby.createToken({ seat: "red" });
    return made.stored && made;
  });
  assert.equal((await enter(other, "default", token)).welcome.onlySeat, "red");
  const driver = await play(t, `${other.url}/#token=${token}`);
  const spectator = await join(t, `${other.url}?role=viewer`);
  const watching = await predict(spectator, { budget: Infinity });
  driver.client.drive([1]);
  await driver.until(() => driver.shown("red")[0] > 3);
  // The world comes back as of its last durable command.
  await driver.client.input({ values: [1] });
  const welcomed = driver.client.next("welcome");
  await crash(owner);
  await welcomed;
  assert.ok(driver.shown("red")[0] > 0.5);
  const admin = await join(t, other.url);
  await assertDrivesOn(admin, driver);
  await eventually(() => {
    spectator.world.advance(1);
    const [x] = spectator.world.find("red").pose.position;
    return watching.isActive && x === driver.shown("red")[0];
  });
  assert.equal(watching.divergences, 0);
});
