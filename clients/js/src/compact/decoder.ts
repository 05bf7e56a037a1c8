// The frames of the compact stream, as docs/compact-format.md specifies them.
import { rotorLength } from "../rotor.ts";
import { type Grid, MotionReader, type TrackedBody } from "./motion.ts";
import {
  AMOUNT,
  CHANCE_BITS,
  CompactError,
  EVEN,
  evenChances,
  expect,
  ID,
  IDLE,
  INDEX,
  KEPT,
  LEARNT,
  MOVES,
  NODES,
  Reader,
  SKIP,
} from "./reader.ts";

/** What a plain snapshot holds. */
export interface Columns {
  ids: Uint32Array;
  positions: Float64Array;
  rotors: Float64Array;
  softBodies: { id: number; positions: Float64Array }[];
}

interface Stream {
  grid: Grid;
  sequence: number;
  chances: Uint16Array;
  bodies: TrackedBody[];
}

const VERSION = 1;
const FLAG_KEY = 1;
const FLAG_ACK = 2;
const CHECK_SIZE = 4;
const COLD = 8;
const MAX_ID = 2 ** 32 - 1;
const MAX_NODES = 2 ** 20;
const MAX_STEPS = 2 ** 20;
const MAX_SEQUENCE = 2 ** 47;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

function crcAfter(before: number, bytes: Uint8Array): number {
  let crc = before;
  for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[i]) & 0xff];
  return crc;
}

function checkOf(tick: bigint, sequence: number, bytes: Uint8Array): number {
  const prefix = new DataView(new ArrayBuffer(8));
  prefix.setUint32(0, Number(BigInt.asUintN(32, tick)), true);
  prefix.setUint32(4, sequence, true);
  return ~crcAfter(crcAfter(-1, new Uint8Array(prefix.buffer)), bytes) >>> 0;
}

/** Reads an amount, and then yields that many ids with their counts of nodes. */
function* identities(bits: Reader): Generator<[number, number]> {
  for (let left = bits.count(AMOUNT, MAX_ID), id = 0; left > 0; left--) {
    id += 1 + bits.count(ID, MAX_ID - id - 1);
    yield [id, bits.count(NODES, MAX_NODES)];
  }
}

function readKey(payload: Uint8Array, old?: Stream): Stream {
  const bits = new Reader(payload, evenChances());
  const [dimension, positionSteps, rotorSteps, sequence, since] = [
    8,
    MAX_STEPS,
    MAX_STEPS,
    MAX_SEQUENCE,
    MAX_SEQUENCE,
  ].map((most) => bits.count(AMOUNT, most));
  const grid = { dimension, positionSteps, rotorSteps };
  expect(dimension >= 2 && positionSteps > 0 && rotorSteps > 0);
  if (since > 0) {
    expect(old && since <= old.sequence && JSON.stringify(grid) === JSON.stringify(old.grid));
  }
  const chances = evenChances().map(() => (bits.bit(LEARNT) ? bits.raw(CHANCE_BITS) : EVEN));
  const known = new Map(old?.bodies.map((body) => [body.id, body]));
  const motion = new MotionReader(bits, grid);
  const bodies = Array.from(identities(bits), ([id, nodes]) => {
    if (since > 0 && bits.bit(KEPT)) {
      const kept = known.get(id);
      expect(kept?.nodes === nodes);
      return kept;
    }
    const body = motion.place(id, nodes, bits.count(IDLE, COLD));
    if (body.idle === 0) motion.history(body);
    return body;
  });
  bits.finish();
  return { grid, sequence, chances, bodies };
}

function readRemovals(bits: Reader, bodies: TrackedBody[]): TrackedBody[] {
  const removed = new Set<number>();
  for (let left = bits.count(AMOUNT, bodies.length), index = -1; left > 0; left--) {
    index += 1 + bits.count(INDEX, bodies.length - index - 2);
    removed.add(index);
  }
  return removed.size > 0 ? bodies.filter((_, index) => !removed.has(index)) : bodies;
}

