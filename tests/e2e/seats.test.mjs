// Seats and their inputs, a game's data, and who is vouched for.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { rotorwire, scratchFile, serve, startDaemon } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  box,
  crash,
  DIMENSIONS,
  eventually,
  floating,
  ground,
  sceneOf,
  serveBriefly,
  step,
} from "./support.mjs";

const push = { name: "push", body: 1, force: [60] };
const kick = { name: "kick", body: 2, impulse: [1], min: 0, cooldown: 0.5 };
const game = {
  ...floating(2),
  seats: [
    { name: "red", inputs: [push, kick] },
    { name: "blue", reserved: true },
  ],
};
// So that the first does not run into the second.
game.bodies[1].position = [0, 5];

let daemon, admin;
before(async () => {
  daemon = await startDaemon(game, "--paused");
  admin = await daemon.connect({ query: { quiet: "true" } });
});
after(() => daemon.stop());

/** An empty world comes between, so that nobody keeps a seat. */
async function load(scene) {
  await admin.command({ reset: { scene: {} } });
  await admin.command({ reset: { scene } });
}

async function driverIn(seat, scene = game, options = {}) {
  await load(scene);
  const driver = await daemon.connect({ query: { role: "driver" }, ...options });
  await driver.command({ sit: seat });
  return driver;
}

const input = (driver, values, tick = 0) => driver.command({ input: { values, tick } });
const speedAfter = async (ticks, id = 1) => bodyOf(await step(admin, ticks), id).velocity[0];
const drivers = async (client = admin) =>
  (await sceneOf(client)).seats.map(({ driver }) => driver ?? 0);

test("an input is clamped, holds until the next, and is not announced", async () => {
  const driver = await driverIn("red");
  const heard = driver.received("changes").length;
  await input(driver, [1e9]);
  assertNear(await speedAfter(10), 10, 1e-4);
  await input(driver, [-0.5]);
  assertNear(await speedAfter(10), 5, 1e-4);
  await input(driver, []);
  assertNear(await speedAfter(10), 5, 1e-4);
  await driver.state();
  assert.equal(driver.received("changes").length, heard);
});

test("it adds to the body's own force, and leaves that as it was", async () => {
  const driver = await driverIn("red");
  await admin.command({ changeBody: { id: 1, force: [6] } });
  await input(driver, [1]);
  assertNear(await speedAfter(10), 11, 1e-4);
  assert.deepEqual((await sceneOf(admin)).bodies[0].force, [6, 0, 0]);
});

test("it goes neutral when its driver falls silent, gets up or leaves", async () => {
  const driver = await driverIn("red");
  await input(driver, [0.5]);
  assertNear(await speedAfter(200), 60, 1e-2);
  await input(driver, [1]);
  await driver.command({ sit: "" });
  assertNear(await speedAfter(5), 60, 1e-2);
  await assertRefused(driver, { input: {} }, "FORBIDDEN", /has no seat; take one with "sit"/);
  await driver.command({ sit: "red" });
  await input(driver, [1]);
  driver.close();
  await eventually(async () => (await drivers())[0] === 0);
  assertNear(await speedAfter(5), 60, 1e-2);
});

test("it waits for its tick, gives way to an earlier one, and acts at once if late", async () => {
  const driver = await driverIn("red");
  await input(driver, [1], 5);
  await input(driver, [-1], 9);
  await input(driver, [0], 8);
  assert.equal(await speedAfter(5), 0);
  assertNear(await speedAfter(15), 3, 1e-4);
  await input(driver, [1], 2);
  assertNear(await speedAfter(1), 4, 1e-4);
});

test("a tap between two ticks kicks, and nothing shortens the cooldown", async () => {
  const driver = await driverIn("red");
  await input(driver, [0, 1]);
  await input(driver, [0, 0]);
  assert.equal(await speedAfter(1, 2), 1);
  await driver.command({ sit: "" });
  await driver.command({ sit: "red" });
  await input(driver, [0, 1]);
  assert.equal(await speedAfter(29, 2), 1);
  assert.equal(await speedAfter(1, 2), 2);
  await input(driver, [0, -1]);
  assert.equal(await speedAfter(60, 2), 2);
});

