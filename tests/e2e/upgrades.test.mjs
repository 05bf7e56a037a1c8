// What other releases and other versions of the simulation have stored. fixtures/write.mjs made it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rotorwire, scratchFile, serve, startProgram } from "../support/daemon.mjs";
import {
  assertNear,
  ball,
  bodyOf,
  crash,
  HIGHEST_DIMENSION,
  sceneOf,
  serveBriefly,
  step,
  worldNames,
} from "./support.mjs";

/** Gives the paths in a fresh copy of an archive, and what the clients were told. */
function unpack(name) {
  const root = scratchFile(name);
  mkdirSync(root);
  const archive = fileURLToPath(new URL(`fixtures/${name}.tar.gz`, import.meta.url));
  execFileSync("tar", ["--extract", "--no-same-owner", "--file", archive, "--directory", root]);
  const path = (file) => join(root, file);
  return { path, told: JSON.parse(readFileSync(path("told.json"), "utf8")) };
}

const idsOf = (items = []) => items.map(({ id }) => id);
const pick = (items, ...keys) => items.map((item) => keys.map((key) => item[key]));

/** All that commands decide, and the motion does not. */
function outline({ bodies, softBodies, joints, layers, materials }) {
  return [
    pick(bodies, "id", "name", "kind", "layer", "material", "color", "owner"),
    pick(
      bodies.filter(({ kind }) => kind === "DYNAMIC"),
      "mass",
    ),
    pick(softBodies, "id", "name", "stiffness"),
    pick(joints, "id", "kind", "body"),
    layers,
    materials,
  ];
}

function assertSamePlaces(state, expected, tolerance) {
  assert.equal(state.tick, expected.tick);
  for (const list of ["bodies", "softBodies", "joints"])
    assert.deepEqual(idsOf(state[list]), idsOf(expected[list]));
  for (const { id, position, rotor } of expected.bodies) {
    assertNear(bodyOf(state, id).position, position, tolerance);
    assertNear(bodyOf(state, id).rotor, rotor, 3 * tolerance);
  }
  for (const [index, { positions }] of expected.softBodies.entries())
    assertNear(state.softBodies[index].positions, positions, tolerance);
}

/** The schedule that was still waiting removes body 3 at tick 100. */
async function assertGoesOn(client, nextId) {
  assert.ok(bodyOf(await step(client, 9), 3));
  assert.equal(bodyOf(await step(client, 1), 3), undefined);
  assert.equal((await client.command({ spawn: ball({ position: [30, 9] }) })).id, nextId);
}

const header = new URL("../../engine/include/rotorwire/version.h", import.meta.url);
const SIMULATION_VERSION = Number(/SIMULATION_VERSION (\d+)/.exec(readFileSync(header, "utf8"))[1]);
const VERSIONS = { "release-0.1.0": 1, "simulation-3": 3, "simulation-1000": 1000 };

for (const [name, version] of Object.entries(VERSIONS)) {
  for (const ending of ["stopped", "crashed"]) {
    test(`a folder that ${name} left ${ending} has its worlds, tokens and sessions`, async (t) => {
      const { path, told: all } = unpack(name);
      const { token, revoked, ticket, command, reply, ...told } = all[ending];
      const daemon = await serve(t, {}, "--data", path(ending));
      await assert.rejects(daemon.connect({ token: revoked }));
      const client = await daemon.connect({ token });
      assert.deepEqual(await worldNames(client), ["default", "lab"]);
      assert.deepEqual(outline(await sceneOf(client)), outline(told.scene));
      if (ending === "stopped") assertSamePlaces(await client.state(), told.state, 0);
      assert.equal((await client.state()).tick, "90");
      assert.doesNotMatch(daemon.stderr, /does not play|set aside/);
      const isReplayedAnew = ending === "crashed" && version !== SIMULATION_VERSION;
      assert.equal(daemon.stderr.includes(`was stored by version ${version} of`), isReplayedAnew);

      const script = await daemon.connect({ token, query: { session: "script" } });
      await script.command({ resend: { ticket, lastSeq: reply.seq } });
      script.send({ seq: reply.seq, ...command });
      assert.deepEqual(await script.next("reply"), reply);
      await assertGoesOn(client, reply.id + 1);
    });
  }

  test(`a checkpoint of ${name} is restored whole`, async (t) => {
    const { path, told } = unpack(name);
    const client = await (await serve(t, {}, "--paused")).connect();
    await client.command({ restore: { checkpoint: readFileSync(path("checkpoint"), "base64") } });
    assert.deepEqual(outline(await sceneOf(client)), outline(told.recording.scene));
    assertSamePlaces(await client.state(), told.recording.states[1], 0);
    await assertGoesOn(client, 11);
  });
}

const UNLOADABLE = ["static-velocity", "soft-out-of-bounds", "fast-node", "far-anchor"];
if (HIGHEST_DIMENSION >= 6) UNLOADABLE.push("spinning-6d-box");

for (const folder of UNLOADABLE) {
  test(`the folder ${folder}, which release-0.1.0 wrote and could not read, opens`, async (t) => {
    const { path, told } = unpack("release-0.1.0");
    const places = ({ tick, bodies = [], softBodies = [] }) => [
      tick,
      pick(bodies, "id", "position"),
      pick(softBodies, "id", "positions"),
    ];
    const first = await serveBriefly(t, {}, "--data", path(folder));
    const client = await first.connect();
    assert.deepEqual(places(await client.state()), places(told.unloadable[folder]));
    const later = await step(client, 3);
    await crash(first);
    const second = await serve(t, {}, "--data", path(folder));
    assert.deepEqual(await (await second.connect()).state(), later);
  });
}

