// Rotors as the protocol sends them: the 2^(n-1) even blades by ascending bit mask. A matrix here
// is n x n by columns, so that column j is where axis j goes.

/** Entry e of a rotor's matrix is the sum of weights[t] R[lefts[t]] R[rights[t]], up to ends[e]. */
interface SandwichTable {
  lefts: Uint8Array;
  rights: Uint8Array;
  weights: Float64Array;
  ends: Uint16Array;
}

const tables: SandwichTable[] = [];
const blended = new Float64Array(rotorLength(8));

export function rotorLength(dimension: number): number {
  return 1 << (dimension - 1);
}

function gradeOf(mask: number): number {
  let grade = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) grade++;
  return grade;
}

/** The lowest bit of an even blade follows from the others, so its index is its mask without it. */
function evenBlade(index: number): number {
  return (index << 1) | (gradeOf(index) & 1);
}

function productSign(left: number, right: number): number {
  let swaps = 0;
  for (let rest = left >> 1; rest !== 0; rest >>= 1) swaps += gradeOf(rest & right);
  return swaps & 1 ? -1 : 1;
}

function sandwichTable(dimension: number): SandwichTable {
  const [lefts, rights, weights, ends]: number[][] = [[], [], [], []];
  for (let entry = 0; entry < dimension * dimension; entry++) {
    const from = 1 << Math.floor(entry / dimension);
    const to = 1 << (entry % dimension);
    for (let index = 0; index < rotorLength(dimension); index++) {
      const left = evenBlade(index);
      const right = left ^ from ^ to;
      // The term with the two blades exchanged is the same, so one counts for both.
      if (right < left) continue;
      const reversal = gradeOf(right) & 2 ? -1 : 1;
      const sign = productSign(left, from) * productSign(left ^ from, right) * reversal;
      lefts.push(index);
      rights.push(right >> 1);
      weights.push(right > left ? 2 * sign : sign);
    }
    ends.push(lefts.length);
  }
  return {
    lefts: Uint8Array.from(lefts),
    rights: Uint8Array.from(rights),
    weights: Float64Array.from(weights),
    ends: Uint16Array.from(ends),
  };
}

/** Writes the matrix of x -> R x ~R. */
export function rotorToMatrix(dimension: number, rotor: ArrayLike<number>, out: Float64Array) {
  tables[dimension] ??= sandwichTable(dimension);
  const { lefts, rights, weights, ends } = tables[dimension];
  for (let entry = 0, term = 0; entry < ends.length; entry++) {
    let sum = 0;
    for (const end = ends[entry]; term < end; term++) {
      sum += weights[term] * rotor[lefts[term]] * rotor[rights[term]];
    }
    out[entry] = sum;
  }
}

/** How far the columns of a rotation's matrix may be from unit length and right angles. */
const MATRIX_TOLERANCE = 1e-3;

/** R times the rotor that turns axis i toward axis j, which is then the first turn to act. */
function afterTurn(rotor: number[], i: number, j: number, angle: number): number[] {
  const plane = (1 << i) | (1 << j);
  const [cos, sin] = [Math.cos(angle / 2), Math.sin(angle / 2)];
  return rotor.map((value, index) => {
    const other = evenBlade(index) ^ plane;
    return cos * value - sin * productSign(other, plane) * rotor[other >> 1];
  });
}

/** The rotor of a rotation's n x n matrix, such as a pose's `orientation`. */
export function rotorFromMatrix(n: number, matrix: ArrayLike<number>): number[] {
  if (matrix.length !== n * n) {
    throw new TypeError(`a matrix in ${n}D has ${n * n} numbers, but this has ${matrix.length}`);
  }
  // Givens rotations undo the matrix plane by plane, and the rotor is their product.
  const rest = Array.from(matrix);
  let rotor = Array.from({ length: rotorLength(n) }, (_, index): number => (index === 0 ? 1 : 0));
  for (let i = 0; i < n; i++) {
    for (let j = i + 1; j < n; j++) {
      const angle = Math.atan2(rest[i * n + j], rest[i * n + i]);
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      for (let column = 0; column < n * n; column += n) {
        const [a, b] = [rest[column + i], rest[column + j]];
        rest[column + i] = cos * a + sin * b;
        rest[column + j] = cos * b - sin * a;
      }
      rotor = afterTurn(rotor, i, j, angle);
    }
  }
  if (!rest.every((value, at) => Math.abs(value - Number(at % (n + 1) === 0)) < MATRIX_TOLERANCE))
    throw new TypeError("the matrix is not a rotation: it scales, shears or mirrors");
  return rotor;
}

