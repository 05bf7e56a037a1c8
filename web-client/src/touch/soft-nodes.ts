import type { World, WorldSoftBody } from "rotorwire";

/** Those that are neither pinned nor attached. */
export function freeNodesOf(world: World, { definition }: WorldSoftBody): number[] {
  const { nodes, attachments } = definition;
  const holding = attachments.filter(({ body }) => world.bodies.has(body));
  const attached = new Set(holding.map(({ node }) => node));
  return [...nodes.keys()].filter((node) => !nodes[node].pinned && !attached.has(node));
}

/** Whether something holds a part of it, so that it cannot move as a whole. */
export function isTethered(world: World, body: WorldSoftBody): boolean {
  return freeNodesOf(world, body).length < body.definition.nodes.length;
}
