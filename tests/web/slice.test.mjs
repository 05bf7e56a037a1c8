import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { PosePacker } from "../../clients/js/src/pose.ts";
import { cutByEdges } from "../../web-client/src/geometry/cut-4d.ts";
import { cutByClipping } from "../../web-client/src/geometry/cut-polytope.ts";
import { makeCylinder, makeRound } from "../../web-client/src/geometry/cut-round.ts";
import { mostOf, unionOf } from "../../web-client/src/geometry/extent.ts";
import { MeshBuffer } from "../../web-client/src/geometry/mesh-buffer.ts";
import { makeBox, makePolytope } from "../../web-client/src/geometry/polytope.ts";
import { Slice } from "../../web-client/src/geometry/slice.ts";
import { cutSolid, spanOf } from "../../web-client/src/geometry/solid.ts";
import { project, wireframeOf } from "../../web-client/src/geometry/wireframe.ts";
import { areaOf, facesOf, pointsOf, volumeOf } from "./measure.mjs";
import { assertNear, matrixOfTurns, randomTurns, seededRandom } from "./support.mjs";

/** Of what is kept in 32-bit floats. */
const FINE = 1e-5;
const TESSERACT = makeBox([0.5, 0.5, 0.5, 0.5]);
/** Turns the diagonal (1, 1, 1, ...) onto the last axis. */
const cornerFirst = (n) =>
  Array.from({ length: n - 1 }, (_, k) => [k, k + 1, Math.atan(Math.sqrt(k + 1))]);

function poseOf(dimension, turns = [], position = []) {
  return {
    position: Float64Array.from({ length: dimension }, (_, axis) => position[axis] ?? 0),
    orientation: Float64Array.from(matrixOfTurns(dimension, turns)),
  };
}

function cutWith(slice, solid, pose) {
  const mesh = new MeshBuffer();
  cutSolid(solid, slice.place(new PosePacker().pack(pose)), slice.shown, { color: 0 }, mesh);
  return mesh;
}

/** At these values of the last axes. */
function cut(solid, pose, ...further) {
  const slice = new Slice(pose.position.length, pose.position.length - further.length);
  slice.offset.set(further, slice.shown);
  return cutWith(slice, solid, pose);
}

function assertRegular(mesh, { count, sides, edge }) {
  const faces = facesOf(mesh);
  assert.deepEqual(
    faces.map((face) => face.length),
    Array(count).fill(sides),
  );
  for (const face of faces) {
    const edges = face.map((corner, k) => corner.distanceTo(face.at(k - 1)));
    assertNear(edges, Array(sides).fill(edge), FINE);
  }
}

/** Its vertices are the ends of the axes, and it has a facet for each choice of their signs. */
function orthoplex(n) {
  const axes = [...Array(n).keys()];
  const ends = [...Array(2 * n).keys()];
  const points = ends.flatMap((end) => axes.map((axis) => (axis === end >> 1 ? (-1) ** end : 0)));
  const edges = ends.flatMap((a) => ends.filter((b) => b >> 1 > a >> 1).flatMap((b) => [a, b]));
  const facets = [...Array(2 ** n).keys()].map((signs) => ({
    normal: axes.map((axis) => (-1) ** (signs >> axis) / Math.sqrt(n)),
    offset: 1 / Math.sqrt(n),
    vertices: axes.map((axis) => 2 * axis + ((signs >> axis) & 1)),
  }));
  return makePolytope(n, points, edges, facets);
}

/** The volumes of all parallel slices, added up by the midpoint rule. */
function integrate(solid, pose, steps) {
  const hidden = pose.position.length - 3;
  const step = (2 * solid.radius) / steps;
  let volume = 0;
  for (let cell = 0; cell < steps ** hidden; cell++) {
    const place = (k) => ((Math.floor(cell / steps ** k) % steps) + 0.5) * step - solid.radius;
    const at = Array.from({ length: hidden }, (_, k) => place(k));
    volume += volumeOf(cut(solid, pose, ...at)) * step ** hidden;
  }
  return volume;
}

