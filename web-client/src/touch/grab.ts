import type { Client } from "rotorwire";
import { difference, type Gesture, type Grip } from "./gesture.ts";
import { Pacer } from "./pacer.ts";
import { Swing } from "./swing.ts";

/**
 * A door or a wheel is held where it was pressed. A free body is held by its origin, or it would
 * swing out of the slice when it is carried along w.
 */
function holdFor({ view, id, start, origin, orientation }: Grip) {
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
  private readonly pacer: Pacer;
  private readonly swing = new Swing();
  /** Where the joint holds the body, in its frame, and the way from there to the pointer. */
  private readonly hold: { anchor: number[]; lead: number[] };
  private joint?: number;
  private sentTarget = "";

  constructor(
    private readonly grip: Grip,
    time: number,
  ) {
    this.hold = holdFor(grip);
    this.swing.pass(time, grip.start);
    this.pacer = new Pacer(grip, "hold the body", (client) => this.pull(client));
  }

  moved(time: number): void {
    this.swing.pass(time, this.grip.point());
  }

  release(time: number): void {
    this.moved(time);
    const position = this.placeAt(this.grip.point());
    const change = { id: this.grip.id, velocity: this.swing.velocity(), position };
    this.pacer.finish((client) => Promise.all([this.untie(client), client.changeBody(change)]));
  }

  cancel(): void {
    this.pacer.finish((client) => this.untie(client));
  }

  private async pull(client: Client): Promise<void> {
    const { id } = this.grip;
    const point = this.grip.point();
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
            if (client.world !== this.grip.view.world) await this.untie(client);
          });
    await Promise.all([placed, pulled]);
  }

  /** Nothing pulls in a paused world, so there the body is put in its place. */
  private placeAt(point: number[]): number[] | undefined {
    const { view, start, origin } = this.grip;
    return view.world.paused ? difference(point, difference(start, origin)) : undefined;
  }

  private async untie(client: Client): Promise<void> {
    if (this.joint && client.world.joints.has(this.joint)) await client.removeJoint(this.joint);
  }
}
