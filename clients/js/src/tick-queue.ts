/** Calls that wait for a tick. Those of one tick are made in the order in which they were added. */
export class TickQueue {
  private readonly waiting: { tick: number; call: () => void }[] = [];

  add(tick: number, call: () => void): void {
    let at = this.waiting.length;
    while (at > 0 && this.waiting[at - 1].tick > tick) at--;
    this.waiting.splice(at, 0, { tick, call });
  }

  /** Removes the calls up to this tick, and gives them. */
  takeUntil(tick: number): (() => void)[] {
    const count = this.waiting.findIndex((each) => each.tick > tick);
    return this.waiting.splice(0, count < 0 ? Infinity : count).map(({ call }) => call);
  }
}
