import assert from "node:assert/strict";

export const DIMENSIONS = [2, 3, 4, 5, 6];

export function assertNear(actual, expected, tolerance = 1e-9) {
  const [got, wanted] = [actual, expected].map((x) => (typeof x === "number" ? [x] : [...x]));
  const isNear = wanted.every((value, index) => Math.abs(got[index] - value) <= tolerance);
  assert.ok(isNear && got.length === wanted.length, `got ${got}, expected ${wanted}`);
}

/** Seeded numbers between -1 and 1, from the Park-Miller generator. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 1073741823.5 - 1;
  };
}

/** Multiplies lists of axes by sorting them: a method that shares nothing with the viewer's. */
function bladeProduct(left, right) {
  const axes = [];
  let sign = 1;
  for (const axis of [...left, ...right]) {
    if (axes.filter((other) => other > axis).length % 2 === 1) sign = -sign;
    if (axes.includes(axis)) axes.splice(axes.indexOf(axis), 1);
    else axes.push(axis);
  }
  return { sign, axes: axes.sort() };
}

function evenBlades(dimension) {
  const axes = [...Array(dimension).keys()];
  return [...Array(2 ** dimension).keys()]
    .map((mask) => axes.filter((axis) => mask & (1 << axis)))
    .filter((blade) => blade.length % 2 === 0);
}

/** The rotor of turns [i, j, angle], each of axis i toward axis j, made one after another. */
export function rotorOfTurns(dimension, turns) {
  const blades = evenBlades(dimension);
  const names = blades.map(String);
  let rotor = blades.map((blade) => (blade.length === 0 ? 1 : 0));
  for (const [i, j, angle] of turns) {
    const next = rotor.map((value) => Math.cos(angle / 2) * value);
    blades.forEach((blade, index) => {
      const { sign, axes } = bladeProduct([i, j], blade);
      next[names.indexOf(String(axes))] -= sign * Math.sin(angle / 2) * rotor[index];
    });
    rotor = next;
  }
  return rotor;
}

/** The same turns as a matrix by columns, from plane trigonometry. */
export function matrixOfTurns(dimension, turns) {
  const axes = [...Array(dimension).keys()];
  return axes.flatMap((column) => {
    const v = axes.map((axis) => (axis === column ? 1 : 0));
    for (const [i, j, angle] of turns) {
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      [v[i], v[j]] = [cos * v[i] - sin * v[j], sin * v[i] + cos * v[j]];
    }
    return v;
  });
}

/** A turn in every plane. */
export function randomTurns(dimension, random, maxAngle = Math.PI) {
  const turns = [];
  for (let j = 1; j < dimension; j++) {
    for (let i = 0; i < j; i++) turns.push([i, j, maxAngle * random()]);
  }
  return turns;
}