/** Gram-Schmidt. False if the columns are too near to dependent to stand for a rotation. */
function orthonormalize(n: number, matrix: Float64Array): boolean {
  for (let column = 0; column < n * n; column += n) {
    for (let earlier = 0; earlier < column; earlier += n) {
      let along = 0;
      for (let i = 0; i < n; i++) along += matrix[column + i] * matrix[earlier + i];
      for (let i = 0; i < n; i++) matrix[column + i] -= along * matrix[earlier + i];
    }
    let square = 0;
    for (let i = 0; i < n; i++) square += matrix[column + i] * matrix[column + i];
    if (square < 1e-6) return false;
    const scale = 1 / Math.sqrt(square);
    for (let i = 0; i < n; i++) matrix[column + i] *= scale;
  }
  return true;
}

/** Two rotors, each in a column of many, and how far to go from the one to the other. */
export interface RotorBlend {
  from: ArrayLike<number>;
  fromAt: number;
  to: ArrayLike<number>;
  toAt: number;
  fraction: number;
}

/**
 * Writes the rotation matrix on the short way between two rotors. From 4D on a blend of rotors is no
 * rotor, even at length 1, so it is the matrix that gets corrected.
 */
export function blendRotors(dimension: number, blend: RotorBlend, out: Float64Array): void {
  const { from, fromAt, to, toAt, fraction } = blend;
  const length = rotorLength(dimension);
  let agreement = 0;
  for (let a = 0; a < length; a++) agreement += from[fromAt + a] * to[toAt + a];
  // R and -R are the same rotation.
  const weight = agreement < 0 ? -fraction : fraction;
  for (let a = 0; a < length; a++) {
    blended[a] = (1 - fraction) * from[fromAt + a] + weight * to[toAt + a];
  }
  rotorToMatrix(dimension, blended, out);
  // Half turns in two planes at once have no short way.
  if (!orthonormalize(dimension, out) && fraction !== 1) {
    blendRotors(dimension, { ...blend, fraction: 1 }, out);
  }
}

/** The fast way for 2D and 3D, where any even multivector is a rotor times a length. */
export function blendSimpleRotors(n: number, blend: RotorBlend, out: Float64Array, at: number) {
  const { from, fromAt: a, to, toAt: b, fraction } = blend;
  let agreement = from[a] * to[b] + from[a + 1] * to[b + 1];
  if (n > 2) agreement += from[a + 2] * to[b + 2] + from[a + 3] * to[b + 3];
  const rest = 1 - fraction;
  const weight = agreement < 0 ? -fraction : fraction;
  const s = rest * from[a] + weight * to[b];
  const xy = rest * from[a + 1] + weight * to[b + 1];
  const xz = n > 2 ? rest * from[a + 2] + weight * to[b + 2] : 0;
  const yz = n > 2 ? rest * from[a + 3] + weight * to[b + 3] : 0;
  const k = 2 / (s * s + xy * xy + xz * xz + yz * yz);
  out[at] = 1 - k * (xy * xy + xz * xz);
  out[at + 1] = -k * (s * xy + xz * yz);
  out[at + n] = k * (s * xy - xz * yz);
  out[at + n + 1] = 1 - k * (xy * xy + yz * yz);
  if (n === 2) return;
  out[at + 2] = k * (xy * yz - s * xz);
  out[at + 5] = -k * (s * yz + xy * xz);
  out[at + 6] = k * (s * xz + xy * yz);
  out[at + 7] = k * (s * yz - xy * xz);
  out[at + 8] = 1 - k * (xz * xz + yz * yz);
}

/** The axes of each of a rotor's components: [], [0, 1], [0, 2], [1, 2], [0, 3], ... */
export function evenBlades(dimension: number): number[][] {
  const axes = [...Array(dimension).keys()];
  return Array.from({ length: rotorLength(dimension) }, (_, index) =>
    axes.filter((axis) => evenBlade(index) & (1 << axis)),
  );
}

/** The planes [i, j] of a bivector's components, with i < j: e12, e13, e23, e14, ... */
export function planesOf(dimension: number): [number, number][] {
  const planes: [number, number][] = [];
  for (let j = 1; j < dimension; j++) {
    for (let i = 0; i < j; i++) planes.push([i, j]);
  }
  return planes;
}

/** The outer product of two vectors, as a bivector. */
export function wedge(a: ArrayLike<number>, b: ArrayLike<number>): number[] {
  return planesOf(a.length).map(([i, j]) => a[i] * b[j] - a[j] * b[i]);
}
