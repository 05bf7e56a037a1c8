/** Seconds. The clock remembers arrivals for this many periods of this length. */
const PERIOD = 0.5;
const PERIODS = 10;
/** Seconds of jitter that are assumed until some have been seen. */
const FIRST_JITTER = 0.1;
/** The delay is this much more than the worst that was seen, for a worse one may come. */
const SAFETY = 1.25;
/** Seconds. Later snapshots than this are an outage, and not waited for. */
export const MAX_DELAY = 0.5;

interface Period {
  end: number;
  least: number;
  most: number;
}

/**
 * Estimates the server's clock, in ticks, from how far the newest snapshot is ahead of local time.
 * That lead is greatest just after the quickest snapshot, and least just before the slowest.
 */
export class ServerClock {
  private localTicks = 0;
  private periods: Period[] = [];

  constructor(private readonly tickRate: number) {}

  /** The tick of a snapshot that would arrive now, if it came as quickly as any has of late. */
  get tick(): number {
    return this.localTicks + Math.max(...this.periods.map(({ most }) => most));
  }

  /** How many ticks playback must trail `tick` so as not to run out of snapshots `gap` apart. */
  delay(gap: number): number {
    const safe = this.localTicks + Math.min(...this.periods.map(({ least }) => least));
    return Math.min(SAFETY * Math.max(this.tick - safe, gap), gap + MAX_DELAY * this.tickRate);
  }

  advance(seconds: number, newestTick: number): void {
    const { tickRate } = this;
    this.localTicks += seconds * tickRate;
    const lead = newestTick - this.localTicks;
    const oldest = this.localTicks - PERIODS * PERIOD * tickRate;
    this.periods = this.periods.filter(({ end }) => end > oldest);
    const current = this.periods.at(-1);
    if (current && this.localTicks < current.end) {
      current.least = Math.min(current.least, lead);
      current.most = Math.max(current.most, lead);
    } else {
      const least = current ? lead : lead - FIRST_JITTER * tickRate;
      this.periods.push({ end: this.localTicks + PERIOD * tickRate, least, most: lead });
    }
  }

  /** For when the server's clock has stopped, or may have jumped. */
  forget(): void {
    this.periods = [];
  }
}
