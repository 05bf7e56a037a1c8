// How a world's size decides the way in which its snapshots are taken.
import type { World } from "rotorwire";

/** Bodies and nodes. From here on, decoding a snapshot would take a fair share of a frame. */
const LARGE_WORLD = 2000;

export function isLarge({ bodies, softBodies }: World): boolean {
  let count = bodies.size;
  for (const { definition } of softBodies.values()) count += definition.nodes.length;
  return count > LARGE_WORLD;
}

/** Snapshots a second. */
export function snapshotRateFor(world: World): number {
  return isLarge(world) ? 20 : 30;
}