test("a journal that lacks the bodies of refused batches opens, with the ids that were told", async (t) => {
  const daemon = await serve(t, {}, "--data", unpack("release-0.1.0").path("refused-batch"));
  const client = await daemon.connect();
  const state = await client.state();
  assert.equal(state.tick, "1");
  assert.deepEqual(pick(state.bodies.slice(1), "id", "name"), [
    [4, "four"],
    [7, "seven"],
    [8, "eight"],
  ]);
  assert.match(daemon.stderr, /does not play as it did at tick 1: impulse.body: .*left out/);
  assert.equal((await client.command({ spawn: ball() })).id, 9);
});

test("every acknowledged command is in effect, although the last ticks go another way", async (t) => {
  const daemon = await serve(t, {}, "--data", unpack("simulation-1000").path("other-fates"));
  const client = await daemon.connect();
  const scene = await sceneOf(client);
  assert.deepEqual(idsOf(scene.bodies), [1, 2, 3, 5, 6, 7, 10, 11], "only 4 was free to fall out");
  assert.deepEqual(bodyOf(scene, 1).position, [-3, 2]);
  assert.equal(bodyOf(scene, 6).color, "#102030");
  assertNear(bodyOf(scene, 5).velocity[1], -9500, 500);
  assert.deepEqual(pick(scene.joints, "id", "body", "name"), [
    [1, 3, "held"],
    [2, 11, undefined],
    [3, 7, undefined],
  ]);
  assert.deepEqual(pick(scene.softBodies, "name"), [["fallen"], ["torn"]]);
  assert.equal(scene.softBodies[1].links, undefined);
  assert.ok(scene.layers.includes("last"));
  assert.match(daemon.stderr, /impulse.linear is too large.*applied as far as it goes/);

  const later = await step(client, 10);
  assert.deepEqual(idsOf(later.joints), [2, 3], "from now on, the joint may break");
  assert.equal(bodyOf(later, 6), undefined, "and the bounds remove");
});

test("a recording of format 1 is simulated again", () => {
  const { path, told } = unpack("release-0.1.0");
  const { status, stdout, stderr } = rotorwire("replay", path("recording"));
  const [state, last] = [JSON.parse(stdout), told.recording.states[1]];
  assert.equal(state.tick, "90");
  assert.equal(status, state.hash === last.hash ? 0 : 1);
  assert.match(stderr, status === 0 ? /^$/ : /diverges .*recorded by version 1 of the simulation/);
  for (const list of ["bodies", "softBodies", "joints"])
    assert.deepEqual(idsOf(state[list]), idsOf(last[list]));
  assertNear(bodyOf(state, 6).position[0], 9 + 1.5, 0.1); // it walks at 1 m/s
});

/** Half a step of the recording's grid, and the rounding of a float. */
const PRECISION = 0.5 / 4096 + 1e-5;

test("a recording of another simulation shows its own motion, also in a trace", () => {
  const { path, told } = unpack("simulation-1000");
  const [middle, last] = told.recording.states;
  const trace = scratchFile("trace.csv");
  const { status, stdout, stderr } = rotorwire("replay", path("recording"), "--trace", trace);
  assert.match(stderr, /^\S+: version 1000 of the simulation recorded it, so its motion is .*\n$/);
  assert.equal(status, 0);
  const state = JSON.parse(stdout);
  assertSamePlaces(state, last, PRECISION);
  // In 1.5 s the box has fallen by 1.1 m. With the whole gravity it would lie on the ground.
  assertNear(bodyOf(state, 2).position[1], 2 - 0.5 * 0.981 * 1.5 ** 2, 0.01);
  assertNear(bodyOf(state, 2).velocity, [0, -0.981 * 1.5, 0], 0.03);
  assertNear(bodyOf(state, 2).spin, [1, 0.5, 0], 0.06);
  const row = /^30,0.5,2,,(.*)$/m.exec(readFileSync(trace, "utf8"))[1].split(",").map(Number);
  assertNear(row.slice(0, 3), bodyOf(middle, 2).position, PRECISION);
});

test("served, it tells of the same changes, and can be rewound and forked", async (t) => {
  const { path, told } = unpack("simulation-1000");
  const { states, scene, changes } = told.recording;
  const args = ["replay", path("recording"), "--listen=127.0.0.1:0", "--paused"];
  const daemon = await startProgram(args);
  t.after(() => daemon.stop());
  const viewer = await daemon.connect();
  assertSamePlaces(await step(viewer, 500), states[1], PRECISION);
  const news = (all) =>
    all
      .map((each) => [each.tick, idsOf(each.added), each.removed, each.removedJoints, each.tears])
      .filter(([, added, ...gone]) => added.length > 0 || gone.some(Boolean));
  assert.equal(news(changes).length, 4, "a break, an escape, a batch and a tear");
  assert.deepEqual(news(viewer.received("changes")), news(changes));
  const { positions } = await viewer.next("snapshot", ({ tick }) => tick === "90");
  assertNear(positions.slice(0, 3), bodyOf(states[1], 2).position, PRECISION);
  const late = (await daemon.connect()).welcome.scene;
  assert.deepEqual(outline(late), outline(scene));
  assert.deepEqual(pick(late.softBodies, "links"), pick(scene.softBodies, "links"));

  await viewer.command({ reset: {} });
  assertNear(bodyOf(await step(viewer, 30), 2).position, bodyOf(states[0], 2).position, PRECISION);
  await viewer.command({ fork: { name: "branch" } });
  const branch = await step(await daemon.connect({ query: { world: "branch" } }), 6);
  assertNear(bodyOf(branch, 2).velocity[1], -0.981 * 0.5 - 9.81 * 0.1, 0.03);
});
