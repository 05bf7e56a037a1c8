// What a snapshot says of the moving bodies, and the poses between two such frames.
import type { PackedPose } from "./pose.ts";
import { blendRotors, blendSimpleRotors, type RotorBlend, rotorLength } from "./rotor.ts";

/** The poses of the moving bodies at one tick, in columns by ascending id. */
export interface Frame {
  tick: number;
  /** How many Changes came before it. A tick does not tell, since commands come between ticks. */
  revision: number;
  ids: ArrayLike<number>;
  positions: ArrayLike<number>;
  rotors: ArrayLike<number>;
  /** The positions of each soft body's nodes, by its id. */
  nodes: ReadonlyMap<number, ArrayLike<number>>;
}

/** Two frames, and how far to go from the one to the other. Above 1, the motion carries on. */
export interface Span {
  earlier: Frame;
  later: Frame;
  fraction: number;
}

/** The columns of a frame that has no body. */
export const NO_BODIES = { ids: [], positions: [], rotors: [], nodes: new Map() };

export function areEqual(a: ArrayLike<number>, b: ArrayLike<number> = []): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function lookAlike(a: Frame, b: Frame): boolean {
  return (
    areEqual(a.positions, b.positions) &&
    areEqual(a.rotors, b.rotors) &&
    areEqual(a.ids, b.ids) &&
    [...a.nodes].every(([id, positions]) => areEqual(positions, b.nodes.get(id)))
  );
}

/** A rigid body's row, found by bisection, or -1. */
function rowOf({ ids }: Frame, id: number): number {
  let row = 0;
  for (let end = ids.length; row < end; ) {
    const middle = (row + end) >> 1;
    if (ids[middle] < id) row = middle + 1;
    else end = middle;
  }
  return ids[row] === id ? row : -1;
}

export function hasBody(frame: Frame, id: number): boolean {
  return frame.nodes.has(id) || rowOf(frame, id) >= 0;
}

/** The frame of just this rigid or soft body, which it must have. */
export function narrowed(frame: Frame, id: number): Frame {
  const nodes = frame.nodes.get(id);
  if (nodes) return { ...frame, ...NO_BODIES, nodes: new Map([[id, nodes]]) };
  const row = rowOf(frame, id);
  const entryOf = (column: ArrayLike<number>) => {
    const entry = new Array<number>(column.length / frame.ids.length);
    for (let i = 0; i < entry.length; i++) entry[i] = column[row * entry.length + i];
    return entry;
  };
  const [positions, rotors] = [entryOf(frame.positions), entryOf(frame.rotors)];
  return { ...frame, ids: [id], positions, rotors, nodes: NO_BODIES.nodes };
}

export function spanAt(tick: number, earlier: Frame, later: Frame): Span {
  const ticks = later.tick - earlier.tick;
  return { earlier, later, fraction: ticks > 0 ? Math.max(0, tick - earlier.tick) / ticks : 1 };
}

/** Writes the nodes of each soft body of the later frame, unless `positionsOf` gives no place. */
export function blendNodes(
  { earlier, later, fraction }: Span,
  positionsOf: (id: number) => Float64Array | undefined,
): void {
  for (const [id, to] of later.nodes) {
    const out = positionsOf(id);
    if (out?.length !== to.length) continue;
    const known = earlier.nodes.get(id);
    const from = known?.length === to.length ? known : to;
    for (let i = 0; i < out.length; i++) out[i] = from[i] + (to[i] - from[i]) * fraction;
  }
}

/** Writes the poses, of which there is one for each row of the later frame. */
export function blendPoses(
  n: number,
  { earlier, later, fraction }: Span,
  poses: readonly (PackedPose | undefined)[],
): void {
  const length = rotorLength(n);
  const blend: RotorBlend = { from: [], fromAt: 0, to: later.rotors, toAt: 0, fraction };
  const { ids: earlierIds } = earlier;
  const { ids, positions } = later;

  for (let row = 0, earlierRow = 0; row < poses.length; row++) {
    const pose = poses[row];
    if (!pose) continue;
    const { numbers, at } = pose;
    while (earlierRow < earlierIds.length && earlierIds[earlierRow] < ids[row]) earlierRow++;
    const isKnown = earlierRow < earlierIds.length && earlierIds[earlierRow] === ids[row];
    const { positions: starts, rotors } = isKnown ? earlier : later;
    const sourceRow = isKnown ? earlierRow : row;
    for (let axis = 0; axis < n; axis++) {
      const start = starts[sourceRow * n + axis];
      numbers[at + axis] = start + (positions[row * n + axis] - start) * fraction;
    }
    blend.from = rotors;
    blend.fromAt = sourceRow * length;
    blend.toAt = row * length;
    if (n <= 3) blendSimpleRotors(n, blend, numbers, at + n);
    else blendRotors(n, blend, pose.orientation);
  }
}
