// A body just outside the slice shows as glass: its cross-section through its own centre.
import type { Pose, WorldBody } from "rotorwire";
import { clamp, squareDepth } from "../geometry/linear.ts";
import type { MeshBuffer } from "../geometry/mesh-buffer.ts";
import type { Slice } from "../geometry/slice.ts";
import { cutSolid, type Solid, spanOf } from "../geometry/solid.ts";
import { depthOf } from "../geometry/wireframe.ts";
import { type BodyColor, tinted } from "./colors.ts";

export interface Ghost {
  body: WorldBody;
  solid: Solid;
  paint: BodyColor;
  /** From 0 to 1. */
  strength: number;
}

/** In the body's radii: a ghost appears as the last of the body leaves, and is gone this far out. */
const FADE_IN = 0.15;
const FADE_OUT = 3;
/** More would be a fog. */
const MAX_GHOSTS = 64;

/** How strongly a body's ghost shows. `isCut` says whether the body itself does. */
export function ghostStrength(solid: Solid, pose: Pose, shown: number, isCut: boolean): number {
  const depth = Math.sqrt(squareDepth(pose.position, shown)) / solid.radius;
  if (depth > 1 + FADE_OUT || (isCut && depth < FADE_IN)) return 0;
  let gap = isCut ? -Infinity : Math.max(0, depth - 1);
  for (let axis = shown; axis < pose.position.length; axis++) {
    const [low, high] = spanOf(solid, pose, axis);
    gap = Math.max(gap, low / solid.radius, -high / solid.radius);
  }
  return clamp(Math.min(1 + gap / FADE_IN, 1 - gap / FADE_OUT), 0, 1);
}

/** The pose of a body if it were moved straight into the slice. */
export function intoSlice({ position, orientation }: Pose, shown: number): Pose {
  return { position: position.slice().fill(0, shown), orientation };
}

/** Draws the strongest, and returns them. */
export function drawGhosts(ghosts: Ghost[], slice: Slice, out: MeshBuffer): Ghost[] {
  const { dimension, shown } = slice;
  const drawn = ghosts.sort((a, b) => b.strength - a.strength).slice(0, MAX_GHOSTS);
  for (const { body, solid, paint, strength } of drawn) {
    const pose = slice.place(body.pose);
    const side = Math.sign(depthOf(pose.position, 0, dimension, shown));
    const color = tinted(paint.rgb, 0.8 * side, 0.55 * strength);
    cutSolid(solid, intoSlice(pose, shown), shown, { color }, out);
  }
  return drawn;
}
