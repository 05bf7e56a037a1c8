/** Seconds. A body that is placed again within this time may be being dragged. */
const MAX_GAP = 0.15;
/** So many placings in a row are still jumps, as for a body that falls through a portal and dies. */
const MAX_JUMPS = 2;

/** Tells a jump from the steps of a script that moves a body by placing it again and again. */
export class Teleports {
  private readonly last = new Map<number, { tick: number; inARow: number }>();

  constructor(private readonly tickRate: number) {}

  /** Notes that a body was placed. True if it is to jump there, and not to glide. */
  note(id: number, tick: number): boolean {
    const last = this.last.get(id);
    const follows = last && tick - last.tick <= MAX_GAP * this.tickRate;
    const inARow = follows ? last.inARow + Number(tick > last.tick) : 1;
    this.last.set(id, { tick, inARow });
    return inARow <= MAX_JUMPS;
  }

  forget(id: number): void {
    this.last.delete(id);
  }
}
