import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rotorwire, scenePath, serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  DIMENSIONS,
  floating,
  ground,
  run,
  sceneOf,
  step,
  worldNames,
} from "./support.mjs";

const shipped = (name) => fileURLToPath(new URL(`../../scenes/${name}.json`, import.meta.url));
const named = (things, name) => things.find((thing) => thing.name === name);
const idsOf = (things = []) => things.map(({ id }) => id);

/** Bodies 1 to 3 of 1 kg hang in a row of rods, which are joints 1 to 3. */
const mobile = {
  dimension: 2,
  bodies: ["top", "middle", "bottom"].map((name, i) =>
    ball({ name, mass: 1, position: [0, -2 * (i + 1)] }),
  ),
  joints: [
    { kind: "ROD", bodyName: "top", baseAnchor: [0] },
    { kind: "ROD", bodyName: "middle", base: 1 },
    { kind: "ROD", name: "last", body: 3, baseName: "middle" },
  ],
};

async function join(t, scene, options) {
  return (await serve(t, scene, "--paused")).connect(options);
}

test("a scene's joints carry its bodies, also when it is lifted", () => {
  for (const dimension of [2, 5]) {
    const { joints } = run(mobile, 20, "--dimension", String(dimension));
    assertNear(
      joints.map(({ force }) => force[1]),
      [3 * 9.81, 2 * 9.81, 9.81],
      0.01,
    );
    assertNear(named(joints, "last").position, 2, 1e-4);
    assert.equal(joints[0].torque.length, (dimension * (dimension - 1)) / 2);
  }
});

test("a bad joint in a scene is refused with its place and its cause", () => {
  const bodies = [ball({ name: "twin" }), ball({ name: "twin" }), ball()];
  for (const [joint, message] of [
    [{ body: 7 }, /joints\[1\]\.body: no body 7/],
    [{}, /joints\[1\]\.body is missing/],
    [{ body: 1, base: 1 }, /joints\[1\]\.base .*itself/],
    [{ bodyName: "twine" }, /joints\[1\]\.bodyName: no body is named "twine"/],
    [{ body: 3, baseName: "twin" }, /baseName: bodies 1 and 2 are both named "twin"/],
    [{ id: 4, body: 1 }, /joints\[1\]\.id: 4 is already the id of joints\[0\]/],
    [{ kind: "slider", body: 1, axis: [0] }, /axis must be a direction, but is zero/],
    [{ kind: "hinge", body: 1, plane: [1, 0, 0, 1] }, /plane has 4 numbers/],
    [{ kind: "weld", body: 1, motorSpeed: 1 }, /motorSpeed is not for a weld/],
    [{ kind: "rope", body: 1 }, /baseAnchor is missing/],
    [{ body: 1, anchor: ["NaN"] }, /anchor\[0\].*finite/],
    [{ body: 1, anchor: [1], onBody: {} }, /onBody cannot be given together/],
  ]) {
    const result = rotorwire("check", scenePath({ bodies, joints: [{ id: 4, body: 3 }, joint] }));
    assert.equal(result.status, 1);
    assert.match(result.stderr, message);
  }
});

test("the scene that a world gives back goes on as the world does", async (t) => {
  const client = await join(t, shipped("hinge-4d"));
  await step(client, 50);
  const copy = run(await sceneOf(client), 50);
  const state = await step(client, 50);
  for (const [i, { position, rotor }] of state.bodies.entries()) {
    assertNear(copy.bodies[i].position, position, 1e-3);
    assertNear(copy.bodies[i].rotor, rotor, 1e-3);
  }
});