test("a 4-ball's cross-section shrinks by Pythagoras along w", () => {
  const pose = poseOf(4, [], [7, 8, 9, 1]);
  for (const [w, radius] of [
    [1, 5],
    [4, 4],
    [-3, 3],
  ]) {
    const points = pointsOf(cut(makeRound(5), pose, w));
    assert.ok(points.length > 100);
    for (const point of points) assertNear(point.distanceTo(new Vector3(7, 8, 9)), radius, FINE);
  }
  assert.equal(cut(makeRound(5), pose, 6).count, 0);
});

test("a tesseract cut cell first is a cube, up to and including its last cells", () => {
  const pose = poseOf(4, [], [3, 4, 5, 2]);
  for (const w of [1.5, 2, 2.3, 2.5]) {
    assertRegular(cut(TESSERACT, pose, w), { count: 6, sides: 4, edge: 1 });
  }
  assert.equal(cut(TESSERACT, pose, 2.51).count, 0);
});

test("a tesseract cut corner first is a tetrahedron, and at its middle an octahedron", () => {
  const pose = poseOf(4, cornerFirst(4));
  assertRegular(cut(TESSERACT, pose, 0.75), { count: 4, sides: 3, edge: Math.SQRT1_2 });
  assertRegular(cut(TESSERACT, pose, 0.5), { count: 4, sides: 3, edge: Math.SQRT2 });
  assertRegular(cut(TESSERACT, pose, 0), { count: 8, sides: 3, edge: Math.SQRT2 });
  assertNear(volumeOf(cut(TESSERACT, pose, 0)), 4 / 3, FINE);
});

test("a cube cut corner first is a triangle, and at its middle a hexagon", () => {
  const [cube, pose] = [makeBox([0.5, 0.5, 0.5]), poseOf(3, cornerFirst(3))];
  assertRegular(cut(cube, pose, Math.sqrt(3) / 6), { count: 1, sides: 3, edge: Math.SQRT2 });
  assertRegular(cut(cube, pose, 0), { count: 1, sides: 6, edge: Math.SQRT1_2 });
});

for (const n of [4, 5, 6]) {
  const zeros = Array(n - 3).fill(0);

  test(`${n}D: two facets that meet in the slice give one face`, () => {
    const mesh = cut(makeBox(Array(n).fill(0.5)), poseOf(n, [[0, 3, Math.PI / 4]]), ...zeros);
    assert.equal(facesOf(mesh).length, 6);
    assertNear(volumeOf(mesh), Math.SQRT2, FINE);
  });

  test(`${n}D: an orthoplex cut beside its middle is an octahedron`, () => {
    const mesh = cut(orthoplex(n), poseOf(n), ...zeros.map(() => 0.5 / zeros.length));
    assertRegular(mesh, { count: 8, sides: 3, edge: Math.SQRT1_2 });
  });

  test(`${n}D: an orthoplex cut through its middle, where many facets meet, is an octahedron`, () => {
    assertRegular(cut(orthoplex(n), poseOf(n), ...zeros), { count: 8, sides: 3, edge: Math.SQRT2 });
  });

  test(`${n}D: the slices of a turned box, orthoplex and capsule add up to their volumes`, () => {
    const steps = { 4: 200, 5: 30, 6: 18 }[n];
    const pose = poseOf(n, randomTurns(n, seededRandom(n)));
    const halfExtents = [0.5, 0.7, 0.4, 0.6, 0.8, 0.5].slice(0, n);
    const boxVolume = halfExtents.reduce((product, half) => product * 2 * half, 1);
    assertNear(integrate(makeBox(halfExtents), pose, steps) / boxVolume, 1, 3e-3);
    assertNear(
      integrate(orthoplex(n), pose, steps) / { 4: 2 / 3, 5: 4 / 15, 6: 4 / 45 }[n],
      1,
      5e-3,
    );
    const { PI } = Math;
    const balls = { 3: (4 * PI) / 3, 4: PI ** 2 / 2, 5: (8 * PI ** 2) / 15, 6: PI ** 3 / 6 };
    // The triangles lie inside the true surface.
    assertNear(
      integrate(makeRound(1, 0.75), pose, steps) / (balls[n] + 1.5 * balls[n - 1]),
      0.98,
      0.02,
    );
  });

  test(`${n}D: every point of a turned slice lies on the box's or the capsule's surface`, () => {
    const random = seededRandom(10 + n);
    const distances = new Map([
      [makeBox(Array(n).fill(1)), (own) => Math.max(...own.map(Math.abs))],
      [makeRound(1, 2), ([x, y, ...rest]) => Math.hypot(x, Math.max(0, Math.abs(y) - 2), ...rest)],
    ]);
    for (let trial = 0; trial < 40; trial++) {
      const position = Array.from({ length: n }, () => random() / 4);
      const pose = poseOf(n, randomTurns(n, random), position);
      const slice = new Slice(n, trial % 4 === 0 ? 2 : 3);
      slice.turn(randomTurns(n, random).map(([, , angle]) => angle));
      slice.offset.fill(0.1, slice.shown);
      for (const [solid, distanceOf] of distances) {
        const points = pointsOf(cutWith(slice, solid, pose));
        assert.ok(points.length >= 3);
        for (const point of points) {
          const arm = slice.pointToWorld(point.toArray()).map((x, axis) => x - position[axis]);
          const own = arm.map((_, j) =>
            arm.reduce((sum, x, i) => sum + x * pose.orientation[j * n + i], 0),
          );
          assertNear(distanceOf(own), 1, FINE);
        }
      }
    }
  });
}