function readMoves(bits: Reader, motion: MotionReader, bodies: TrackedBody[]): void {
  let skip = bits.count(SKIP, bodies.length);
  for (const body of bodies) {
    if (body.idle === COLD) {
      if (skip === 0 || --skip > 0) continue;
      motion.move(body);
      skip = bits.count(SKIP, bodies.length);
    } else if (bits.bit(MOVES + body.idle)) {
      motion.move(body);
    } else if (body.idle++ === 0) {
      body.history.fill(0, 3 * body.first, 3 * (body.first + body.count));
    }
  }
  expect(skip === 0);
}

function readDelta(payload: Uint8Array, { grid, sequence, chances, bodies }: Stream): Stream {
  const bits = new Reader(payload, chances);
  const motion = new MotionReader(bits, grid);
  let next = readRemovals(bits, bodies);
  readMoves(bits, motion, next);
  const added = Array.from(identities(bits), ([id, nodes]) => motion.place(id, nodes, 1));
  if (added.length > 0) {
    next = next.concat(added).sort((a, b) => a.id - b.id);
    expect(next.every(({ id }, index) => id !== next[index + 1]?.id));
  }
  bits.finish();
  return { grid, sequence: sequence + 1, chances, bodies: next };
}

function fillRows({ ids, positions, rotors }: Columns, rigid: TrackedBody[], grid: Grid): void {
  const { dimension: n, positionSteps, rotorSteps } = grid;
  const length = rotorLength(n);
  for (let row = 0; row < rigid.length; row++) {
    const { id, values, first } = rigid[row];
    ids[row] = id;
    for (let i = 0; i < n; i++) positions[row * n + i] = values[first + i] / positionSteps;
    for (let i = 0; i < length; i++) rotors[row * length + i] = values[first + n + i] / rotorSteps;
  }
}

function columnsOf({ grid, bodies }: Stream): Columns {
  const soft = bodies.filter(({ nodes }) => nodes > 0);
  const rigid = soft.length > 0 ? bodies.filter(({ nodes }) => nodes === 0) : bodies;
  const columns = {
    ids: new Uint32Array(rigid.length),
    positions: new Float64Array(rigid.length * grid.dimension),
    rotors: new Float64Array(rigid.length * rotorLength(grid.dimension)),
    softBodies: soft.map(({ id, values, first, count }) => ({
      id,
      positions: values.subarray(first, first + count).map((value) => value / grid.positionSteps),
    })),
  };
  fillRows(columns, rigid, grid);
  return columns;
}

/** Whether the frame's reader is to send an `ack`. */
export function wantsAck(frame: Uint8Array): boolean {
  return (frame[0] & FLAG_ACK) !== 0;
}

/** Whether a decoder can begin with it. */
export function isKeyFrame(frame: Uint8Array): boolean {
  return (frame[0] & FLAG_KEY) !== 0;
}

/** Takes the `compact` bytes of a connection's snapshots, in order. */
export class CompactDecoder {
  private stream?: Stream;

  /** Throws a CompactError for a frame that it refuses, and then for all but a whole key frame. */
  read(tick: bigint, frame: Uint8Array): Columns {
    const old = this.stream;
    this.stream = undefined;
    if (frame.length < 2 + CHECK_SIZE) throw new CompactError("is cut short");
    if (frame[0] >> 4 !== VERSION) {
      throw new CompactError("has a version that this decoder does not know");
    }
    const base = isKeyFrame(frame) ? undefined : old;
    if (!base && !isKeyFrame(frame)) throw new CompactError("needs a key frame before it");
    const size = frame.length - CHECK_SIZE;
    const check = new DataView(frame.buffer, frame.byteOffset).getUint32(size, true);
    if (check !== checkOf(tick, base ? base.sequence + 1 : 0, frame.subarray(0, size))) {
      throw new CompactError("is corrupt or out of order");
    }
    const payload = frame.subarray(1, size);
    this.stream = base ? readDelta(payload, base) : readKey(payload, old);
    return columnsOf(this.stream);
  }
}