test("joints are added, changed and removed, and every client hears of it", async (t) => {
  const daemon = await serve(t, floating(2), "--paused");
  const [actor, watcher] = [await daemon.connect(), await daemon.connect({ json: true })];
  await actor.command({ changeBody: { id: 2, name: "wheel" } });
  const { id } = await actor.command({ addJoint: { kind: "HINGE", bodyName: "wheel" } });
  await actor.command({ changeJoint: { id, motorSpeed: 2, maxForce: 100 } });
  assertNear((await step(actor, 30)).joints[0].position, 1, 0.01);
  await actor.command({ changeJoint: { id, upper: 1.5 } });
  assertNear((await step(actor, 60)).joints[0].position, 1.5, 0.001);
  const [welcomed] = (await daemon.connect()).received("welcome")[0].scene.joints;
  assert.deepEqual(
    [welcomed.upper, welcomed.motorSpeed, welcomed.onBase.position],
    [1.5, 2, [2, 0, 0]],
  );
  await actor.command({ changeJoint: { id, upper: 1e30 } });
  assertNear((await step(actor, 10)).joints[0].speed, 2, 0.001);

  await assertRefused(actor, { changeJoint: { id, base: 1 } }, "INVALID", /base: cannot change/);
  await actor.command({ removeJoint: id });
  await assertRefused(actor, { removeJoint: id }, "NOT_FOUND", /no joint 1/);
  await watcher.state();
  const heard = watcher.received("changes").slice(1);
  assert.deepEqual(
    heard.map(({ joints, removedJoints }) => joints?.[0].upper ?? removedJoints),
    [undefined, 1.5, undefined, [id]],
  );
});

test("clients hear of joints that break or go with their body", async (t) => {
  const client = await join(t, { ...mobile, bounds: { min: [-9, -9] } });
  await client.command({ subscribe: { events: { kinds: ["JOINT_BROKEN"] } } });
  await client.command({ changeJoint: { id: 2, breakForce: 15 } });
  await step(client, 120);
  const [broken] = client.received("events")[0].events;
  assert.deepEqual([broken.joint, broken.a, broken.b], [2, 2, 1]);
  await client.command({ remove: { body: 1 } });
  assert.deepEqual(
    client.received("changes").flatMap(({ removedJoints }) => removedJoints ?? []),
    [2, 3, 1],
  );
});

test("a batch with joints applies whole or not at all", async (t) => {
  const client = await join(t, mobile);
  await client.command({ removeJoint: 3 });
  const before = await client.state();
  const start = [{ spawn: ball({ name: "new" }) }, { addJoint: { body: 4, base: 3 } }];
  for (const [rest, message] of [
    [[{ remove: { body: 1 } }, { changeJoint: { id: 2, length: 1 } }], /no joint 2/],
    [[{ addJoint: { id: 4, body: 1 } }], /must be above 4/],
    [[{ spawn: ball({ name: "top" }) }, { addJoint: { bodyName: "top" } }], /both named/],
  ]) {
    const { error } = await client.request({ batch: { commands: [...start, ...rest] } });
    assert.match(error.message, message);
  }
  assert.deepEqual(await client.state(), before);
  const rest = [{ changeJoint: { id: 2, length: 1 } }, { changeJoint: { id: 4, name: "tie" } }];
  await client.command({ batch: { commands: [...start, ...rest] } });
  assert.deepEqual(idsOf((await client.state()).joints), [1, 2, 4]);
});

test("a drag joint follows its client's target, and goes when the client does", async (t) => {
  const daemon = await serve(t, { dimension: 4, bodies: [ground, ball()] }, "--paused");
  const [holder, other] = [await daemon.connect(), await daemon.connect()];
  await holder.command({ subscribe: { presence: true } });
  const grab = { addJoint: { kind: "DRAG", body: 2 } };
  await assertRefused(holder, { addJoint: { kind: "DRAG", body: 1 } }, "INVALID", /not dynamic/);
  const { id } = await holder.command(grab);
  await holder.command({ changeJoint: { id, target: [1, 3, 0, 2] } });
  assertNear(bodyOf(await step(other, 60), 2).position, [1, 3, 0, 2], 0.02);
  assert.equal(other.received("changes")[0].joints[0].holder, holder.received("presence")[0].you);
  assert.equal((await sceneOf(other)).joints, undefined);

  await holder.command({ schedule: { delay: 1, commands: [grab] } });
  const own = await other.command(grab);
  const released = other.next("changes", ({ removedJoints }) => removedJoints);
  holder.close();
  assert.deepEqual((await released).removedJoints, [id]);
  assert.deepEqual(idsOf((await step(other, 2)).joints), [own.id]);
});

test("the dominoes all fall", () => {
  const dominoes = run(shipped("dominoes"), 900).bodies.slice(2);
  assert.ok(dominoes.every(({ position }) => position[1] < 0.3));
});