for (const dimension of DIMENSIONS) {
  test(`an amount in the body's frame turns with the body in ${dimension}D`, async () => {
    const planes = (dimension * (dimension - 1)) / 2;
    const rotation = Array.from({ length: planes }, (_, i) => 0.9 - 0.3 * i);
    // The engine places these parts, which shows where the body's x and y point.
    const parts = [[3], [0, 3]].map((position) => ball({ position }));
    const bodies = [
      ball({ mass: 1, rotation, position: [0, 50] }),
      { kind: "STATIC", rotation, compound: { parts } },
    ];
    const inputs = [
      { body: 1, local: true, force: [60] },
      { body: 1, local: true, impulse: [0, 1] },
      { body: 1, local: true, angularImpulse: [1] },
    ];
    const scene = { dimension, gravity: [0], bodies, seats: [{ name: "red", inputs }] };
    const after = async (values) => {
      await load(scene);
      await admin.command({ input: { seat: "red", values } });
      return bodyOf(await step(admin, 1), 1);
    };
    const [x, y] = [(await after([1])).velocity, (await after([0, 1])).velocity];
    for (const [part, direction] of [x, y].entries()) {
      const { hit } = await admin.command({ rayCast: { origin: [0], direction } });
      assert.equal(hit.part ?? 0, part);
      assertNear(hit.distance, 2.5, 1e-3);
    }
    const plane = x.flatMap((_, j) => x.slice(0, j).map((_, i) => x[i] * y[j] - x[j] * y[i]));
    const { spin } = await after([0, 0, 1]);
    assertNear(
      spin.map((part) => part / Math.hypot(...spin)),
      plane,
      1e-3,
    );
  });
}

test("inputs drive a motor, an effort, a spring and a character", async () => {
  const slider = (body, fields) => ({ kind: "SLIDER", body, ...fields });
  const walker = { position: [0, 0.5, 9], character: {} };
  const driver = await driverIn("red", {
    bodies: [...[2, 4, 6].map((y) => box({ mass: 1, position: [0, y] })), ball(walker), ground],
    joints: [slider(1, { maxForce: 1e4 }), slider(2), slider(3, { stiffness: 400, damping: 40 })],
    seats: [
      {
        name: "red",
        inputs: [
          { joint: 1, motorSpeed: 2 },
          { joint: 2, effort: 3 },
          { joint: 3, rest: 1 },
          { body: 4, walk: [4] },
          { body: 4, jump: 5 },
        ],
      },
    ],
  });
  await input(driver, [1, 1, -1, 0.5]);
  const moving = await step(admin, 60);
  assertNear(
    [moving.joints[0].speed, moving.joints[1].speed, moving.joints[2].position],
    [2, 3, -1],
    0.02,
  );
  assertNear(bodyOf(moving, 4).position[0], 2, 0.05);
  await input(driver, [0, 0, 0, 0, 1]);
  const later = await step(admin, 30);
  assertNear([later.joints[0].speed ?? 0, later.joints[1].speed], [0, 3], 0.02);
  assertNear(bodyOf(later, 4).position.slice(0, 2), [2, 0.5 + 2.5 - 9.81 / 8], 0.1);
});

test("a seat takes one driver, and a token decides who may have which", async () => {
  const driver = await driverIn("red");
  const other = await daemon.connect({ query: { role: "driver" } });
  await assertRefused(other, { sit: "red" }, "UNAVAILABLE", /^sit: the seat "red" is taken/);
  await assertRefused(other, { sit: "blue" }, "FORBIDDEN", /"blue" is reserved/);
  await assertRefused(other, { sit: "x" }, "NOT_FOUND", /no seat "x" \(the seats are red, blue\)/);
  const theft = { input: { seat: "red", values: [1] } };
  await assertRefused(other, theft, "FORBIDDEN", /only an admin may drive a seat/);
  const { token, id } = (await admin.command({ createToken: { seat: "blue" } })).token;
  const invited = await daemon.connect({ token });
  await driver.command({ sit: "" });
  await assertRefused(invited, { sit: "red" }, "FORBIDDEN", /token is for the seat "blue"/);
  await invited.command({ sit: "blue" });
  // The same person again, whose first connection has not been found dead yet.
  const again = await (await daemon.connect({ token })).command({ sit: "blue" });
  assert.deepEqual(await drivers(), [0, again.id]);
  assert.equal((await sceneOf(admin)).seats[1].identity, id);
  await assertRefused(invited, { input: {} }, "FORBIDDEN", /has no seat/);
  await admin.command({ reset: {} });
  assert.deepEqual(await drivers(), [0, again.id]);
});

