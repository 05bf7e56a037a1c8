// Rotors as the protocol sends them: the 2^(n-1) even blades by ascending bit mask. A matrix here
// is n x n by columns, so that column j is where axis j goes.

/** Entry e of a rotor's matrix is the sum over a of signs[e, a] R[a] R[partners[e, a]]. */
interface SandwichTable {
  partners: Uint8Array;
  signs: Int8Array;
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
  const partners: number[] = [];
  const signs: number[] = [];
  for (let entry = 0; entry < dimension * dimension; entry++) {
    const from = 1 << Math.floor(entry / dimension);
    const to = 1 << (entry % dimension);
    for (let index = 0; index < rotorLength(dimension); index++) {
      const left = evenBlade(index);
      const right = left ^ from ^ to;
      const reversal = gradeOf(right) & 2 ? -1 : 1;
      partners.push(right >> 1);
      signs.push(productSign(left, from) * productSign(left ^ from, right) * reversal);
    }
  }
  return { partners: Uint8Array.from(partners), signs: Int8Array.from(signs) };
}

/** Writes the matrix of x -> R x ~R. */
export function rotorToMatrix(dimension: number, rotor: ArrayLike<number>, out: Float64Array) {
  tables[dimension] ??= sandwichTable(dimension);
  const { partners, signs } = tables[dimension];
  const length = rotorLength(dimension);
  for (let entry = 0, term = 0; entry < dimension * dimension; entry++) {
    let sum = 0;
    for (let a = 0; a < length; a++, term++) sum += signs[term] * rotor[a] * rotor[partners[term]];
    out[entry] = sum;
  }
}

/** The fast way for 2D and 3D, where any even multivector is a rotor times a length. */
function simpleRotorToMatrix(dimension: number, rotor: Float64Array, out: Float64Array): void {
  const s = rotor[0];
  const xy = rotor[1];
  const xz = dimension > 2 ? rotor[2] : 0;
  const yz = dimension > 2 ? rotor[3] : 0;
  const k = 2 / (s * s + xy * xy + xz * xz + yz * yz);
  out[0] = 1 - k * (xy * xy + xz * xz);
  out[1] = -k * (s * xy + xz * yz);
  out[dimension] = k * (s * xy - xz * yz);
  out[dimension + 1] = 1 - k * (xy * xy + yz * yz);
  if (dimension === 2) return;
  out[2] = k * (xy * yz - s * xz);
  out[5] = -k * (s * yz + xy * xz);
  out[6] = k * (s * xz + xy * yz);
  out[7] = k * (s * yz - xy * xz);
  out[8] = 1 - k * (xz * xz + yz * yz);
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

/** A column of rotors, and where in it one of them starts. */
export interface RotorCursor {
  rotors: ArrayLike<number>;
  start: number;
}

/**
 * Writes the rotation matrix at `fraction` of the short way between two rotors. From 4D on a blend
 * of rotors is no rotor, even at length 1, so it is the matrix that gets corrected.
 */
export function blendRotors(
  dimension: number,
  from: RotorCursor,
  to: RotorCursor,
  fraction: number,
  out: Float64Array,
): void {
  const length = rotorLength(dimension);
  let agreement = 0;
  for (let a = 0; a < length; a++) {
    agreement += from.rotors[from.start + a] * to.rotors[to.start + a];
  }
  // R and -R are the same rotation.
  const weight = agreement < 0 ? -fraction : fraction;
  for (let a = 0; a < length; a++) {
    blended[a] = (1 - fraction) * from.rotors[from.start + a] + weight * to.rotors[to.start + a];
  }
  if (dimension <= 3) {
    simpleRotorToMatrix(dimension, blended, out);
    return;
  }
  rotorToMatrix(dimension, blended, out);
  // Half turns in two planes at once have no short way.
  if (!orthonormalize(dimension, out) && fraction < 1) blendRotors(dimension, from, to, 1, out);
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