test("the cradle passes a swing from its first ball to its last", () => {
  const balls = run(shipped("cradle"), 125).bodies.slice(1);
  assertNear(
    balls.map(({ position }) => position[0]),
    [-2, -1, 0, 1, 2 + 4 * Math.sin(0.8)],
    0.1,
  );
});

test("the chain holds its weight at the bottom of the swing", () => {
  const [x, y] = named(run(shipped("chain"), 115).bodies, "weight").position;
  assertNear(Math.hypot(x, y - 11.5), 10.6, 0.1);
});

test("the cart brings its load over the bumps", () => {
  const [x, y] = named(run(shipped("cart"), 360).bodies, "load").position;
  assert.ok(x > 2.5 && y > 1.2, `the load is at ${x}, ${y}`);
});

test("two 4D hinges make a double rotation", () => {
  const { spin } = named(run(shipped("hinge-4d"), 200).bodies, "tesseract");
  assertNear(spin, [0.5, 0, 0, 0, 0, 0.8], 0.001);
});

/** Three bars along x, hinged to the world and to each other, with the last joint listed first. */
const arm = (dimension, fields = [{}, {}, {}]) => ({
  dimension,
  gravity: [0],
  bodies: [0, 1, 2].map((i) => ball({ ball: { radius: 0.1 }, mass: 1, position: [i + 1] })),
  joints: [2, 0, 1].map((i) => ({
    id: i + 1,
    kind: "HINGE",
    body: i + 1,
    base: i,
    anchor: [i],
    ...fields[i],
  })),
});

/** Where the tip of that arm is, and how it moves. */
function tipOf(angles, speeds) {
  const [position, velocity] = [
    [0, 0],
    [0, 0],
  ];
  let [angle, speed] = [0, 0];
  for (const i of [0, 1, 2]) {
    [angle, speed] = [angle + angles[i], speed + speeds[i]];
    position[0] += Math.cos(angle);
    position[1] += Math.sin(angle);
    velocity[0] -= speed * Math.sin(angle);
    velocity[1] += speed * Math.cos(angle);
  }
  return { position, velocity };
}

function assertPosed(state, angles, speeds) {
  const { position, velocity } = tipOf(angles, speeds);
  assertNear(state.bodies[2].position.slice(0, 2), position, 1e-5);
  assertNear(state.bodies[2].velocity.slice(0, 2), velocity, 1e-5);
  assertNear(
    state.joints.flatMap((joint) => [joint.position ?? 0, joint.speed ?? 0]),
    angles.flatMap((angle, i) => [angle, speeds[i]]),
    1e-5,
  );
}

test("a scene's joints put their bodies at their positions and speeds", () => {
  const [angles, speeds] = [
    [0.5, -8, 1],
    [1, 2, -3],
  ];
  const fields = angles.map((position, i) => ({ position, speed: speeds[i] }));
  for (const dimension of DIMENSIONS) assertPosed(run(arm(dimension, fields), 0), angles, speeds);
});

test("setting a joint moves what hangs on it", async (t) => {
  const client = await join(t, arm(3, [{}, { position: 7, speed: 2 }, {}]));
  await client.command({ changeJoint: { id: 1, position: 2 } });
  await client.command({ changeJoint: { id: 3, speed: -1 } });
  assertPosed(await client.state(), [2, 7, 0], [0, 2, -1]);
});

test("a slider whose body is held fast moves its base", () => {
  const { bodies } = floating(2);
  const joints = [
    { kind: "WELD", body: 1 },
    { kind: "SLIDER", body: 1, base: 2, axis: [0, 1], position: 3, speed: 1 },
  ];
  const state = run({ bodies, joints }, 0);
  assertNear(state.bodies[1].position, [2, -3, 0], 1e-6);
  assertNear(state.bodies[1].velocity, [0, -1, 0], 1e-6);
});

test("a reset's joints put together what its bodies took apart", async (t) => {
  const client = await join(t, arm(2));
  const [angles, speeds] = [
    [0.3, 0.2, -1],
    [1, 0, 2],
  ];
  const resets = {
    worlds: [0],
    bodies: [2],
    positions: [5, 5],
    joints: [3, 2, 1],
    jointPositions: angles.toReversed(),
    jointSpeeds: speeds.toReversed(),
  };
  await client.command({ lockstep: { worlds: await worldNames(client), resets } });
  assertPosed(await client.state(), angles, speeds);
});

