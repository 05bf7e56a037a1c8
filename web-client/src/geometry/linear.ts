// Vectors of any dimension, kept n numbers at a time in flat arrays.
import type { Pose } from "rotorwire";

/** Numbers that are written and read within one call, in an array that grows as needed. */
export class Scratch {
  private numbers = new Float64Array(256);

  take(length: number): Float64Array {
    if (length > this.numbers.length) this.numbers = new Float64Array(2 * length);
    return this.numbers;
  }
}

/** Turns each of the vectors by a pose's orientation. */
export function turnAll(vectors: Float64Array, { orientation, position }: Pose, out: Float64Array) {
  const n = position.length;
  for (let start = 0; start < vectors.length; start += n) {
    for (let axis = 0; axis < n; axis++) {
      let sum = 0;
      for (let j = 0; j < n; j++) sum += orientation[j * n + axis] * vectors[start + j];
      out[start + axis] = sum;
    }
  }
}

/** Takes each of a body's points to where its pose puts it. */
export function placeAll(points: Float64Array, pose: Pose, out: Float64Array): Float64Array {
  const { position } = pose;
  turnAll(points, pose, out);
  for (let start = 0; start < points.length; start += position.length) {
    for (let axis = 0; axis < position.length; axis++) out[start + axis] += position[axis];
  }
  return out;
}

/** The pose of a part that has the pose `inner` in its body. */
export function compose(outer: Pose, inner: Pose): Pose {
  const orientation = new Float64Array(inner.orientation.length);
  turnAll(inner.orientation, outer, orientation);
  const position = placeAll(inner.position, outer, new Float64Array(inner.position.length));
  return { position, orientation };
}

/** The square of a point's distance from the slice, in view coordinates. */
export function squareDepth(position: Float64Array, shown: number): number {
  let square = 0;
  for (let axis = shown; axis < position.length; axis++) square += position[axis] * position[axis];
  return square;
}

/** The distance from the origin of the farthest of these points. */
export function farthest(points: Float64Array, dimension: number): number {
  let most = 0;
  for (let start = 0; start < points.length; start += dimension) {
    most = Math.max(most, squareDepth(points.subarray(start, start + dimension), 0));
  }
  return Math.sqrt(most);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/**
 * Two unit vectors that make a right-handed frame with a unit normal, by Duff et al., "Building an
 * Orthonormal Basis, Revisited" (2017).
 */
export function tangentsOf(x: number, y: number, z: number, out: Float64Array): void {
  const sign = z < 0 ? -1 : 1;
  const a = -1 / (sign + z);
  const b = x * y * a;
  out[0] = 1 + sign * x * x * a;
  out[1] = sign * b;
  out[2] = -sign * x;
  out[3] = b;
  out[4] = sign + y * y * a;
  out[5] = -y;
}