test("the fast way for 4D gives the faces of the general one", () => {
  const [random, sixteenCell] = [seededRandom(5), orthoplex(4)];
  for (let trial = 0; trial < 600; trial++) {
    // Most trials follow a plan that was learnt from another pose, and from a box of another size.
    const solid = trial % 2 ? makeBox([0, 1, 2, 3].map(() => 0.6 + 0.5 * random())) : sixteenCell;
    const pose = poseOf(4, randomTurns(4, random), [1, 2, 3, 0.7 * random()]);
    const [fast, general] = [cutByEdges, cutByClipping].map((method) => {
      const mesh = new MeshBuffer();
      method(
        solid,
        pose,
        solid.offsets.map((_, facet) => facet),
        mesh,
      );
      return mesh;
    });
    assert.deepEqual(
      fast.colors.subarray(0, fast.count),
      general.colors.subarray(0, general.count),
    );
    assertNear([volumeOf(fast), areaOf(fast)], [volumeOf(general), areaOf(general)], FINE);
  }
});

test("a slice turned a quarter from x to w shows a box's w where its x was", () => {
  const slice = new Slice(4, 3);
  slice.turn([0, 0, 0, Math.PI / 2]);
  const points = pointsOf(cutWith(slice, makeBox([1, 2, 3, 4]), poseOf(4, [], [0, 0, 0, 10])));
  const xs = points.map(({ x }) => x);
  assertNear([Math.min(...xs), Math.max(...xs)], [6, 14], FINE);
});

test("shapes of a 2D or a 3D world are drawn whole", () => {
  const random = seededRandom(3);
  const [flat, solid] = [2, 3].map((n) => poseOf(n, randomTurns(n, random)));
  assertNear(volumeOf(cut(makeBox([1, 2, 3]), solid)), 48, 1e-4);
  assertNear(volumeOf(cut(makeRound(1, 2), solid)) / ((16 * Math.PI) / 3), 0.99, 0.01);
  assertNear(areaOf(cut(makeBox([1, 2]), flat)), 8, FINE);
  assertNear(areaOf(cut(makeRound(1, 2), flat)) / (8 + Math.PI), 0.998, 0.002);
});

test("a capsule that lies along w is a ball of its full thickness, until its cap", () => {
  const pose = poseOf(4, [[1, 3, Math.PI / 2]]);
  for (const [w, radius] of [
    [0, 5],
    [1.9, 5],
    [5, 4],
    [-6, 3],
  ]) {
    const mesh = cut(makeRound(5, 2), pose, w);
    for (const point of pointsOf(mesh)) assertNear(point.length(), radius, FINE);
    assertNear(volumeOf(mesh) / ((4 * Math.PI * radius ** 3) / 3), 0.98, 0.02);
  }
});

