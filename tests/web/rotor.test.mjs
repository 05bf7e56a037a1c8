import assert from "node:assert/strict";
import { test } from "node:test";
import { makePose } from "../../clients/js/src/pose.ts";
import { blendRotors, blendSimpleRotors, wedge } from "../../clients/js/src/rotor.ts";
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