test("NaN, too many values, far ticks and floods get clear errors", async () => {
  const driver = await driverIn("red");
  const saved = async () => (await admin.command({ save: {} })).checkpoint;
  const before = await saved();
  for (const [given, message] of [
    [{ values: [1, "NaN"] }, /input.values\[1\] .*finite/],
    [{ values: ["Infinity"] }, /input.values\[0\] .*finite/],
    [{ values: [1, 1, 1] }, /values has 3 numbers, but the seat takes 2/],
    [{ values: [1], tick: 121 }, /tick is 121, but may be at most 120 after the world's/],
    [{ values: [1], tick: "18446744073709551615" }, /may be at most 120 after/],
  ]) {
    await assertRefused(driver, { input: given }, "INVALID", message);
  }
  assert.equal(await saved(), before);
  for (const [command, message] of [
    [{ input: { values: [1] } }, "input: a client may send 250 of these a second"],
    [{ sit: "red" }, "sit: a client may send 10 of these a second"],
  ]) {
    const flood = () => Promise.all(Array.from({ length: 100 }, () => driver.request(command)));
    const { error } = await eventually(async () => (await flood()).find(({ error }) => error));
    assert.deepEqual(error, { code: "LIMIT", message });
  }
  const commands = Array(257).fill({ input: { seat: "red", tick: 100 } });
  await assertRefused(admin, { batch: { commands } }, "LIMIT", /256 inputs of this seat already/);
});

test("a seat that makes no sense is refused, with the place", async () => {
  await load({ ...game, joints: [{ kind: "WELD", body: 1 }] });
  for (const [fields, code, message] of [
    [{ name: "" }, "INVALID", /name is missing/],
    [{ name: "red" }, "INVALID", /"red" is already the name of a seat/],
    [{ timeout: -1 }, "INVALID", /timeout must be from 0/],
    [{ inputs: Array(33).fill({}) }, "LIMIT", /inputs/],
    [{ inputs: [{}, { force: [1] }] }, "INVALID", /inputs\[1\].body is missing/],
    [{ inputs: [{ effort: 1 }] }, "INVALID", /joint is missing/],
    [{ inputs: [{ body: 9 }] }, "NOT_FOUND", /body: no rigid body 9/],
    [{ inputs: [{ bodyName: "car" }] }, "NOT_FOUND", /bodyName/],
    [{ inputs: [{ body: 1, force: [1, 2, 3, 4] }] }, "INVALID", /force has 4 numbers/],
    [{ inputs: [{ body: 1, force: [1e5], max: 100 }] }, "INVALID", /force/],
    [{ inputs: [{ body: 1, walk: [1] }] }, "INVALID", /walk is only for a character/],
    [{ inputs: [{ joint: 1, motorSpeed: 1 }] }, "INVALID", /motorSpeed/],
    [{ inputs: [{ min: 0.5 }] }, "INVALID", /min must be from -1e\+06 to 0/],
  ]) {
    await assertRefused(admin, { addSeat: { name: "new", ...fields } }, code, message);
  }
});

test("seats come and go while a world runs, and outlast their bodies", async () => {
  const driver = await driverIn("red");
  await input(driver, [1]);
  const changed = driver.next("changes");
  const commands = [
    { addSeat: { name: "green" } },
    { removeSeat: "green" },
    { removeSeat: "blue" },
    { addSeat: { name: "blue", inputs: [push] } },
  ];
  const undone = [...commands, { input: { seat: "red" } }, { remove: { body: 9 } }];
  await assertRefused(admin, { batch: { commands: undone } }, "NOT_FOUND", /no body 9/);
  assertNear(await speedAfter(3), 3, 1e-4);
  await admin.command({ batch: { commands } });
  const { seats, removedSeats } = await changed;
  assert.deepEqual([removedSeats, seats.map(({ name }) => name)], [["green", "blue"], ["blue"]]);
  await admin.command({ remove: { body: 1 } });
  await step(admin, 1);
  const scene = await sceneOf(admin);
  assert.deepEqual(scene.seats[0].inputs, [{ name: "push" }, kick]);
  await admin.command({ restore: await admin.command({ save: {} }).then(onlyCheckpoint) });
  await load(scene);
});

const onlyCheckpoint = ({ checkpoint }) => ({ checkpoint });

test("a checkpoint keeps held values, waiting inputs, cooldowns and data", async () => {
  const driver = await driverIn("red", { ...game, data: "0:0" });
  await input(driver, [1, 1]);
  await step(admin, 10);
  await input(driver, [-1, 1], 25);
  const saved = onlyCheckpoint(await admin.command({ save: {} }));
  const { hash } = await step(admin, 50);
  const fixture = readFileSync(new URL("fixtures/checkpoint-v2.bin", import.meta.url), "base64");
  await admin.command({ restore: saved });
  assert.equal((await step(admin, 50)).hash, hash);
  await admin.command({ restore: { checkpoint: fixture } });
  assertNear([await speedAfter(50), await speedAfter(0, 2)], [-10, 2], 1e-3);
  assert.equal((await sceneOf(admin)).data, "0:0");
});

test("data on the world, bodies and seats is announced and limited", async () => {
  const driver = await driverIn("red");
  const text = '{"score": "<b>1</b>\u00e9"}';
  const rope = { rope: { from: [0, 9], to: [1, 9], count: 3 } };
  const commands = [
    { setData: { data: text } },
    { setData: { seat: "red", data: "Ann" } },
    { changeBody: { id: 1, data: "car" } },
    { spawnSoft: { ...rope, data: "net" } },
  ];
  const changed = driver.next("changes");
  await admin.command({ batch: { commands } });
  const heard = await changed;
  const scene = await sceneOf(driver);
  for (const holders of [
    [heard, heard.seats[0], heard.changed[0], heard.addedSoft[0]],
    [scene, scene.seats[0], scene.bodies[0], scene.softBodies[0]],
  ]) {
    assert.deepEqual(
      holders.map(({ data }) => data),
      [text, "Ann", "car", "net"],
    );
  }
  const data = "x".repeat(1025);
  for (const command of [
    { setData: { data: "x".repeat(65_537) } },
    { setData: { seat: "red", data } },
    { changeBody: { id: 1, data } },
    { spawn: ball({ data }) },
    { changeSoft: { id: 3, data } },
  ]) {
    await assertRefused(admin, command, "LIMIT", /data/);
  }
  const cleared = driver.next("changes");
  await admin.command({ setData: {} });
  assert.equal((await cleared).data, "");
});

test("a client that calls itself the referee is shown as what it is", async () => {
  const watcher = await driverIn("red");
  await watcher.command({ subscribe: { presence: true } });
  const { token, id: identity } = (await admin.command({ createToken: { role: "PLAYER" } })).token;
  const heard = ["presence", "said", "changes"].map((kind) => watcher.next(kind));
  const impostor = await daemon.connect({ token, query: { name: "referee" } });
  await impostor.command({ say: { text: "9:0" } });
  await impostor.command({ spawn: ball() });
  const [{ joined }, said, changes] = await Promise.all(heard);
  const vouched = { id: joined[0].id, name: "referee", identity, role: "PLAYER" };
  assert.deepEqual([joined[0], said.sender, changes.sender], [vouched, vouched, vouched]);
  const ruling = watcher.next("changes");
  await admin.command({ setData: { data: "1:0" } });
  assert.equal((await ruling).sender.role, "ADMIN");
});

test("a match replays, and recovers from a crash, to the same hash", async (t) => {
  const [recording, data] = [scratchFile("match.rec"), scratchFile("data")];
  const host = await serveBriefly(t, game, "--record", recording, "--data", data);
  const referee = await host.connect();
  for (let visit = 0; visit < 2; visit++) {
    const driver = await host.connect({ query: { role: "driver" } });
    await driver.command({ sit: "red" });
    for (let i = 0; i < 6; i++) {
      const { tick } = await driver.next("snapshot");
      await input(driver, [Math.cos(i), i % 2], Number(tick ?? 0) + i);
    }
    if (visit === 0) await driver.command({ sit: "" });
  }
  await referee.command({ pause: { paused: true } });
  const { hash, bodies } = await step(referee, 60);
  assert.ok(bodies.every(({ velocity }) => velocity[0] !== 0));
  await crash(host);
  assert.equal(JSON.parse(rotorwire("replay", recording).stdout).hash, hash);
  const successor = await (await serve(t, game, "--data", data)).connect();
  assert.equal((await successor.state()).hash, hash);
  assert.deepEqual(await drivers(successor), [0, 0]);
});
