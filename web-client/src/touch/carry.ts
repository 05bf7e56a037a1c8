import type { Client } from "rotorwire";
import { CommandLoop } from "./command-loop.ts";
import type { Drag, Gesture } from "./gesture.ts";
import { VelocityTracker } from "./velocity-tracker.ts";

/** How a kind of body is held. Points are the pointer's, in the world. */
export interface Grip {
  /** Is called over and over while the body is held. */
  pull(client: Client, point: number[], hasMoved: boolean): Promise<unknown>;
  drop(client: Client): Promise<unknown>;
  /** Drops it with this velocity. */
  throw(client: Client, point: number[], velocity: number[]): Promise<unknown>;
}

/** Carries a body after the pointer, and leaves it the pointer's velocity. */
export class Carry implements Gesture {
  private readonly tracker = new VelocityTracker();
  private readonly loop: CommandLoop;
  private pulledTo = "";

  constructor(
    private readonly drag: Drag,
    private readonly grip: Grip,
    time: number,
  ) {
    this.tracker.add(time, drag.start);
    this.loop = new CommandLoop(drag, "hold the body", (client) => this.pull(client));
  }

  moved(time: number): void {
    this.tracker.add(time, this.drag.point());
  }

  release(time: number): void {
    this.moved(time);
    const [point, velocity] = [this.drag.point(), this.tracker.velocity()];
    this.loop.finish((client) => this.grip.throw(client, point, velocity));
  }

  cancel(): void {
    this.loop.finish((client) => this.grip.drop(client));
  }

  private pull(client: Client): Promise<unknown> {
    const point = this.drag.point();
    const hasMoved = point.join() !== this.pulledTo;
    this.pulledTo = point.join();
    return this.grip.pull(client, point, hasMoved);
  }
}
