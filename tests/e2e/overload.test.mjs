// What a player overloads a world with is disabled, and nothing is deleted. bench/overload.mjs has
// the times.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createToken, scratchFile, serve } from "../support/daemon.mjs";
import { bystanders, OVERLOADS, quietScene } from "../support/overloads.mjs";
import {
  assertNear,
  assertRefused,
  ball,
  bodyOf,
  box,
  crash,
  eventually,
  floating,
  ground,
  HIGHEST_DIMENSION,
  sceneOf,
  serveBriefly,
  step,
} from "./support.mjs";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const batch = (commands) => ({ batch: { commands } });
const quiet = { json: true, query: { quiet: "true" } };

/** Sends an overload's commands until the daemon acts. Gives its notice, and what was accepted. */
async function overload(culprit, command) {
  const accepted = [];
  let round = 0;
  const notice = await eventually(async () => {
    const reply = await culprit.request(command(round++));
    if (!reply.error) accepted.push(...(reply.batch?.replies ?? [reply]).map(({ id }) => id));
    return culprit.received("changes").flatMap((changes) => changes.overloads ?? [])[0];
  });
  return { notice, accepted };
}

for (const name of ["welds", "thick cloths", "soft blocks in 5D", "locked boxes on one spot"]) {
  const { dimension, command } = OVERLOADS[name];
  test(`${name} are disabled, their player is told, and others keep their bodies`, async (t) => {
    const scene = quietScene(Math.min(dimension, HIGHEST_DIMENSION));
    const daemon = await serve(t, scene, "--anonymous=player");
    const [other, culprit] = [await daemon.connect(quiet), await daemon.connect(quiet)];
    await other.command(bystanders);
    const { notice, accepted } = await overload(culprit, command);
    assert.equal(notice.player, culprit.welcome.identity);
    assert.match(notice.message, /are disabled \(\d+ in all\), since/);
    assert.deepEqual(name === "welds" ? notice.joints : notice.bodies, accepted);
    assert.equal(name === "welds" ? notice.bodies : notice.joints, undefined);
    await assertRefused(culprit, { spawn: ball() }, "LIMIT", /has overloaded the world/);

    const { bodies, softBodies = [], joints = [] } = await sceneOf(other);
    const kept = [...bodies, ...softBodies, ...joints];
    assert.equal(kept.filter(({ disabled }) => !disabled).length, 51);
    assert.equal(kept.length, 51 + accepted.length);
    await eventually(
      async () => !(await other.request({ spawn: ball({ position: [-9, 1] }) })).error,
    );
  });
}

test("a world that was disabled in the middle of a tick recovers to the same state", async (t) => {
  const data = scratchFile("data");
  const token = createToken(data, "player");
  const daemon = await serveBriefly(t, quietScene(3), "--data", data, "--anonymous=admin");
  const [admin, culprit] = [await daemon.connect(quiet), await daemon.connect({ ...quiet, token })];
  await admin.command(bystanders);
  await overload(culprit, OVERLOADS["thick cloths"].command);
  await admin.command({ pause: { paused: true } });
  const { hash } = await admin.state();
  await crash(daemon);
  const recovered = await serve(t, {}, "--data", data, "--anonymous=admin");
  assert.equal((await (await recovered.connect(quiet)).state()).hash, hash);
});

test("a scene that is slow by itself loses nothing, and neither does a player in it", async (t) => {
  const stuck = box({ position: [0, 7], locked: { axes: [0, 1, 2] } });
  const scene = { allowSleep: false, substeps: 64, bodies: [ground, ...times(120, () => stuck)] };
  const data = scratchFile("data");
  const token = createToken(data, "player");
  const daemon = await serve(t, scene, "--paused", "--data", data, "--anonymous=admin");
  const [admin, player] = [await daemon.connect(quiet), await daemon.connect({ ...quiet, token })];
  await player.command({ spawn: ball({ position: [9, 0.5] }) });
  await admin.command({ pause: { paused: false } });
  const info = async () => (await admin.command({ listWorlds: {} })).worlds.worlds[0];
  const { tick } = await eventually(async () => (await info()).overloaded && info());
  await eventually(async () => Number((await info()).tick) > Number(tick) + 20);
  assert.ok((await sceneOf(admin)).bodies.every(({ disabled }) => !disabled));
});

test("at the limit of contacts bodies stand still instead of passing through each other", async (t) => {
  // 30 pairs of balls, each about to meet head on, and room for fewer contacts than that.
  const pair = (i) => [-1, 1].map((x) => ball({ position: [x, 3 * i], velocity: [-3 * x] }));
  const scene = { gravity: [0], bodies: times(30, pair).flat() };
  const daemon = await serve(t, scene, "--paused", "--max-contacts=10");
  const client = await daemon.connect(quiet);
  const state = await step(client, 60);
  for (let id = 1; id < 60; id += 2)
    assert.ok(bodyOf(state, id + 1).position[0] - bodyOf(state, id).position[0] > 0.97);
  const [info] = (await client.command({ listWorlds: {} })).worlds.worlds;
  assert.ok(info.overloaded && info.heldBodies > 0);
  await eventually(() => /no room for more than \d+ contacts/.test(daemon.stderr));
});

test("a player who uses up the contacts has those bodies disabled", async (t) => {
  const daemon = await serve(t, quietScene(3), "--anonymous=player", "--max-contacts=500");
  const [other, culprit] = [await daemon.connect(quiet), await daemon.connect(quiet)];
  await other.command(bystanders);
  const stuck = ball({ position: [0, 7], locked: { axes: [0, 1, 2] } });
  const { notice, accepted } = await overload(culprit, () =>
    batch(times(50, () => ({ spawn: stuck }))),
  );
  assert.match(notice.message, /no room for their contacts/);
  assert.deepEqual(notice.bodies, accepted);
  await eventually(
    async () => !(await other.command({ listWorlds: {} })).worlds.worlds[0].heldBodies,
  );
});

test("what is disabled stays as it is, and goes on from there once it is enabled", async (t) => {
  const rope = { rope: { from: [0, 9], to: [1, 9], count: 2 }, disabled: true };
  const scene = {
    ...floating(2),
    gravity: [0, -10],
    softBodies: [rope],
    joints: [{ kind: "WELD", body: 2, disabled: true }],
  };
  const client = await (await serve(t, scene, "--paused")).connect(quiet);
  const heights = ({ bodies, softBodies }) => [
    ...bodies.map(({ position }) => position[1]),
    softBodies[0].positions[1],
  ];
  await client.command({ changeBody: { id: 1, disabled: true } });
  assertNear(heights(await step(client, 60)), [0, -5, 9], 0.05);
  await client.command({ changeBody: { id: 1, disabled: false } });
  await client.command({ changeSoft: { id: 3, disabled: false } });
  await client.command({ changeBody: { id: 2, position: [2, 0], velocity: [0] } });
  await client.command({ changeJoint: { id: 1, disabled: false } });
  assertNear(heights(await step(client, 60)), [-5, 0, 4], 0.05);
});