test("every point of a cylinder's cross-section is on its surface, and none is missed", () => {
  const random = seededRandom(7);
  const [radius, halfLength] = [1, 0.6];
  for (let trial = 0; trial < 40; trial++) {
    const n = 3 + (trial % 4);
    const pose = poseOf(n, randomTurns(n, random));
    const further = Array.from({ length: n - 3 }, () => 0.3 * random());
    const depthOf = (point) => {
      const world = [...point, ...further];
      const [x, y, ...rest] = world.map((_, j) =>
        world.reduce((sum, part, i) => sum + part * pose.orientation[j * n + i], 0),
      );
      return Math.min(radius - Math.hypot(x, ...rest), halfLength - Math.abs(y));
    };
    const mesh = cut(makeCylinder(radius, halfLength), pose, ...further);
    for (const point of pointsOf(mesh)) assertNear(depthOf(point), 0, FINE);
    const [cells, step] = [24, 0.1];
    let inside = 0;
    for (let k = 0; k < cells ** 3; k++) {
      const point = [1, cells, cells ** 2].map((per) => (Math.floor(k / per) % cells) - 11.5);
      inside += depthOf(point.map((x) => x * step)) > 0;
    }
    assertNear(volumeOf(mesh) / (inside * step ** 3), 0.98, 0.03);
  }
});

test("a cylinder is a ball along w, a rectangle in a plane, and thinner off its middle", () => {
  const cylinder = makeCylinder(5, 2);
  const alongW = poseOf(4, [[1, 3, Math.PI / 2]]);
  assertNear(volumeOf(cut(cylinder, alongW, 1.9)) / ((4 * Math.PI * 125) / 3), 0.98, 0.02);
  assert.equal(cut(cylinder, alongW, 2.1).count, 0);
  assertNear(areaOf(cut(cylinder, poseOf(3), 3)), 8 * 4, 1e-4);
  assertNear(volumeOf(cut(cylinder, poseOf(4), 4)) / (Math.PI * 9 * 4), 0.99, 0.01);
  assertNear(spanOf(cylinder, poseOf(3, [[0, 1, Math.atan2(3, 4)]]), 0), [-5.2, 5.2]);
  const { vertices } = wireframeOf(cylinder, 4);
  for (let at = 0; at < vertices.length; at += 4) {
    const [x, y, z, w] = vertices.subarray(at, at + 4);
    assertNear([Math.hypot(x, z, w), Math.abs(y)], [5, 2]);
  }
});

test("a compound is cut part by part, each where the body's turn takes it", () => {
  const partAt = (x) => ({ solid: TESSERACT, pose: poseOf(4, [], [x]) });
  const compound = { kind: "compound", radius: 4, parts: [partAt(0), partAt(3)] };
  assertNear(volumeOf(cut(compound, poseOf(4), 0)), 2, FINE);
  const turned = poseOf(4, [[0, 3, Math.PI / 2]]);
  assertNear(
    [0, 1.5, 3].map((w) => volumeOf(cut(compound, turned, w))),
    [1, 0, 1],
    FINE,
  );
  assertNear(spanOf(compound, turned, 3), [-0.5, 3.5]);
});

test("a tesseract projects to a cube within a cube, the farther one inside", () => {
  const mesh = new MeshBuffer();
  project(TESSERACT, 1, poseOf(4), 3, (depth) => Math.sign(depth), mesh);
  assert.equal(mesh.lines.count, 2 * 32);
  pointsOf(mesh).forEach(({ x, y, z }, vertex) => {
    assertNear([Math.abs(y), Math.abs(z)], [Math.abs(x), Math.abs(x)]);
    assert.equal(Math.sign(0.5 - Math.abs(x)), mesh.colors[vertex]);
  });
});

test("a world's extent leaves out a runaway ball and a huge ground", () => {
  const ball = (x) => [
    [x - 1, x + 1],
    [0, 2],
  ];
  const [plank, ground] = [
    [
      [-0.5, 0.5],
      [0, 6],
    ],
    [
      [-500, 500],
      [-2, 0],
    ],
  ];
  assertNear(
    unionOf(mostOf([...[-4, -2, 2, 4, 9000].map(ball), plank, ground], 2)).flat(),
    [-5, 5, 0, 6],
  );
});
