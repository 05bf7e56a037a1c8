// Soft bodies in scene files and on the socket.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rotorwire, scenePath, serve } from "../support/daemon.mjs";
import {
  assertNear,
  assertRefused,
  box,
  eventually,
  ground,
  run,
  sceneOf,
  step,
} from "./support.mjs";

const jelly = (fields = {}) => ({ block: { halfExtents: [0.5] }, position: [0, 1], ...fields });
const pair = (fields = {}) => ({ nodes: [{ pinned: true }, { position: [0, -1] }], ...fields });
const triangle = (fields) => ({ nodes: [{}, { position: [1] }, { position: [0, 1] }], ...fields });

const along = (axis, { positions }, n) => positions.filter((_, i) => i % n === axis);

const heard = (client, list) =>
  eventually(() => client.received("changes").find((changes) => changes[list]?.length)?.[list]);

async function paused(t, scene, options) {
  return (await serve(t, scene, "--paused")).connect(options);
}

test("one scene's jelly, cloth, rope and ball come to lie on the ground in 2D to 4D", () => {
  const softBodies = [
    jelly(),
    { cloth: { halfExtents: [0.5], counts: [3] }, position: [2, 1] },
    { rope: { from: [4, 1], to: [5, 1] } },
    { ball: { radius: 0.5 }, position: [7, 0.6] },
  ];
  for (const n of [2, 3, 4]) {
    const state = run({ dimension: 2, bodies: [ground], softBodies }, 120, "--dimension", `${n}`);
    const counts = state.softBodies.map(({ positions }) => positions.length / n);
    assert.deepEqual(counts, [3 ** n, 3 ** (n - 1), 16, (n < 4 ? 5 : 3) ** n]);
    for (const body of state.softBodies) assertNear(Math.min(...along(1, body, n)), 0.02, 0.01);
  }
});

test("ids count through the rigid bodies and then the soft ones, and given ids are kept", () => {
  const tied = pair({ id: 3, attachments: [{ node: 1, body: 5 }] });
  const scene = { bodies: [ground, box({ id: 5 })], softBodies: [pair(), tied] };
  const ids = ({ id }) => id;
  const state = run(scene, 0);
  assert.deepEqual(state.bodies.map(ids), [5, 6]);
  assert.deepEqual(state.softBodies.map(ids), [3, 7]);
  assert.match(rotorwire("check", scenePath(scene)).stdout, /2 soft bodies/);
});

test("the totals count nodes and springs", () => {
  const nodes = [{ mass: 2, velocity: [3] }, { position: [0, 2] }];
  const state = run({ gravity: [0, -10], softBodies: [{ nodes, restLengths: [0, 1.5, 0] }] }, 0);
  assertNear([state.kineticEnergy, state.potentialEnergy], [9, 20 + 125], 1e-9);
  assertNear(state.momentum, [6, 0, 0], 1e-9);
});

test("bad input is refused by the name of its entry, and changes nothing", async (t) => {
  const client = await paused(t, { dimension: 2, bodies: [ground], softBodies: [jelly()] });
  const { hash } = await client.state();
  const many = Array.from({ length: 2049 }, () => ({}));
  for (const [body, message, code = "INVALID"] of [
    [{}, /nodes.* is empty/],
    [pair({ restLengths: [0, 1] }), /restLengths.* has 2 numbers, but 2 nodes need 3/],
    [pair({ restLengths: [0, -1, 0] }), /restLengths\[1\].* at least 0, but is -1/],
    [pair({ restLengths: [0, 1, 2] }), /restLengths\[2\].* diagonal/],
    [pair({ restLengths: [0, 1, 0], links: [{ b: 1 }] }), /restLengths.* together with links/],
    [pair({ links: [{ b: 1 }, { b: 2 }] }), /links\[1\]\.b.* is 2, but the nodes are 0 to 1/],
    [pair({ links: [{}] }), /links\[0\]\.b.* two nodes/],
    [pair({ links: [{ b: 1, restLength: -1 }] }), /links\[0\]\.restLength/],
    [pair({ links: [{ b: 1, restLength: "-Infinity" }] }), /links\[0\]\.restLength/],
    [{ nodes: [{}, { mass: 0 }] }, /nodes\[1\]\.mass.* positive/],
    [{ nodes: [{ position: [1, 2, 3] }] }, /nodes\[0\]\.position.* has 3 numbers/],
    [{ nodes: [{ velocity: ["NaN"] }] }, /nodes\[0\]\.velocity\[0\].* NaN/],
    [triangle({ cells: [{ nodes: [0, 1] }] }), /cells\[0\]\.nodes.* have 3 nodes/],
    [triangle({ cells: [{ nodes: [0, 1, 3] }] }), /cells\[0\]\.nodes\[2\].* is 3/],
    [triangle({ faces: [{ nodes: [1, 1] }] }), /faces\[0\]\.nodes.* twice/],
    [pair({ damping: 1.5 }), /damping.* at most 1/],
    [pair({ model: "MATRIX", damping: 0 }), /damping.* above 0/],
    [pair({ model: "MATRIX", stiffness: 1e12 }), /stiffness.* XPBD takes any/, "LIMIT"],
    [pair({ stiffness: -1 }), /stiffness/],
    [pair({ pinned: [2] }), /pinned\[0\].* is 2/],
    [pair({ pinnedWithin: [{ min: [9] }] }), /pinnedWithin\[0\].* holds no node/],
    [pair({ attachments: [{ body: 9 }] }), /attachments\[0\]\.body.* no body 9/, "NOT_FOUND"],
    [pair({ layer: "nowhere" }), /layer.* no layer/, "NOT_FOUND"],
    [jelly({ mass: 0 }), /mass.* positive/],
    [jelly({ nodes: [{}] }), /nodes.* together with/],
    [{ block: { halfExtents: [1], counts: [3, 1] } }, /block\.counts\[1\].* at least 2/],
    [{ block: { halfExtents: [1], counts: [5000] } }, /block.* 25000000 nodes/, "LIMIT"],
    [{ cloth: { halfExtents: [1, 1] } }, /cloth\.halfExtents.* too many/],
    [{ rope: {} }, /rope\.to/],
    [{ nodes: many }, /nodes.* 2048 for a matrix/, "LIMIT"],
  ]) {
    await assertRefused(client, { spawnSoft: body }, code, message);
  }
  for (const [change, message, code = "INVALID"] of [
    [{ id: 1 }, /no soft body 1/, "NOT_FOUND"],
    [{ id: 2, stiffness: 5, nodes: [{ node: 9 }] }, /nodes\[0\]\.node.* is 9/],
    [{ id: 2, links: [{ a: 0, b: 8 }] }, /links\[0\].* no link joins/, "NOT_FOUND"],
  ]) {
    await assertRefused(client, { changeSoft: change }, code, message);
  }
  await assertRefused(client, { impulse: { body: 2, linear: [1e9] } }, "INVALID", /linear/);
  assert.equal((await client.state()).hash, hash);
});

