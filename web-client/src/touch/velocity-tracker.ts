import { difference } from "./gesture.ts";

/** A throw has the pointer's mean velocity over about this long. */
const WINDOW_MS = 100;
/** m/s. */
const MAX_SPEED = 40;

/** Estimates the pointer's velocity in the world from its last positions. */
export class VelocityTracker {
  private readonly trail: { time: number; point: number[] }[] = [];

  add(time: number, point: number[]): void {
    const { trail } = this;
    trail.push({ time, point });
    while (trail.length > 2 && trail[1].time <= time - WINDOW_MS) trail.shift();
  }

  velocity(): number[] {
    const [from, to] = [this.trail[0], this.trail[this.trail.length - 1]];
    const rate = 1000 / Math.max(to.time - from.time, WINDOW_MS / 4);
    const velocity = difference(to.point, from.point, rate);
    const scale = Math.min(1, MAX_SPEED / Math.hypot(...velocity));
    return velocity.map((speed) => speed * scale);
  }
}
