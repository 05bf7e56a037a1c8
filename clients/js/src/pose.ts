import { rotorLength, rotorToMatrix } from "./rotor.ts";

/** A point x of a body is at position + orientation x. */
export interface Pose {
  readonly position: Float64Array;
  /** An n x n rotation matrix, by columns. */
  readonly orientation: Float64Array;
}

/** The schema's rule for short arrays. */
export function padded(values: ArrayLike<number>, length: number): Float64Array {
  const full = new Float64Array(length);
  for (let i = 0; i < length; i++) full[i] = values[i] ?? 0;
  return full;
}

/** With all its components. An empty one is no turn. */
export function paddedRotor(rotor: ArrayLike<number>, dimension: number): Float64Array {
  return padded(rotor.length > 0 ? rotor : [1], rotorLength(dimension));
}

export function makePose(
  dimension: number,
  position: ArrayLike<number>,
  rotor: ArrayLike<number>,
): Pose {
  const orientation = new Float64Array(dimension * dimension);
  rotorToMatrix(dimension, paddedRotor(rotor, dimension), orientation);
  return { position: padded(position, dimension), orientation };
}

/** A pose that is also `numbers` from `at` on: its position, and then its orientation. */
export interface PackedPose extends Pose {
  readonly numbers: Float64Array;
  readonly at: number;
}

const POSES_A_BLOCK = 128;

/** Keeps poses side by side, so that a pass over thousands does not wait for memory at each. */
export class PosePacker {
  private block = new Float64Array(0);
  private used = 0;

  pack({ position, orientation }: Pose): PackedPose {
    const size = position.length + orientation.length;
    if (this.used + size > this.block.length) {
      this.block = new Float64Array(POSES_A_BLOCK * size);
      this.used = 0;
    }
    const { block: numbers, used: at } = this;
    const middle = at + position.length;
    numbers.set(position, at);
    numbers.set(orientation, middle);
    this.used += size;
    return {
      numbers,
      at,
      position: numbers.subarray(at, middle),
      orientation: numbers.subarray(middle, this.used),
    };
  }
}
