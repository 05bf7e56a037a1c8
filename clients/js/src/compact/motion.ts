// One body in the compact stream: its quantised coordinates, and how they are predicted.
import { rotorLength } from "../rotor.ts";
import {
  COUNT_CHANCES,
  expect,
  HISTORY,
  NEGATIVE,
  NONZERO,
  NUMBER_CHANCES,
  PIVOT,
  PLACE,
  type Reader,
  SIZE,
  TURN,
} from "./reader.ts";

export interface Grid {
  dimension: number;
  positionSteps: number;
  rotorSteps: number;
}

export interface TrackedBody {
  readonly id: number;
  /** 0 for a rigid body. */
  readonly nodes: number;
  idle: number;
  /** Its tracks, the positions and then the rotor, are so many from `first` on in shared arrays. */
  readonly first: number;
  readonly count: number;
  /** In steps. */
  readonly values: Float64Array;
  /** For each value: its velocity, its acceleration, and the acceleration before that. */
  readonly history: Int32Array;
}

/** Bodies that come together lie side by side, in blocks that double up to this many tracks. */
const MAX_BLOCK = 2048;
/** The kinds of track are a position, a rotor component, and this. */
const NODE = 2;
const MAX_POSITION = 2 ** 40;
const MAX_COMPONENT = 2 ** 21;
const LIMITS = Float64Array.of(MAX_POSITION, MAX_COMPONENT, MAX_POSITION);
const MAX_VELOCITY = 2 ** 30;
const MAX_ACCELERATION = 32767;

// For 32-bit integers. They are short enough to be inlined always, and have no branch to mispredict.
const sign = (x: number) => (x >> 31) | ((0 - x) >>> 31);
const abs = (x: number) => (x ^ (x >> 31)) - (x >> 31);
const below = (x: number) => x & (x >> 31);

function clamp(value: number, limit: number): number {
  return Math.max(-limit, Math.min(value, limit));
}

function checked(value: number, limit: number): number {
  expect(Math.abs(value) <= limit);
  return value;
}

/** Moves a track on, and its history with it. */
function advance({ values, history }: TrackedBody, i: number, change: number, limit: number): void {
  const value = values[i] + change;
  let velocity = change;
  let acceleration = change - history[3 * i];
  if (Math.abs(acceleration) > MAX_ACCELERATION || Math.abs(change) > MAX_VELOCITY) {
    velocity = clamp(change, MAX_VELOCITY);
    acceleration = clamp(velocity - history[3 * i], MAX_ACCELERATION);
  }
  expect(Math.abs(value) <= limit);
  values[i] = value;
  history[3 * i + 2] = history[3 * i + 1];
  history[3 * i + 1] = acceleration;
  history[3 * i] = velocity;
}

/** The first of a rigid body's rotor tracks with the largest size. */
function pivotOf(values: Float64Array, first: number, end: number): number {
  let pivot = first;
  for (let i = first, largest = -1; i < end; i++) {
    const size = abs(values[i] | 0);
    const isLarger = (largest - size) >> 31;
    pivot ^= (pivot ^ i) & isLarger;
    largest ^= (largest ^ size) & isLarger;
  }
  return pivot;
}

/** Reads the bodies of one frame. */
export class MotionReader {
  private readonly lastPlaced: Float64Array;
  private block?: { values: Float64Array; history: Int32Array; used: number };

  constructor(
    private readonly bits: Reader,
    private readonly grid: Grid,
  ) {
    this.lastPlaced = new Float64Array(grid.dimension + rotorLength(grid.dimension));
  }

