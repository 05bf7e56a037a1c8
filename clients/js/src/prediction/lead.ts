/** Seconds for which an arrival counts. */
const MEMORY = 5;
/** With this many arrivals, the latest of them is taken for an accident. */
const ENOUGH = 12;
/** Seconds between pings, once there are enough arrivals. */
const PING_INTERVAL = 0.25;

/**
 * Estimates the tick at which a command will arrive, from those at which earlier ones did. That
 * needs neither the round trip nor the server's clock. Times are in seconds.
 */
export class Lead {
  private arrivals: { sentAt: number; offset: number }[] = [];
  private pingedAt = -Infinity;
  private pings = 0;
  private safeOffset?: number;

  /** `rate` is the ticks that the world runs in a second. */
  constructor(readonly rate: number) {}

  noteArrival(sentAt: number, tick: number): void {
    this.arrivals = this.arrivals.filter((each) => each.sentAt > sentAt - MEMORY);
    this.arrivals.push({ sentAt, offset: tick - sentAt * this.rate });
    const offsets = this.arrivals.map(({ offset }) => offset).sort((a, b) => b - a);
    const latest = offsets[offsets.length >= ENOUGH ? 1 : 0];
    const usual = offsets[offsets.length >> 1];
    // A reply's tick is rounded down, and a worse delay may come than any so far.
    this.safeOffset = latest + 1 + (latest - usual) / 2;
  }

  /** A tick, with a fraction, that a command sent now will be in time for. */
  tickAt(now: number): number | undefined {
    return this.safeOffset === undefined ? undefined : this.safeOffset + now * this.rate;
  }

  /** Whether to send a ping now. */
  takePing(now: number): boolean {
    if (this.pings >= ENOUGH && now < this.pingedAt + PING_INTERVAL) return false;
    this.pings++;
    this.pingedAt = now;
    return true;
  }
}
