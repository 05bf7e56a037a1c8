import type { WorldSoftBody } from "rotorwire";
import type { Marks } from "../render/marks.ts";
import type { WorldView } from "../render/world-view.ts";
import type { Session } from "../session.ts";

/** A body and the pointer that was pressed on it. */
export interface Drag {
  readonly session: Session;
  readonly view: WorldView;
  readonly id: number;
  /** In the world: where the press was, and the body's pose then. */
  readonly start: number[];
  readonly origin: number[];
  readonly orientation: number[];
  /** Where in the world the pointer is now. It moves with the slice, too. */
  point(): number[];
  /** How far it has gone to the right on the screen, in CSS pixels. */
  pixelsRight(): number;
}

/** What a drag does to a body. Times are those of the page's events, in milliseconds. */
export interface Gesture {
  moved?(time: number): void;
  mark?(marks: Marks): void;
  release(time: number): void;
  cancel(): void;
}

export function difference(a: ArrayLike<number>, b: ArrayLike<number>, scale = 1): number[] {
  return Array.from(a, (value, axis) => (value - b[axis]) * scale);
}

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
