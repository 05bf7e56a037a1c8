// The arithmetic decoder of docs/compact-format.md, and where each of its chances lives.

export const COUNT_CHANCES = 16;
export const NUMBER_CHANCES = 2 + COUNT_CHANCES;

export const AMOUNT = 0;
export const INDEX = 16;
export const ID = 32;
export const NODES = 48;
export const IDLE = 64;
export const SKIP = 80;
export const MOVES = 96;
export const KEPT = 104;
export const LEARNT = 105;
export const PLACE = 106;
export const TURN = 250;
export const HISTORY = 268;
export const PIVOT = 286;
export const NONZERO = 304;
export const NEGATIVE = 664;
export const SIZE = 826;
export const CHANCE_COUNT = 1306;

export const CHANCE_BITS = 12;
export const EVEN = 2048;
const MAX_EXPONENT = 47;
const IMPLIED_ZEROS = 3;

/** A frame was refused. The decoder then waits for a key frame. */
export class CompactError extends Error {
  override readonly name = "CompactError";

  constructor(fault: string) {
    super(`the compact frame ${fault}`);
  }
}

export function expect(condition: unknown): asserts condition {
  if (!condition) throw new CompactError("is malformed");
}

export function evenChances(): Uint16Array {
  return new Uint16Array(CHANCE_COUNT).fill(EVEN);
}

/**
 * The hottest code of a client. It keeps to 32-bit integers, and chooses by masks where a branch
 * could not be predicted: a bit that is worth coding is a surprise.
 */
export class Reader {
  /** `low`, `high` and `window`. As fields, numbers of 32 bits would be boxed. */
  private readonly range = Int32Array.of(0, -1, 0);
  private taken = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly chances: Uint16Array,
  ) {
    for (let i = 0; i < 4; i++) this.takeByte();
  }

  finish(): void {
    expect(this.taken === this.bytes.length + IMPLIED_ZEROS);
  }

  /** 0 or 1. */
  bit(at: number): number {
    const { chances } = this;
    const chance = chances[at];
    const bit = this.decide(chance);
    // A 32nd of the way to 4096 or to 0. The 31 makes a step down round toward zero too.
    chances[at] = chance + ((31 + (-bit & 4065) - chance) >> 5);
    return bit;
  }

  raw(count: number): number {
    let value = 0;
    for (let i = 0; i < count; i++) value = 2 * value + this.decide(EVEN);
    return value;
  }

  count(at: number, most: number): number {
    const count = this.size(at) - 1;
    expect(count <= most);
    return count;
  }

  number(at: number): number {
    return this.bit(at) ? (1 - 2 * this.bit(at + 1)) * this.size(at + 2) : 0;
  }

  /** A count plus 1. */
  size(at: number): number {
    let exponent = 0;
    while (this.bit(at + Math.min(exponent, COUNT_CHANCES - 1))) expect(++exponent <= MAX_EXPONENT);
    let size = 1;
    for (; exponent > 0; exponent--) size = 2 * size + this.decide(EVEN);
    return size;
  }

  private decide(chance: number): number {
    const { range } = this;
    const low = range[0];
    const width = (range[1] - low) | 0;
    const part = (Math.imul(width >>> 12, chance) + (Math.imul(width & 4095, chance) >> 12)) | 0;
    const bit = +((range[2] - low) >>> 0 <= part >>> 0);
    range[0] = low + ((part + 1) & (bit - 1));
    range[1] = low + (width ^ ((width ^ part) & -bit));
    if ((range[0] ^ range[1]) >>> 24 === 0) this.shift();
    return bit;
  }

  private shift(): void {
    const { range } = this;
    do {
      range[0] <<= 8;
      range[1] = (range[1] << 8) | 0xff;
      this.takeByte();
    } while ((range[0] ^ range[1]) >>> 24 === 0);
  }

  private takeByte(): void {
    const { bytes, taken, range } = this;
    range[2] = (range[2] << 8) | (taken < bytes.length ? bytes[taken] : 0);
    expect(++this.taken <= bytes.length + IMPLIED_ZEROS);
  }
}
