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
  /** The positions and then the rotor, in steps. */
  readonly values: Float64Array;
  /** For each value: its velocity, its acceleration, and the acceleration before that. */
  readonly history: Int32Array;
}

const [POSITION, ROTOR, NODE] = [0, 1, 2];
const MAX_POSITION = 2 ** 40;
const MAX_COMPONENT = 2 ** 21;
const MAX_VELOCITY = 2 ** 30;
const MAX_ACCELERATION = 32767;

const clamp = (value: number, limit: number) => Math.max(-limit, Math.min(value, limit));
const level = (size: number, top: number) => Math.min(32 - Math.clz32(size), top);

function checked(value: number, limit: number): number {
  expect(Math.abs(value) <= limit);
  return value;
}

function minmod(a: number, b: number): number {
  if (a * b <= 0) return 0;
  return Math.abs(a) < Math.abs(b) ? a : b;
}

function advance({ values, history }: TrackedBody, i: number, value: number): void {
  const velocity = clamp(value - values[i], MAX_VELOCITY);
  values[i] = value;
  history[3 * i + 2] = history[3 * i + 1];
  history[3 * i + 1] = clamp(velocity - history[3 * i], MAX_ACCELERATION);
  history[3 * i] = velocity;
}

/** Reads the bodies of one frame. */
export class MotionReader {
  private readonly lastPlaced: Float64Array;
  private surprise = 0;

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
    const values = new Float64Array(nodes ? nodes * n : lastPlaced.length);
    for (let i = 0; i < values.length; i++) {
      const slot = nodes ? i % n : i;
      const value = lastPlaced[slot] + bits.number(slot < n ? PLACE + NUMBER_CHANCES * slot : TURN);
      values[i] = lastPlaced[slot] = checked(value, slot < n ? MAX_POSITION : MAX_COMPONENT);
    }
    return { id, nodes, idle, values, history: new Int32Array(3 * values.length) };
  }

  history({ history }: TrackedBody): void {
    for (let i = 0; i < history.length; i++) {
      history[i] = checked(this.bits.number(HISTORY), i % 3 ? MAX_ACCELERATION : MAX_VELOCITY);
    }
  }

  move(body: TrackedBody): void {
    const n = this.grid.dimension;
    this.surprise = 0;
    for (let i = 0; i < n * (body.nodes || 1); i++) {
      const witness = body.history[i < n ? 3 * i + 2 : 3 * (i - n) + 1];
      this.track(body, i, body.nodes ? NODE : POSITION, witness);
    }
    if (!body.nodes) this.rotor(body);
    body.idle = 0;
  }

  private rotor(body: TrackedBody): void {
    const { values, history } = body;
    const first = this.grid.dimension;
    let pivot = first;
    for (let i = first; i < values.length; i++) {
      if (Math.abs(values[i]) > Math.abs(values[pivot])) pivot = i;
    }
    let square = this.grid.rotorSteps ** 2;
    for (let i = first; i < values.length; i++) {
      if (i === pivot) continue;
      this.track(body, i, ROTOR, history[3 * i + 2]);
      square -= values[i] * values[i];
    }
    const size = square > 0 ? Math.round(Math.sqrt(square)) : 0;
    const expected = values[pivot] < 0 ? -size : size;
    advance(body, pivot, checked(expected + this.bits.number(PIVOT), MAX_COMPONENT));
  }

  private track(body: TrackedBody, i: number, kind: number, witness: number): void {
    const velocity = body.history[3 * i];
    const acceleration = minmod(body.history[3 * i + 1], witness);
    const own = body.history[3 * i + 1] - acceleration;
    const other = witness - acceleration;
    const past = level(Math.abs(own) + Math.abs(other), 5);
    const present = level(this.surprise >> 1, 4);
    const signs = 13 + 9 * Math.sign(own) + 3 * Math.sign(other) + Math.sign(velocity);
    const miss = this.bits.signed(
      NONZERO + 120 * kind + 20 * past + 4 * present + (velocity ? 2 : 0) + (own ? 1 : 0),
      NEGATIVE + 54 * kind + (past > 2 ? 27 : 0) + signs,
      SIZE + COUNT_CHANCES * (10 * kind + past + present),
    );
    this.surprise += Math.min(Math.abs(miss), MAX_ACCELERATION) - (this.surprise >> 2);
    const value = body.values[i] + velocity + acceleration + miss;
    advance(body, i, checked(value, kind === ROTOR ? MAX_COMPONENT : MAX_POSITION));
  }
}
