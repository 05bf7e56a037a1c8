import { rotorLength } from "../rotor.ts";

/** A row for each body that is not static, by ascending id, as in a snapshot. */
export interface Poses {
  tick: number;
  dimension: number;
  ids: Uint32Array;
  /** n numbers a body. */
  positions: Float32Array;
  /** 2^(n-1) numbers a body. */
  rotors: Float32Array;
  /** By id, n numbers a node. */
  softBodies: Map<number, Float32Array>;
}

/** Copies what `local_read_poses` has written, since the engine's memory moves when it grows. */
export function readPoses(memory: ArrayBuffer, address: number): Poses {
  let at = address >>> 0;
  const take = (words: number) => {
    at += 4 * words;
    return memory.slice(at - 4 * words, at);
  };
  const [low, high, dimension, count, softCount] = new Uint32Array(take(5));
  const poses = {
    tick: low + high * 2 ** 32,
    dimension,
    ids: new Uint32Array(take(count)),
    positions: new Float32Array(take(count * dimension)),
    rotors: new Float32Array(take(count * rotorLength(dimension))),
    softBodies: new Map<number, Float32Array>(),
  };
  for (let i = 0; i < softCount; i++) {
    const [id, length] = new Uint32Array(take(2));
    poses.softBodies.set(id, new Float32Array(take(length)));
  }
  return poses;
}
