import { difference, type Gesture, type Grip } from "./gesture.ts";
import { limited, Servo } from "./servo.ts";

/** A throw has the hand's mean velocity over about this long. */
const SWING_MS = 100;

/** The body goes with the pointer, and keeps the pointer's velocity when it is let go. */
export class Grab implements Gesture {
  private readonly servo: Servo;
  private trail: { time: number; point: number[] }[];

  constructor(
    private readonly grip: Grip,
    time: number,
  ) {
    this.trail = [{ time, point: grip.start }];
    this.servo = new Servo(grip, () => ({ position: this.target(), spin: [0] }));
  }

  moved(time: number): void {
    this.trail.push({ time, point: this.grip.point() });
    while (this.trail.length > 2 && this.trail[1].time <= time - SWING_MS) this.trail.shift();
  }

  release(time: number): void {
    this.moved(time);
    const [from] = this.trail;
    const seconds = Math.max(time - from.time, SWING_MS / 4) / 1000;
    const velocity = limited(difference(this.grip.point(), from.point, 1 / seconds));
    const position = this.grip.view.world.paused ? this.target() : undefined;
    this.servo.stop({ velocity, position });
  }

  cancel(): void {
    this.servo.stop();
  }

  private target(): number[] {
    return difference(this.grip.point(), difference(this.grip.start, this.grip.origin));
  }
}
