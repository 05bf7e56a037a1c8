import { difference } from "./gesture.ts";

/** A throw has the hand's mean velocity over about this long. */
const SWING_MS = 100;
/** m/s. */
const MAX_SPEED = 40;

/** The last stretch of the hand's way through the world. */
export class Swing {
  private readonly trail: { time: number; point: number[] }[] = [];

  pass(time: number, point: number[]): void {
    const { trail } = this;
    trail.push({ time, point });
    while (trail.length > 2 && trail[1].time <= time - SWING_MS) trail.shift();
  }

  velocity(): number[] {
    const [from, to] = [this.trail[0], this.trail[this.trail.length - 1]];
    const rate = 1000 / Math.max(to.time - from.time, SWING_MS / 4);
    const swing = difference(to.point, from.point, rate);
    const scale = Math.min(1, MAX_SPEED / Math.hypot(...swing));
    return swing.map((speed) => speed * scale);
  }
}
