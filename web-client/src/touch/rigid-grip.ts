import type { Client } from "rotorwire";
import type { Grip } from "./carry.ts";
import { type Drag, difference } from "./gesture.ts";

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

/** A drag joint pulls the body, so that it still collides and its own joints hold. */
export class RigidGrip implements Grip {
  /** Where the joint holds the body, in its frame, and the way from there to the pointer. */
  private readonly hold: { anchor: number[]; lead: number[] };
  private joint?: number;

  constructor(private readonly drag: Drag) {
    this.hold = holdFor(drag);
  }

  async pull(client: Client, point: number[], hasMoved: boolean): Promise<void> {
    if (!hasMoved) return;
    const { id } = this.drag;
    const target = difference(point, this.hold.lead);
    const position = this.placeAt(point);
    const placed = position && client.changeBody({ id, position });
    const pulled = this.joint
      ? client.changeJoint({ id: this.joint, target })
      : client
          .addJoint({ kind: "DRAG", body: id, onBody: { position: this.hold.anchor }, target })
          .then(async (joint) => {
            this.joint = joint;
            // The gesture has ended with its world, and nothing else would let go.
            if (client.world !== this.drag.view.world) await this.drop(client);
          });
    await Promise.all([placed, pulled]);
  }

  async drop(client: Client): Promise<void> {
    if (this.joint && client.world.joints.has(this.joint)) await client.removeJoint(this.joint);
  }

  throw(client: Client, point: number[], velocity: number[]): Promise<unknown> {
    const change = { id: this.drag.id, velocity, position: this.placeAt(point) };
    return Promise.all([this.drop(client), client.changeBody(change)]);
  }

  /** Nothing pulls in a paused world, so there the body is put in its place. */
  private placeAt(point: number[]): number[] | undefined {
    const { view, start, origin } = this.drag;
    return view.world.paused ? difference(point, difference(start, origin)) : undefined;
  }
}
