import type { Argument } from "rotorwire";
import { difference, type Grip } from "./gesture.ts";

type Change = Argument<"changeBody">;

const PERIOD_MS = 1000 / 30;
/** Of the distance that is left, a second. */
const MAX_GAIN = 14;
/** m/s. */
const MAX_SPEED = 40;

export function limited(velocity: number[]): number[] {
  const scale = Math.min(1, MAX_SPEED / Math.hypot(...velocity));
  return velocity.map((speed) => speed * scale);
}

/**
 * Steers a body to a point by setting its velocity, so that it still collides on the way. Nothing
 * is left in the world if the page goes away.
 */
export class Servo {
  private readonly timer = setInterval(() => this.steer(), PERIOD_MS);
  private isWaiting = false;
  private roundTripMs = 50;

  constructor(
    private readonly grip: Grip,
    private readonly wish: () => { position: number[]; spin?: number[] },
  ) {
    this.steer();
  }

  /** Leaves the body with a last change, if one is given. */
  stop(change?: Change): void {
    clearInterval(this.timer);
    if (change) this.send(change);
  }

  private async steer(): Promise<void> {
    if (this.isWaiting) return;
    const { world } = this.grip.view;
    const { position, spin } = this.wish();
    const now = world.motionOf(this.grip.id)?.position ?? this.grip.origin;
    // The body is seen late and steered late. A higher gain would make it swing.
    const lag = ((this.roundTripMs + 2 * PERIOD_MS) / 1000) * world.speed + 1 / world.tickRate;
    const velocity = limited(difference(position, now, Math.min(MAX_GAIN, 0.7 / lag)));
    const sent = performance.now();
    this.isWaiting = true;
    if (!(await this.send(world.paused ? { position, spin } : { velocity, spin }))) this.stop();
    this.isWaiting = false;
    this.roundTripMs += (performance.now() - sent - this.roundTripMs) / 4;
  }

  private send(change: Change): Promise<unknown> {
    const { session, id } = this.grip;
    return session.attempt("move the body", (client) =>
      client.changeBody({ ...change, id } as Change),
    );
  }
}
