import type { Client, WorldSoftBody } from "rotorwire";
import { massOf } from "../actions.ts";
import type { Grip } from "./carry.ts";
import { type Drag, difference, freeNodesOf, isTethered } from "./gesture.ts";

/** Metres. */
const HANDLE_RADIUS = 0.03;
/** The handle's removal is always scheduled, this many seconds ahead, in case the page goes away. */
const LEASE_SECONDS = 4;
const RENEW_EVERY_MS = 1000;
/** A change to more nodes than this would pass a player's limit on a message. */
const MAX_CHANGED_NODES = 20_000;

interface Handle {
  body: number;
  joint: number;
  removal: number;
  renewedAt: number;
}

/**
 * Holds a soft body by its nearest node. A drag joint takes only a rigid body, so the node is
 * attached to a small ball, which is dragged. In a paused world the nodes are put in their places.
 */
export class SoftGrip implements Grip {
  /** Where the nodes were at the press. */
  private readonly pressed: Float64Array;
  private readonly node?: number;
  /** The nodes that are thrown: all, or none if something else holds the body. */
  private readonly loose: number[];
  private handle?: Handle;

  constructor(
    private readonly drag: Drag,
    private readonly body: WorldSoftBody,
  ) {
    this.pressed = body.positions.slice();
    const free = freeNodesOf(body);
    const distances = free.map((node) => Math.hypot(...difference(this.placeOf(node), drag.start)));
    this.node = free[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity))];
    this.loose = isTethered(body) || free.length > MAX_CHANGED_NODES ? [] : free;
  }

  async pull(client: Client, point: number[], hasMoved: boolean): Promise<void> {
    if (this.node === undefined) throw new Error("all of its nodes are held");
    if (client.world.paused) {
      await this.drop(client);
      if (hasMoved) await this.place(client, point);
      return;
    }
    const target = this.placeOf(this.node, point);
    const { handle } = this;
    if (!handle || !client.world.bodies.has(handle.body)) {
      this.handle = await this.makeHandle(client, this.node, target);
      return;
    }
    if (hasMoved) await client.changeJoint({ id: handle.joint, target });
    if (performance.now() - handle.renewedAt < RENEW_EVERY_MS) return;
    const old = handle.removal;
    Object.assign(handle, await this.lease(client, handle.body));
    await client.cancel(old);
  }

  async drop(client: Client): Promise<void> {
    const { handle } = this;
    this.handle = undefined;
    if (!handle || !client.world.bodies.has(handle.body)) return;
    await Promise.all([client.remove({ body: handle.body }), client.cancel(handle.removal)]);
  }

  async throw(client: Client, point: number[], velocity: number[]): Promise<void> {
    await this.drop(client);
    if (client.world.paused) await this.place(client, point);
    const nodes = this.loose.map((node) => ({ node, velocity }));
    if (nodes.length > 0) await client.changeSoft({ id: this.drag.id, nodes });
  }

  /** Where a node is if it has gone with the pointer to this point. */
  private placeOf(node: number, point = this.drag.start): number[] {
    const n = point.length;
    const lead = difference(this.drag.start, point);
    return difference(this.pressed.subarray(node * n, (node + 1) * n), lead);
  }

  private place(client: Client, point: number[]): Promise<unknown> {
    const moved = this.loose.length > 0 || this.node === undefined ? this.loose : [this.node];
    const nodes = moved.map((node) => ({ node, position: this.placeOf(node, point) }));
    return client.changeSoft({ id: this.drag.id, nodes });
  }

  /** It weighs as much as the soft body, since a drag joint is as strong as its body is heavy. */
  private async makeHandle(client: Client, node: number, target: number[]): Promise<Handle> {
    const { id, layer, positions } = this.body;
    const body = await client.spawn({
      name: "handle",
      color: "#ffffff",
      ball: { radius: HANDLE_RADIUS },
      position: positions.slice(node * target.length, (node + 1) * target.length),
      mass: massOf(client.world, id),
      layer,
    });
    const [lease, joint] = await Promise.all([
      this.lease(client, body),
      client.addJoint({ kind: "DRAG", body, onBody: { position: [0] }, target }),
      client.changeSoft({ id, attach: [{ node, body, anchor: [0] }] }),
    ]);
    return { body, joint, ...lease };
  }

  private async lease(client: Client, body: number) {
    const delay = Math.ceil(LEASE_SECONDS * client.world.tickRate);
    const removal = await client.schedule({ delay, commands: [{ remove: { body } }] });
    return { removal, renewedAt: performance.now() };
  }
}
