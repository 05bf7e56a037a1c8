import { rotorLength, rotorToMatrix } from "./rotor.ts";

/** A point x of a body is at position + orientation x. */
export interface Pose {
  readonly position: Float64Array;
  /** An n x n rotation matrix, by columns. */
  readonly orientation: Float64Array;
}

/** The schema's rule for short arrays. */
export function padded(values: ArrayLike<number>, length: number): Float64Array {
  return Float64Array.from({ length }, (_, index) => values[index] ?? 0);
}

export function makePose(
  dimension: number,
  position: ArrayLike<number>,
  rotor: ArrayLike<number>,
): Pose {
  const orientation = new Float64Array(dimension * dimension);
  const fullRotor = padded(rotor.length > 0 ? rotor : [1], rotorLength(dimension));
  rotorToMatrix(dimension, fullRotor, orientation);
  return { position: padded(position, dimension), orientation };
}