test("a joint that cannot be set is refused, and nothing of the command is left", async (t) => {
  const scene = arm(3);
  scene.joints.push({ kind: "ROD", body: 3, baseAnchor: [3, 1] });
  const client = await join(t, scene);
  const before = await client.state();
  for (const [command, message] of [
    [{ changeJoint: { id: 2, position: 1, damping: 3 } }, /position.*in a loop/],
    [{ addJoint: { kind: "HINGE", body: 1, base: 3, speed: 1 } }, /speed.*in a loop/],
    [{ changeJoint: { id: 4, position: 1 } }, /for a hinge or a slider, not a rod/],
    [{ addJoint: { kind: "GEAR", leader: 1 } }, /follower.*missing/],
    [{ addJoint: { kind: "GEAR", leader: 1, follower: 4 } }, /follower.*hinge or a slider/],
    [{ addJoint: { kind: "GEAR", leader: 1, follower: 1 } }, /coupled to itself/],
    [{ addJoint: { kind: "GEAR", leader: 1, follower: 2, upper: 1 } }, /not for a gear/],
    [{ addJoint: { kind: "HINGE", body: 1, leader: 1 } }, /leader.*for a gear or a tendon/],
    [{ addJoint: { body: 1, lowerTwist: 1, upperTwist: 0 } }, /lowerTwist.*at most/],
    [{ changeJoint: { id: 1, torque: [1] } }, /torque.*not for a hinge/],
  ])
    await assertRefused(client, command, "INVALID", message);
  assert.deepEqual(await client.state(), before);
});

const gears = {
  ...floating(3),
  joints: [
    { kind: "HINGE", body: 1, motorSpeed: 20, maxForce: 100, armature: 0.1 },
    { kind: "HINGE", body: 2, base: 3 },
    { kind: "GEAR", leader: 1, follower: 2, ratio: 0.3 },
    { body: 3, maxForce: 50, armature: 1, lowerTwist: -1, upperTwist: 1, restRotation: [0, 1] },
  ],
};

test("gears stay in mesh through getScene, and follow a joint that is set", async (t) => {
  const client = await join(t, gears);
  const { joints } = await step(client, 100);
  assert.ok(joints[0].position > 30);
  const again = run(await sceneOf(client), 0).joints;
  assertNear([again[0].position, again[2].position ?? 0], [joints[0].position, 0], 1e-3);
  await client.command({ changeJoint: { id: 2, position: 3, speed: 0.6 } });
  const [leader] = (await client.state()).joints;
  assertNear([leader.position, leader.speed], [10, 2], 1e-4);
});

test("a checkpoint keeps armatures, ball joints and gears to the bit", async (t) => {
  const client = await join(t, gears);
  await step(client, 7);
  const { checkpoint } = await client.command({ save: {} });
  const { hash } = await step(client, 20);
  await client.command({ restore: { checkpoint } });
  assert.equal((await step(client, 20)).hash, hash);
});

test("a gear goes with either of its joints", async (t) => {
  const client = await join(t, gears);
  for (const [command, left] of [
    [{ removeJoint: 1 }, [2, 4]],
    [{ remove: { body: 3 } }, [1]],
    [{ changeJoint: { id: 1, breakTorque: 1e-3 } }, [2, 4]],
  ]) {
    await client.command({ reset: {} });
    await client.command(command);
    assert.deepEqual(idsOf((await step(client, 1)).joints), left);
  }
});

test("refused batches lose nothing that came after a joint was set", async (t) => {
  const scene = arm(3);
  // A savepoint of many bodies is kept for many commands.
  scene.bodies.push(...floating(2000).bodies.map((body) => ({ ...body, disabled: true })));
  const client = await join(t, scene);
  await client.command({ changeJoint: { id: 1, position: 1 } });
  await client.command({ changeBody: { id: 3, velocity: [1] } });
  const { hash } = await client.state();
  const commands = [{ remove: { body: 1 } }, { removeJoint: 9 }];
  for (let i = 0; i < 2; i++)
    await assertRefused(client, { batch: { commands } }, "NOT_FOUND", /9/);
  assert.equal((await client.state()).hash, hash);
});