  /** A body that is where the input says, with no history. */
  place(id: number, nodes: number, idle: number): TrackedBody {
    const { bits, lastPlaced } = this;
    const n = this.grid.dimension;
    const count = nodes ? nodes * n : lastPlaced.length;
    const block = this.blockFor(count);
    const { values, history, used: first } = block;
    block.used += count;
    for (let i = 0; i < count; i++) {
      const slot = nodes ? i % n : i;
      const value = lastPlaced[slot] + bits.number(slot < n ? PLACE + NUMBER_CHANCES * slot : TURN);
      values[first + i] = lastPlaced[slot] = checked(
        value,
        slot < n ? MAX_POSITION : MAX_COMPONENT,
      );
    }
    return { id, nodes, idle, first, count, values, history };
  }

  history({ history, first, count }: TrackedBody): void {
    for (let i = 3 * first; i < 3 * (first + count); i++) {
      history[i] = checked(this.bits.number(HISTORY), i % 3 ? MAX_ACCELERATION : MAX_VELOCITY);
    }
  }

  move(body: TrackedBody): void {
    const end = body.first + body.count;
    if (body.nodes) {
      this.predict(body, end);
    } else {
      const pivot = pivotOf(body.values, body.first + this.grid.dimension, end);
      this.predict(body, pivot);
      this.completeRotor(body, pivot);
    }
    body.idle = 0;
  }

  private blockFor(count: number) {
    const { length = 0 } = this.block?.values ?? {};
    if (!this.block || this.block.used + count > length) {
      const size = Math.max(count, Math.min(2 * length, MAX_BLOCK));
      this.block = { values: new Float64Array(size), history: new Int32Array(3 * size), used: 0 };
    }
    return this.block;
  }

  /** Every track but the pivot. It is one loop, since calls here would cost a third of the time. */
  private predict(body: TrackedBody, pivot: number): void {
    const { bits } = this;
    const { history, nodes, first } = body;
    const n = this.grid.dimension;
    const count = body.count - (nodes ? 0 : 1);
    for (let k = 0, surprise = 0; k < count; k++) {
      const i = first + k + +(first + k >= pivot);
      const kind = nodes ? NODE : +(k >= n);
      const velocity = history[3 * i];
      const last = history[3 * i + 1];
      const witness = history[nodes && k >= n ? 3 * (i - n) + 1 : 3 * i + 2];
      // Whichever of the two is nearer to 0, and 0 if their signs differ.
      const nearer = abs(witness) + below(abs(last) - abs(witness));
      const acceleration = Math.imul(sign(sign(last) + sign(witness)), nearer);
      const own = last - acceleration;
      const other = witness - acceleration;
      const past = 5 + below(27 - Math.clz32(abs(own) + abs(other)));
      const present = 4 + below(28 - Math.clz32(surprise >> 1));
      const moving = 2 * (sign(velocity) & 1) + (sign(own) & 1);
      let miss = 0;
      surprise -= surprise >> 2;
      if (bits.bit(NONZERO + 120 * kind + 20 * past + 4 * present + moving)) {
        const signs = 13 + 9 * sign(own) + 3 * sign(other) + sign(velocity);
        const isNegative = bits.bit(NEGATIVE + 54 * kind + 27 * +(past > 2) + signs);
        const size = bits.size(SIZE + COUNT_CHANCES * (10 * kind + past + present));
        miss = size * (1 - 2 * isNegative);
        surprise += Math.min(size, MAX_ACCELERATION);
      }
      advance(body, i, velocity + acceleration + miss, LIMITS[kind]);
    }
  }

  /** The pivot is what the rotor's length leaves for it. */
  private completeRotor(body: TrackedBody, pivot: number): void {
    const { dimension, rotorSteps } = this.grid;
    const { values, first, count } = body;
    let square = rotorSteps * rotorSteps + values[pivot] * values[pivot];
    for (let i = first + dimension; i < first + count; i++) square -= values[i] * values[i];
    const size = square > 0 ? Math.floor(Math.sqrt(square) + 0.5) : 0;
    const expected = Math.imul((values[pivot] >> 31) | 1, size);
    advance(body, pivot, expected - (values[pivot] | 0) + this.bits.number(PIVOT), MAX_COMPONENT);
  }
}
