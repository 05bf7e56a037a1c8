import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { extentOf } from "../../web-client/src/geometry/extent.ts";
import { Polyhedron } from "../../web-client/src/geometry/polyhedron.ts";
import { Slice } from "../../web-client/src/geometry/slice.ts";
import { box } from "../../web-client/src/geometry/solid.ts";
import { assertNear, matrixOfTurns, randomTurns, seededRandom } from "./support.mjs";

const TESSERACT = box([0.5, 0.5, 0.5, 0.5]);
/** Turns the diagonal (1, 1, 1, 1) onto the w axis. */
const CORNER_FIRST = [1, 2, 3].map((axis) => [axis - 1, axis, Math.atan(Math.sqrt(axis))]);

function poseOf(dimension, turns = [], position = []) {
  return {
    position: Float64Array.from({ length: dimension }, (_, axis) => position[axis] ?? 0),
    orientation: Float64Array.from(matrixOfTurns(dimension, turns)),
  };
}

function sliceAt(dimension, further) {
  const slice = new Slice(dimension);
  if (further.length > 0) slice.origin.set(further, 3);
  return slice;
}

function cut(polytope, pose, ...further) {
  const section = new Polyhedron();
  const faces = [];
  if (!sliceAt(pose.position.length, further).cutPolytope(polytope, pose, section)) return faces;
  section.eachFace(({ corners, cornerCount }) => {
    faces.push(
      Array.from({ length: cornerCount }, (_, k) => new Vector3().fromArray(corners, 3 * k)),
    );
  });
  return faces;
}

/** Right only if the faces close up and all are wound anticlockwise. */
function volumeOf(faces) {
  let volume = 0;
  for (const face of faces) {
    for (let k = 2; k < face.length; k++) {
      volume += face[0].dot(face[k - 1].clone().cross(face[k])) / 6;
    }
  }
  return volume;
}

function assertRegular(faces, { count, sides, edge }) {
  assert.deepEqual(
    faces.map((face) => face.length),
    Array(count).fill(sides),
  );
  for (const face of faces) {
    assertNear(
      face.map((corner, k) => corner.distanceTo(face.at(k - 1))),
      Array(sides).fill(edge),
    );
  }
}

test("a ball's cross-section shrinks by Pythagoras along every further axis", () => {
  const pose = poseOf(4, [], [7, 8, 9, 1]);
  const radii = [1, 4, -3, 6, 7].map((w) => sliceAt(4, [w]).ballRadius(5, pose));
  assertNear(radii, [5, 4, 3, 0, 0]);
  assertNear(sliceAt(6, [1, 2, 2]).ballRadius(5, poseOf(6)), 4);
});

test("a tesseract cut cell first is a cube, up to and including its last cell", () => {
  const pose = poseOf(4, [], [3, 4, 5, 2]);
  for (const w of [1.5, 2, 2.3, 2.5]) {
    assertRegular(cut(TESSERACT, pose, w), { count: 6, sides: 4, edge: 1 });
  }
  assert.deepEqual(cut(TESSERACT, pose, 2.51), []);
});

test("a tesseract cut corner first is a tetrahedron, and at its middle an octahedron", () => {
  const pose = poseOf(4, CORNER_FIRST);
  assertRegular(cut(TESSERACT, pose, 0.75), { count: 4, sides: 3, edge: Math.SQRT1_2 });
  assertRegular(cut(TESSERACT, pose, 0.5), { count: 4, sides: 3, edge: Math.SQRT2 });
  assertRegular(cut(TESSERACT, pose, 0), { count: 8, sides: 3, edge: Math.SQRT2 });
  assertNear(volumeOf(cut(TESSERACT, pose, 0)), 4 / 3);
});

test("two facets that meet in the slice give one face", () => {
  const faces = cut(TESSERACT, poseOf(4, [[0, 3, Math.PI / 4]]), 0);
  assert.equal(faces.length, 6);
  assertNear(volumeOf(faces), Math.SQRT2);
});

test("any polytope slices: the middle of a 16-cell is an octahedron", () => {
  const signs = (facet) => [0, 1, 2, 3].map((axis) => (facet & (1 << axis) ? -1 : 1));
  const normals = Float64Array.from([...Array(16).keys()].flatMap(signs));
  const sixteenCell = { radius: 1, normals, offsets: new Float64Array(16).fill(1) };
  assertRegular(cut(sixteenCell, poseOf(4), 0), { count: 8, sides: 3, edge: Math.SQRT2 });
  assertRegular(cut(sixteenCell, poseOf(4), 0.5), { count: 8, sides: 3, edge: Math.SQRT1_2 });
});

test("a 3D box is drawn whole, and a 2D one as a slab", () => {
  const random = seededRandom(3);
  assertNear(volumeOf(cut(box([1, 2, 3]), poseOf(3, randomTurns(3, random)))), 48);
  const slab = cut(box([1, 2]), poseOf(2, randomTurns(2, random)));
  assertNear(volumeOf(slab), 8 * 2 * new Slice(2).halfThickness);
});

for (const [n, steps] of [
  [4, 200],
  [5, 40],
  [6, 20],
]) {
  test(`${n}D: the slices of a turned box add up to its volume`, () => {
    const halfExtents = [0.5, 0.7, 0.4, 0.6, 0.8, 0.5].slice(0, n);
    const solid = box(halfExtents);
    const pose = poseOf(n, randomTurns(n, seededRandom(n)));
    const step = (2 * solid.radius) / steps;
    let volume = 0;
    for (let cell = 0; cell < steps ** (n - 3); cell++) {
      const further = Array.from(
        { length: n - 3 },
        (_, k) => Math.floor(cell / steps ** k) % steps,
      );
      const at = further.map((index) => (index + 0.5) * step - solid.radius);
      volume += volumeOf(cut(solid, pose, ...at)) * step ** (n - 3);
    }
    assertNear(volume / halfExtents.reduce((product, half) => product * 2 * half, 1), 1, 1e-3);
  });

  test(`${n}D: every corner of a slice lies on the box's surface`, () => {
    const random = seededRandom(10 + n);
    for (let trial = 0; trial < 50; trial++) {
      const pose = poseOf(
        n,
        randomTurns(n, random),
        Array.from({ length: n }, () => random() / 4),
      );
      const corners = cut(box(Array(n).fill(1)), pose, ...Array(n - 3).fill(0.1)).flat();
      assert.ok(corners.length >= 12);
      for (const corner of corners) {
        const arm = [...corner, ...pose.position.slice(3).map((value) => 0.1 - value)];
        const own = arm.map((_, j) =>
          arm.reduce((sum, x, i) => sum + x * pose.orientation[j * n + i], 0),
        );
        assertNear(Math.max(...own.map(Math.abs)), 1, 1e-8);
      }
    }
  });
}

test("a world's extent leaves out a runaway ball and a huge ground", () => {
  const ball = (x) => ({ solid: { kind: "ball", radius: 1 }, pose: poseOf(2, [], [x, 1]) });
  const plank = { solid: box([3, 0.5]), pose: poseOf(2, [[0, 1, Math.PI / 2]], [0, 3]) };
  const ground = { solid: box([500, 1]), pose: poseOf(2, [], [0, -1]) };
  const { min, max } = extentOf([...[-4, -2, 2, 4, 9000].map(ball), plank, ground], 2);
  assertNear([...min, ...max], [-5, 0, 5, 6]);
});
