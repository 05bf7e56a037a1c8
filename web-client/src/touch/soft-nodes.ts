import type { WorldSoftBody } from "rotorwire";

/** Those that are neither pinned nor attached. */
export function freeNodesOf({ definition }: WorldSoftBody): number[] {
  const { nodes, attachments } = definition;
  const attached = new Set(attachments.map(({ node }) => node));
  return [...nodes.keys()].filter((node) => !nodes[node].pinned && !attached.has(node));
}

/** Whether something holds a part of it, so that it cannot move as a whole. */
export function isTethered(body: WorldSoftBody): boolean {
  return freeNodesOf(body).length < body.definition.nodes.length;
}
