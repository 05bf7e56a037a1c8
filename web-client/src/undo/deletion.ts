// Deleting a body, so that it can be put back with its joints and attachments.
import { type Argument, type Client, proto, type World } from "rotorwire";

type Commands = NonNullable<Argument<"batch">["commands"]>;

/** A body that is put back gets a new id. This gives the present one for each that it has had. */
export class Renumbering {
  private readonly successors = new Map<number, number>();

  now(id: number, world: World): number {
    const next = this.successors.get(id);
    const exists = world.bodies.has(id) || world.softBodies.has(id);
    return exists || next === undefined ? id : this.now(next, world);
  }

  note(old: number, fresh: number): void {
    // An id comes again only after somebody's reset, which ends all that was known of it.
    this.successors.delete(fresh);
    if (old !== fresh) this.successors.set(old, fresh);
  }
}

/** All that goes with a body. */
export interface Deletion {
  body: proto.Body | proto.SoftBody;
  joints: proto.Joint[];
  /** The gears and tendons on those. */
  couplings: proto.Joint[];
  /** Of soft bodies to it, or its own. */
  attachments: { soft: number; attachment: proto.SoftBody_Attachment }[];
}

export async function deleteBody(client: Client, id: number): Promise<Deletion> {
  // The client's copy has no velocities, and no poses but those that are shown.
  const [{ bodies, softBodies, joints }] = await Promise.all([
    client.getScene(),
    client.remove({ body: id }),
  ]);
  const body = [...bodies, ...softBodies].find((each) => each.id === id);
  if (!body) throw new Error("it is no longer there");
  const own = joints.filter(
    ({ kind, body, base, leader }) =>
      kind !== proto.Joint_Kind.DRAG && !leader && (body === id || base === id),
  );
  const isLost = (joint: number) => own.some((each) => each.id === joint);
  return {
    body,
    joints: own,
    couplings: joints.filter(({ leader, follower }) => isLost(leader) || isLost(follower)),
    attachments: softBodies
      .flatMap((soft) => soft.attachments.map((attachment) => ({ soft: soft.id, attachment })))
      .filter(({ soft, attachment }) => soft === id || attachment.body === id),
  };
}

/** What held it to a body that has gone since, or that is somebody else's, is left out. */
function tiesOf({ joints, attachments }: Deletion, world: World, ids: Renumbering) {
  const now = (id: number) => ids.now(id, world);
  const mayJoin = (...ends: number[]) => ends.every((end) => !end || world.mayTouch(end));
  return {
    joints: joints
      .map((joint) => ({ ...joint, body: now(joint.body), base: now(joint.base) }))
      .filter(({ body, base }) => mayJoin(body, base)),
    changes: attachments
      .map(({ soft, attachment }) => ({
        id: now(soft),
        attach: [{ ...attachment, body: now(attachment.body) }],
      }))
      .filter(({ id, attach }) => mayJoin(id, attach[0].body))
      .map((changeSoft) => ({ changeSoft })),
  };
}

/** `fresh` has the new ids of the joints that were put back. */
async function couple(client: Client, couplings: proto.Joint[], fresh: Map<number, number>) {
  const now = (id: number) => fresh.get(id) ?? (client.world.joints.has(id) ? id : 0);
  const commands = couplings
    .map((each) => ({ ...each, leader: now(each.leader), follower: now(each.follower) }))
    .filter(({ leader, follower }) => leader && follower)
    // A gear meshes where its wheels now are.
    .map((each) => (each.kind === proto.Joint_Kind.GEAR ? { ...each, rest: undefined } : each))
    .map((each) => ({ addJoint: { ...each, id: 0, body: 0, base: 0 } }));
  if (commands.length > 0) await client.batch({ commands });
}

export async function putBack(client: Client, deletion: Deletion, ids: Renumbering): Promise<void> {
  const { body } = deletion;
  const { bodies, softBodies } = client.world;
  const namesake = bodies.get(body.id) ?? softBodies.get(body.id);
  if (namesake?.definition.name === body.name) throw new Error("a reset has brought it back");
  const id = await (body.$typeName === "rotorwire.v1.Body"
    ? client.spawn({ ...body, id: 0 })
    : client.spawnSoft({ ...body, id: 0, attachments: [] }));
  ids.note(body.id, id);
  const { joints, changes } = tiesOf(deletion, client.world, ids);
  const commands: Commands = [
    ...joints.map((joint) => ({ addJoint: { ...joint, id: 0, position: undefined } })),
    ...changes,
  ];
  if (commands.length === 0) return;
  const { replies } = await client.batch({ commands });
  const jointIds = new Map<number, number>();
  joints.forEach(({ id }, index) => {
    const { result } = replies[index];
    if (result.case === "id") jointIds.set(id, result.value);
  });
  await couple(client, deletion.couplings, jointIds);
}
