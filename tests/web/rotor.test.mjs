import assert from "node:assert/strict";
import { test } from "node:test";
import { makePose } from "../../clients/js/src/pose.ts";
import {
  blendRotors,
  blendSimpleRotors,
  rotorFromMatrix,
  wedge,
} from "../../clients/js/src/rotor.ts";
import {
  assertNear,
  DIMENSIONS,
  matrixOfTurns,
  randomTurns,
  rotorOfTurns,
  seededRandom,
} from "./support.mjs";

function blend(dimension, from, to, fraction) {
  const out = new Float64Array(dimension * dimension);
  const way = { from, fromAt: 0, to, toAt: 0, fraction };
  blendRotors(dimension, way, out);
  if (dimension <= 3) {
    const fast = out.map(() => 0);
    blendSimpleRotors(dimension, way, fast, 0);
    assertNear(fast, out);
  }
  return out;
}

function assertOrthonormal(n, matrix) {
  const columns = Array.from({ length: n }, (_, j) => matrix.slice(j * n, (j + 1) * n));
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const gram = columns.flatMap((a) => columns.map((b) => dot(a, b)));
  assertNear(gram, matrixOfTurns(n, []));
}

test("a quarter turn in e12 takes x to y, and a short rotor is padded", () => {
  const { orientation } = makePose(3, [], [Math.SQRT1_2, -Math.SQRT1_2]);
  assertNear(orientation, [0, 1, 0, -1, 0, 0, 0, 0, 1]);
});

test("the outer product lists its planes in the schema's order", () => {
  assert.deepEqual(wedge([1, 2, 3, 4], [5, 7, 11, 13]), [-3, -4, 1, -7, -2, -5]);
});

for (const n of [...DIMENSIONS, 8]) {
  test(`${n}D: a rotor's matrix is the product of its plane rotations`, () => {
    const random = seededRandom(n);
    for (let trial = 0; trial < 10; trial++) {
      const turns = randomTurns(n, random);
      assertNear(makePose(n, [], rotorOfTurns(n, turns)).orientation, matrixOfTurns(n, turns));
    }
  });
}

for (const n of DIMENSIONS) {
  test(`${n}D: half way between two rotors is half the turn, whatever their signs`, () => {
    const start = randomTurns(n, seededRandom(n));
    const from = rotorOfTurns(n, start);
    const to = rotorOfTurns(n, [...start, [0, n - 1, 1.2]]);
    const half = matrixOfTurns(n, [...start, [0, n - 1, 0.6]]);
    assertNear(blend(n, from, to, 0.5), half);
    assertNear(
      blend(
        n,
        from,
        to.map((value) => -value),
        0.5,
      ),
      half,
    );
  });

  test(`${n}D: a blend of any two rotors is a rotation, and ends at them`, () => {
    const random = seededRandom(100 + n);
    for (let trial = 0; trial < 20; trial++) {
      const turns = [randomTurns(n, random), randomTurns(n, random)];
      const [from, to] = turns.map((each) => rotorOfTurns(n, each));
      assertOrthonormal(n, blend(n, from, to, Math.abs(random())));
      assertNear(blend(n, from, to, 0), matrixOfTurns(n, turns[0]));
      assertNear(blend(n, from, to, 1), matrixOfTurns(n, turns[1]));
    }
  });
}

test("half way through a double rotation, each plane has turned by half", () => {
  const turns = (share) => [
    [0, 1, 0.9 * share],
    [2, 3, 0.4 * share],
  ];
  const half = blend(4, rotorOfTurns(4, []), rotorOfTurns(4, turns(1)), 0.5);
  assertNear(half, matrixOfTurns(4, turns(0.5)));
});

test("half turns in two planes at once still blend to a rotation", () => {
  assertOrthonormal(4, blend(4, [1, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 1], 0.5));
});

test("a rotation's matrix gives its rotor back, also at half and quarter turns", () => {
  const random = seededRandom(11);
  for (const n of DIMENSIONS) {
    for (let trial = 0; trial < 40; trial++) {
      const snap = (angle) => (trial % 2 ? (Math.round(angle) * Math.PI) / 2 : angle);
      const turns = randomTurns(n, random).map(([i, j, angle]) => [i, j, snap(angle)]);
      const [rotor, expected] = [
        rotorFromMatrix(n, matrixOfTurns(n, turns)),
        rotorOfTurns(n, turns),
      ];
      const sign = Math.sign(rotor.reduce((sum, value, at) => sum + value * expected[at], 0));
      assertNear(
        rotor.map((value) => sign * value),
        expected,
      );
    }
  }
});

test("a matrix that is no rotation is refused", () => {
  for (const matrix of [
    [1, 0, 0, -1],
    [2, 0, 0, 2],
    [1, 0, 0.1, 1],
    [1, 0, 0, NaN],
  ]) {
    assert.throws(() => rotorFromMatrix(2, matrix), /not a rotation: it scales, shears or mirrors/);
  }
  assert.throws(() => rotorFromMatrix(3, Array(16).fill(0)), /has 9 numbers, but this has 16/);
});
