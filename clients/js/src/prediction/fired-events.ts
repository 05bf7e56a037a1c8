import type { Event } from "#proto/index.js";

interface Fired {
  key: string;
  tick: number;
  /** Whether it has happened again since the last rewind. */
  isMatched: boolean;
}

/** Tells the events of a tick that is run again from those that are new, even if their ticks shift. */
export class FiredEvents {
  private fired: Fired[] = [];

  /** The world goes back. What was to happen before `forgetBefore` is no longer expected. */
  rewind(forgetBefore: number): void {
    this.fired = this.fired.filter(({ tick }) => tick >= forgetBefore);
    for (const each of this.fired) each.isMatched = false;
  }

  /** Gives those that are new. A confirmed tick is never run again. */
  sift(events: Event[], tick: number, isConfirmed: boolean): Event[] {
    return events.filter(({ kind, a, b, joint }) => {
      const key = `${kind} ${a} ${b} ${joint}`;
      const at = this.fired.findIndex((each) => each.key === key && !each.isMatched);
      if (at >= 0) this.fired.splice(at, 1);
      if (!isConfirmed) this.fired.push({ key, tick, isMatched: true });
      return at < 0;
    });
  }
}
