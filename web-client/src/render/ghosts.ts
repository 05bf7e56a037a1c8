// A body just outside the slice shows as glass: its cross-section through its own centre.
import type { Pose } from "rotorwire";
import { clamp, squareDepth } from "../geometry/linear.ts";
import type { MeshBuffer, PackedColor } from "../geometry/mesh-buffer.ts";
import type { Span } from "../geometry/solid.ts";
import { depthOf } from "../geometry/wireframe.ts";
import { type BodyColor, tinted } from "./colors.ts";

/** How a ghost shows. */
export interface Fade {
  /** Above 0, and up to 1. */
  strength: number;
  /** -1 before the slice, and 1 beyond it. */
  side: number;
}

export interface Ghost extends Fade {
  id: number;
  paint: BodyColor;
  cut(color: PackedColor, out: MeshBuffer): void;
}

/** In the body's radii: a ghost appears as the last of the body leaves, and is gone this far out. */
const FADE_IN = 0.15;
const FADE_OUT = 3;
/** More would be a fog. */
const MAX_GHOSTS = 64;

/** Undefined for a body that has no ghost. `isCut` says whether the body itself shows. */
export function fadeOf(
  centre: Float64Array,
  radius: number,
  spanAlong: (axis: number) => Span,
  shown: number,
  isCut: boolean,
): Fade | undefined {
  const depth = Math.sqrt(squareDepth(centre, shown)) / radius;
  if (depth > 1 + FADE_OUT || (isCut && depth < FADE_IN)) return undefined;
  let gap = isCut ? -Infinity : Math.max(0, depth - 1);
  for (let axis = shown; axis < centre.length; axis++) {
    const [low, high] = spanAlong(axis);
    gap = Math.max(gap, low / radius, -high / radius);
  }
  const strength = clamp(Math.min(1 + gap / FADE_IN, 1 - gap / FADE_OUT), 0, 1);
  const side = Math.sign(depthOf(centre, 0, centre.length, shown));
  return strength > 0 ? { strength, side } : undefined;
}

/** The pose of a body if it were moved straight into the slice. */
export function intoSlice({ position, orientation }: Pose, shown: number): Pose {
  return { position: position.slice().fill(0, shown), orientation };
}

/** Draws the strongest, and returns them. */
export function drawGhosts(ghosts: Ghost[], out: MeshBuffer): Ghost[] {
  const drawn = ghosts.sort((a, b) => b.strength - a.strength).slice(0, MAX_GHOSTS);
  for (const { paint, strength, side, cut } of drawn) {
    cut(tinted(paint.rgb, 0.8 * side, 0.55 * strength), out);
  }
  return drawn;
}
