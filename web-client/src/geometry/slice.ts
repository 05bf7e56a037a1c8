import { makePose, type PackedPose, PosePacker, planesOf } from "rotorwire";

export const AXIS_NAMES = "xyzwvuts";

export function planeName([i, j]: [number, number]): string {
  return AXIS_NAMES[i] + AXIS_NAMES[j];
}

/**
 * The flat of a world that is drawn, and the view coordinates that go with it: the first `shown` of
 * them lie in the slice, and the others are 0 on it.
 */
export class Slice {
  /** How far the slice is moved along each of its hidden axes. The shown ones stay 0. */
  readonly offset: Float64Array;
  /** Radians in each plane, in a bivector's order. */
  readonly angles: Float64Array;
  /** Column j is the direction of view axis j in the world. */
  private readonly basis: Float64Array;
  private isTurned = false;
  private readonly placed: PackedPose;

  constructor(
    readonly dimension: number,
    readonly shown: 2 | 3,
  ) {
    this.offset = new Float64Array(dimension);
    this.angles = new Float64Array(planesOf(dimension).length);
    this.basis = makePose(dimension, [], []).orientation;
    this.placed = new PosePacker().pack(makePose(dimension, [], []));
  }

  /** False if the whole world is drawn. */
  get cuts(): boolean {
    return this.shown < this.dimension;
  }

  /** Turns the slice in one plane after another. Turns within the slice are the camera's. */
  turn(angles: ArrayLike<number>): void {
    const { basis, dimension: n } = this;
    basis.set(makePose(n, [], []).orientation);
    planesOf(n).forEach(([i, j], plane) => {
      this.angles[plane] = j < this.shown ? 0 : (angles[plane] ?? 0);
      const [cos, sin] = [Math.cos(this.angles[plane]), Math.sin(this.angles[plane])];
      for (let row = 0; row < n; row++) {
        const [a, b] = [basis[i * n + row], basis[j * n + row]];
        basis[i * n + row] = cos * a + sin * b;
        basis[j * n + row] = cos * b - sin * a;
      }
    });
    this.isTurned = this.angles.some((angle) => angle !== 0);
  }

  /** A pose in view coordinates. The result holds until the next call. */
  place(pose: PackedPose): PackedPose {
    if (!this.cuts) return pose;
    const { placed, offset, dimension: n } = this;
    const { numbers: from, at } = pose;
    const { numbers } = placed;
    if (this.isTurned) {
      for (let k = 0; k <= n * n; k += n) this.turnToView(from, at + k, numbers, k);
    } else {
      for (let i = 0; i < n + n * n; i++) numbers[i] = from[at + i];
    }
    for (let axis = this.shown; axis < n; axis++) numbers[axis] -= offset[axis];
    return placed;
  }

  /** Takes any number of points, n numbers each. */
  pointsToView(
    points: ArrayLike<number>,
    out: Float64Array = new Float64Array(points.length),
  ): Float64Array {
    const n = this.dimension;
    for (let start = 0; start < points.length; start += n) {
      this.turnToView(points, start, out);
      for (let axis = this.shown; axis < n; axis++) out[start + axis] -= this.offset[axis];
    }
    return out;
  }

  directionToView(direction: ArrayLike<number>): Float64Array {
    const out = new Float64Array(this.dimension);
    this.turnToView(direction, 0, out);
    return out;
  }

  /** Missing coordinates are 0. */
  directionToWorld(direction: ArrayLike<number>): number[] {
    const n = this.dimension;
    return Array.from({ length: n }, (_, row) => {
      let sum = 0;
      for (let j = 0; j < n; j++) sum += this.basis[j * n + row] * (direction[j] ?? 0);
      return sum;
    });
  }

  /** The point of the slice that is drawn at these coordinates. */
  pointToWorld(point: ArrayLike<number>): number[] {
    return this.directionToWorld(
      this.offset.map((offset, axis) => (axis < this.shown ? point[axis] : offset)),
    );
  }

  /** Moves the slice, without turning it, so that it holds this point of the world. */
  moveThrough(point: ArrayLike<number>): void {
    this.offset.set(this.directionToView(point).subarray(this.shown), this.shown);
  }

  private turnToView(
    vectors: ArrayLike<number>,
    start: number,
    out: Float64Array,
    at = start,
  ): void {
    const { basis, dimension: n } = this;
    for (let j = 0; j < n; j++) {
      let sum = this.isTurned ? 0 : vectors[start + j];
      for (let i = 0; this.isTurned && i < n; i++) sum += basis[j * n + i] * vectors[start + i];
      out[at + j] = sum;
    }
  }
}
