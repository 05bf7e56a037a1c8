import { areEqual, type Frame } from "../frame.ts";

/** Seconds in which most of a correction is shown. */
const BLEND_TIME = 0.08;
/** The share of a correction that is left when it is dropped. */
const REMAINDER = 1e-3;

/** What is still added to a body's numbers, so that it does not jump. */
interface Offset {
  positions: number[];
  rotor: number[];
  left: number;
}

type Numbers = ArrayLike<number>;

const rowOf = (column: Numbers, row: number, width: number) =>
  Array.from({ length: width }, (_, at) => column[row * width + at]);

function differ(a: Numbers, aRow: number, b: Numbers, bRow: number, width: number): boolean {
  for (let at = 0; at < width; at++) if (a[aRow * width + at] !== b[bRow * width + at]) return true;
  return false;
}

function addTo(column: Float32Array, start: number, offset: number[]): void {
  for (let at = 0; at < offset.length; at++) column[start + at] += offset[at];
}

/** Blends away the jumps that a rewind causes. */
export class Smoothing {
  private readonly offsets = new Map<number, Offset>();

  constructor(private readonly dimension: number) {}

  get isIdle(): boolean {
    return this.offsets.size === 0;
  }

  /** For two outcomes of the same tick. Gives how far each body has moved that differs at all. */
  absorb(before: Frame, after: Frame): Map<number, number> {
    const n = this.dimension;
    const length = after.rotors.length / after.ids.length;
    const distances = new Map<number, number>();
    for (let row = 0, old = 0; row < after.ids.length; row++) {
      const id = after.ids[row];
      while (before.ids[old] < id) old++;
      const isCorrected =
        before.ids[old] === id &&
        (differ(before.positions, old, after.positions, row, n) ||
          differ(before.rotors, old, after.rotors, row, length));
      if (!isCorrected) continue;
      const from = [rowOf(before.positions, old, n), rowOf(before.rotors, old, length)];
      const to = [rowOf(after.positions, row, n), rowOf(after.rotors, row, length)];
      distances.set(id, this.add(id, from, to));
    }
    for (const [id, nodes] of after.nodes) {
      const old = before.nodes.get(id);
      if (old?.length !== nodes.length || areEqual(old, nodes)) continue;
      const rootMean = Math.sqrt(n / nodes.length);
      distances.set(id, rootMean * this.add(id, [Array.from(old), []], [Array.from(nodes), []]));
    }
    return distances;
  }

  /** For a body that was put somewhere, and is to jump there. */
  forget(id: number): void {
    this.offsets.delete(id);
  }

  advance(seconds: number): void {
    const kept = Math.exp(-seconds / BLEND_TIME);
    for (const [id, offset] of this.offsets) {
      offset.left *= kept;
      for (const numbers of [offset.positions, offset.rotor]) {
        for (let at = 0; at < numbers.length; at++) numbers[at] *= kept;
      }
      if (offset.left < REMAINDER) this.offsets.delete(id);
    }
  }

  /** The frame as it is to be shown. */
  apply(frame: Frame): Frame {
    if (this.isIdle) return frame;
    const [positions, rotors] = [new Float32Array(frame.positions), new Float32Array(frame.rotors)];
    for (let row = 0; row < frame.ids.length; row++) {
      const offset = this.offsets.get(frame.ids[row]);
      if (!offset) continue;
      addTo(positions, row * offset.positions.length, offset.positions);
      addTo(rotors, row * offset.rotor.length, offset.rotor);
    }
    const nodes = new Map<number, Numbers>();
    for (const [id, own] of frame.nodes) {
      const shifted = new Float32Array(own);
      addTo(shifted, 0, this.offsets.get(id)?.positions ?? []);
      nodes.set(id, shifted);
    }
    return { ...frame, positions, rotors, nodes };
  }

  private add(id: number, [fromPositions, fromRotor]: number[][], to: number[][]): number {
    const old = this.offsets.get(id);
    const jump = fromPositions.map((value, at) => value - to[0][at]);
    // R and -R are the same rotation.
    const sign = fromRotor.reduce((sum, part, at) => sum + part * to[1][at], 0) < 0 ? -1 : 1;
    this.offsets.set(id, {
      positions: jump.map((value, at) => value + (old?.positions[at] ?? 0)),
      rotor: fromRotor.map((part, at) => sign * (part + (old?.rotor[at] ?? 0)) - to[1][at]),
      left: 1,
    });
    return Math.sqrt(jump.reduce((sum, part) => sum + part * part, 0));
  }
}
