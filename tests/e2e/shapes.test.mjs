import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rotorwire, scenePath, serve } from "../support/daemon.mjs";
import { assertNear, assertRefused, ball, ground, run, sceneOf, step } from "./support.mjs";

/** Half a unit cube, with an inner point and a repeated one. */
const wedge = {
  points: [[0], [1], [0, 1], [0, 0, 1], [1, 0, 1], [0, 1, 1], [0.2, 0.2, 0.5], [1]],
};
const tetrahedron = { name: "simplex", edge: 1 };
const hammer = {
  parts: [
    { capsule: { radius: 0.1, halfLength: 0.5 } },
    { position: [0, 0.6], rotation: [0.3], hull: wedge },
  ],
};
const heightField = { counts: [3, 2], spacing: [4], heights: [1, 0, 1, 1, 0, 1] };
const mesh = {
  points: [
    [-3, 0, -3],
    [3, 0, -3],
    [0, 0, 3],
  ],
  simplices: [0, 1, 2],
};

const everyShape = {
  bodies: [
    { kind: "STATIC", heightField },
    { kind: "STATIC", position: [10, 1], mesh },
    { position: [10, 2], hull: wedge },
    { position: [0, 2], polytope: tetrahedron },
    { position: [0, 4], compound: hammer },
    { position: [2, 2], polytope: { name: "Tetrahedron", edge: 1 } },
    { position: [-2, 2], capsule: { radius: 0.5, halfLength: 1 } },
  ],
};

test("every shape has its mass, and lands on a mesh or a height field", () => {
  const { bodies } = run(everyShape, 90);
  const capsule = (r, h) => Math.PI * r * r * (2 * h + (4 / 3) * r);
  assertNear(
    bodies.slice(2).map(({ mass }) => mass),
    [0.5, Math.SQRT2 / 12, 0.5 + capsule(0.1, 0.5), Math.SQRT2 / 12, capsule(0.5, 1)],
    1e-5,
  );
  assertNear(bodies[2].position[1], 1, 0.001);
  for (const { position } of bodies.slice(3)) assert.ok(position[1] > 0, `${position}`);
});

test("a scene that is read back has the same shapes", async (t) => {
  const client = await (await serve(t, everyShape, "--paused")).connect();
  const copy = await sceneOf(client);
  assert.deepEqual(copy.bodies[0].heightField, { ...heightField, spacing: [4, 4] });
  assert.deepEqual(copy.bodies[1].mesh.simplices, mesh.simplices);
  const [original, again] = [await step(client, 10), run(copy, 10)];
  assertNear(
    again.bodies.flatMap(({ position, mass = 0 }) => [...position, mass]),
    original.bodies.flatMap(({ position, mass = 0 }) => [...position, mass]),
    1e-5,
  );
});

test("a client gets each distinct hull's geometry once, with its bodies", async (t) => {
  const client = await (await serve(t, everyShape, "--paused")).connect({ json: true });
  const geometryOf = ({ geometries }, id) => geometries.find(({ bodies }) => bodies.includes(id));
  assert.equal(client.welcome.geometries.length, 3);
  assert.deepEqual(geometryOf(client.welcome, 4).bodies, [4, 6]);
  assert.equal(geometryOf(client.welcome, 5).polyhedra[0].part, 1);

  const [solid] = geometryOf(client.welcome, 3).polyhedra;
  assert.deepEqual(solid.vertices, [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 1, 1]);
  assert.deepEqual(solid.facetSizes.toSorted(), [3, 3, 4, 4, 4]);
  assert.equal(solid.edges.length, 2 * 9);
  solid.facetSizes.forEach((size, facet) => {
    for (const vertex of solid.facetVertices.splice(0, size)) {
      const terms = [0, 1, 2].map(
        (i) => solid.normals[3 * facet + i] * solid.vertices[3 * vertex + i],
      );
      assertNear(terms[0] + terms[1] + terms[2], solid.offsets[facet], 1e-6);
    }
  });

  const { id } = await client.command({ spawn: { position: [0, 9], hull: wedge } });
  const added = client.received("changes").at(-1);
  assert.equal(geometryOf(added, id).hash, geometryOf(client.welcome, 3).hash);
  await client.command({ changeBody: { id, polytope: { name: "cube", edge: 1 } } });
  const changed = client.received("changes").at(-1);
  assert.deepEqual(geometryOf(changed, id).polyhedra[0].offsets, Array(6).fill(0.5));
});

test("a bad shape is refused with its place and cause", async (t) => {
  const client = await (await serve(t, { bodies: [ground] }, "--paused")).connect({ json: true });
  const fixed = (shape) => ({ kind: "STATIC", ...shape });
  for (const [spawn, message] of [
    [{ capsule: { halfLength: 1 } }, /capsule\.radius must be positive/],
    [{ hull: {} }, /hull\.points must not be empty/],
    [
      { hull: { points: [[0], [1], [0, 1], [1, 1]] } },
      /hull\.points must not lie flat.* 2 of the 3/,
    ],
    [{ hull: { points: [[0], [1, 2, 3, 4]] } }, /hull\.points\[1\] has 4 numbers/],
    [{ polytope: { name: "24-cell", edge: 1 } }, /"24-cell" in 3D.*icosahedron/],
    [{ compound: { parts: [ball(), {}] } }, /compound\.parts\[1\] has no shape/],
    [{ compound: { parts: [{ box: { halfExtents: [0] } }] } }, /parts\[0\]\.box\.halfExtents\[0\]/],
    [{ mesh }, /static/i],
    [fixed({ mesh: { ...mesh, simplices: [0, 1] } }), /2 indices, but each simplex takes 3/],
    [fixed({ mesh: { ...mesh, simplices: [0, 1, 3] } }), /mesh\.simplices\[2\] is 3/],
    [fixed({ heightField: { ...heightField, counts: [6] } }), /counts has 1 numbers/],
    [fixed({ heightField: { ...heightField, heights: [0] } }), /1 numbers, but the counts make 6/],
  ]) {
    await assertRefused(client, { spawn }, "INVALID", message);
  }
});

test("capsules, simplices and their compounds lift, and a shape of points says that it cannot", () => {
  const parts = [{ polytope: tetrahedron }, { capsule: { radius: 1 } }];
  const [lifted] = run({ bodies: [{ compound: { parts } }] }, 0, "--dimension=4").bodies;
  assertNear(lifted.mass, Math.sqrt(5) / 96 + Math.PI ** 2 / 2, 1e-5);
  for (const [body, message] of [
    [{ hull: wedge }, /bodies\[1\]\.hull cannot be lifted from 3D to 4D/],
    [{ compound: hammer }, /bodies\[1\]\.compound\.parts\[1\]\.hull cannot be lifted/],
    [{ kind: "STATIC", heightField }, /bodies\[1\]\.heightField cannot be lifted/],
    [{ polytope: { name: "icosahedron", edge: 1 } }, /"icosahedron" in 4D/],
  ]) {
    const result = rotorwire("check", scenePath({ bodies: [ground, body] }), "--dimension=4");
    assert.equal(result.status, 1);
    assert.match(result.stderr, message);
  }
});

test("the polytopes of their scene fall asleep", () => {
  const { bodies } = run(
    fileURLToPath(new URL("../../scenes/polytopes.json", import.meta.url)),
    900,
  );
  assert.deepEqual(
    bodies.filter(({ asleep }) => asleep).map(({ name }) => name),
    ["5-cell", "tesseract", "16-cell", "24-cell", "120-cell", "600-cell"],
  );
});
