import type { Client } from "rotorwire";
import { CommandLoop } from "./command-loop.ts";
import { type Drag, difference, type Gesture } from "./gesture.ts";
import { VelocityTracker } from "./velocity-tracker.ts";

/**
 * A door or a wheel is held where it was pressed. A free body is held by its origin, or it would
 * swing out of the slice when it is carried along w.
 */
function holdFor({ view, id, start, origin, orientation }: Drag) {
  const arm = difference(start, origin);
  const none = arm.map(() => 0);
  const joints = [...view.world.joints.values()].filter(({ disabled }) => !disabled);
  if (!joints.some(({ body, base, holder }) => !holder && (body === id || base === id))) {
    return { anchor: none, lead: arm };
  }
  const along = (own: number) =>
    arm.reduce((sum, part, axis) => sum + part * orientation[own * arm.length + axis], 0);
  return { anchor: arm.map((_, own) => along(own)), lead: none };
}

/**
 * A drag joint pulls the body after the pointer, so that it still collides and its own joints hold.
 * It keeps the pointer's velocity when it is let go.
 */
export class Grab implements Gesture {
  private readonly loop: CommandLoop;
  private readonly tracker = new VelocityTracker();
  /** Where the joint holds the body, in its frame, and the way from there to the pointer. */
  private readonly hold: { anchor: number[]; lead: number[] };
  private joint?: number;
  private sentTarget = "";

  constructor(
    private readonly drag: Drag,
    time: number,
  ) {
    this.hold = holdFor(drag);
    this.tracker.add(time, drag.start);
    this.loop = new CommandLoop(drag, "hold the body", (client) => this.pull(client));
  }

  moved(time: number): void {
    this.tracker.add(time, this.drag.point());
  }

  release(time: number): void {
    this.moved(time);
    const position = this.placeAt(this.drag.point());
    const change = { id: this.drag.id, velocity: this.tracker.velocity(), position };
    this.loop.finish((client) =>
      Promise.all([this.removeJoint(client), client.changeBody(change)]),
    );
  }

  cancel(): void {
    this.loop.finish((client) => this.removeJoint(client));
  }

  private async pull(client: Client): Promise<void> {
    const { id } = this.drag;
    const point = this.drag.point();
    const target = difference(point, this.hold.lead);
    if (target.join() === this.sentTarget) return;
    this.sentTarget = target.join();
    const position = this.placeAt(point);
    const placed = position && client.changeBody({ id, position });
    const pulled = this.joint
      ? client.changeJoint({ id: this.joint, target })
      : client
          .addJoint({ kind: "DRAG", body: id, onBody: { position: this.hold.anchor }, target })
          .then(async (joint) => {
            this.joint = joint;
            // The gesture has ended with its world, and nothing else would let go.
            if (client.world !== this.drag.view.world) await this.removeJoint(client);
          });
    await Promise.all([placed, pulled]);
  }

  /** Nothing pulls in a paused world, so there the body is put in its place. */
  private placeAt(point: number[]): number[] | undefined {
    const { view, start, origin } = this.drag;
    return view.world.paused ? difference(point, difference(start, origin)) : undefined;
  }

  private async removeJoint(client: Client): Promise<void> {
    if (this.joint && client.world.joints.has(this.joint)) await client.removeJoint(this.joint);
  }
}
