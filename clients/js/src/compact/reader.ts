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
const CERTAIN = 4096;
const LEARNING_SHIFT = 5;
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

export class Reader {
  // These three hold unsigned numbers as signed ones, which engines keep in registers.
  private low = 0;
  private high = -1;
  private window = 0;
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

  bit(at: number): boolean {
    const chance = this.chances[at];
    const bit = this.decide(chance);
    this.chances[at] += bit ? (CERTAIN - chance) >> LEARNING_SHIFT : -(chance >> LEARNING_SHIFT);
    return bit;
  }

  raw(count: number): number {
    let value = 0;
    for (let i = 0; i < count; i++) value = 2 * value + Number(this.decide(EVEN));
    return value;
  }

  count(at: number, most: number): number {
    let exponent = 0;
    let power = 1;
    while (this.bit(at + Math.min(exponent, COUNT_CHANCES - 1))) {
      expect(++exponent <= MAX_EXPONENT);
      power *= 2;
    }
    const count = power + this.raw(exponent) - 1;
    expect(count <= most);
    return count;
  }

  signed(nonzero: number, negative: number, size: number): number {
    if (!this.bit(nonzero)) return 0;
    return (this.bit(negative) ? -1 : 1) * (1 + this.count(size, 2 ** MAX_EXPONENT));
  }

  number(at: number): number {
    return this.signed(at, at + 1, at + 2);
  }

  private decide(chance: number): boolean {
    const middle = (this.low + Math.floor((((this.high - this.low) >>> 0) * chance) / CERTAIN)) | 0;
    const bit = this.window >>> 0 <= middle >>> 0;
    if (bit) this.high = middle;
    else this.low = (middle + 1) | 0;
    while ((this.low ^ this.high) >>> 24 === 0) {
      this.low <<= 8;
      this.high = (this.high << 8) | 0xff;
      this.takeByte();
    }
    return bit;
  }

  private takeByte(): void {
    const { bytes, taken } = this;
    this.window = (this.window << 8) | (taken < bytes.length ? bytes[taken] : 0);
    expect(++this.taken <= bytes.length + IMPLIED_ZEROS);
  }
}