test("a scene file's fault is named with its soft body", () => {
  const twice = { bodies: [box({ id: 2 })], softBodies: [pair(), pair({ id: 2 })] };
  const { status, stderr } = rotorwire("check", scenePath(twice));
  assert.equal(status, 1);
  assert.match(stderr, /softBodies\[1\]\.id.* already the id of bodies\[0\]/);
});

test("a watcher hears of a soft body, sees it move, and hears of its end", async (t) => {
  const daemon = await serve(t, { gravity: [0], layers: ["ghost"] }, "--paused");
  const [client, watcher] = [await daemon.connect(), await daemon.connect()];
  const { id } = await client.command({ spawnSoft: jelly({ color: "#102030", mass: 2 }) });
  const [added] = await heard(watcher, "addedSoft");
  assert.deepEqual([added.id, added.color, added.cells.length], [id, "#102030", 48]);

  await client.command({ impulse: { body: id, linear: [4] } });
  await step(client, 60);
  const snapshot = await watcher.next("snapshot", ({ tick }) => Number(tick) === 60);
  assertNear(Math.max(...along(0, snapshot.softBodies[0], 3)), 2.5, 1e-3);

  await client.command({ setLayer: { body: id, layer: "ghost" } });
  assert.equal((await client.state()).softBodies[0].layer, "ghost");
  await client.command({ remove: { body: id } });
  assert.deepEqual(await heard(watcher, "removed"), [id]);
});

test("a muscle is driven in batches, which apply whole or not at all", async (t) => {
  const client = await paused(t, {
    bodies: [box({ kind: "STATIC", position: [5] })],
    softBodies: [pair({ drag: 5 })],
  });
  const flex = { changeSoft: { id: 2, stiffness: 100, links: [{ a: 1, b: 0, restLength: 0.5 }] } };
  const tie = (body) => ({ changeSoft: { id: 2, attach: [{ node: 0, body }] } });
  const { hash } = await client.state();
  await assertRefused(client, { batch: { commands: [flex, tie(7)] } }, "NOT_FOUND", /no body 7/);
  assert.equal((await client.state()).hash, hash);
  await client.command({ batch: { commands: [flex, tie(1), { impulse: { body: 2 } }] } });
  assertNear((await step(client, 300)).softBodies[0].positions[4], -0.5981, 1e-3);
});

test("a tear is announced, and stays torn in the scene", async (t) => {
  const client = await paused(t, { softBodies: [pair({ stiffness: 10, tearStrain: 0.1 })] });
  await step(client, 30);
  const [tear] = await heard(client, "tears");
  assert.deepEqual([tear.body, [...tear.nodes].sort()], [1, [0, 1]]);
  assert.ok(run(await sceneOf(client), 60).softBodies[0].positions[4] < -5);
});

test("the scene that is read back goes on as the world does", async (t) => {
  const rope = {
    rope: { from: [3, 2], to: [4, 2] },
    pinned: [0],
    attachments: [{ node: 15, body: 2 }],
  };
  const scene = {
    bodies: [ground, box({ position: [4.5, 2] })],
    softBodies: [jelly({ stiffness: 30, rotation: [0.3] }), rope],
  };
  const client = await paused(t, scene, { json: true });
  await step(client, 22);
  const copy = run(await sceneOf(client), 10);
  const original = await step(client, 10);
  for (const i of [0, 1]) {
    assertNear(copy.softBodies[i].positions, original.softBodies[i].positions, 2e-3);
  }
});

test("a ray hits a cloth between its nodes, before the ground", async (t) => {
  const cloth = { cloth: { halfExtents: [1], counts: [2] }, position: [0, 2] };
  const client = await paused(t, { bodies: [ground], softBodies: [cloth] });
  const down = async (x) =>
    (await client.command({ rayCast: { origin: [x, 5, 0.1], direction: [0, -1] } })).hit;
  const [over, beside] = [await down(0.3), await down(1.1)];
  assert.deepEqual([over.body, beside.body], [2, 1]);
  assertNear(over.distance, 2.98, 1e-4);
});
