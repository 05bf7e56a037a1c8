// The cross-section of a polytope has a face for each facet that the slice meets.
import type { Pose } from "rotorwire";
import { cutByEdges } from "./cut-4d.ts";
import { Scratch, squareDepth, turnAll } from "./linear.ts";
import type { MeshBuffer, PackedColor } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";
import { type Polytope, type Shades, TOLERANCE } from "./polytope.ts";

/** A facet whose normal has less than this in the slice runs beside it. */
export const MIN_SLANT = 1e-9;

const polygon = new Polygon();
const shift = new Float64Array(3);
const turnedScratch = new Scratch();
const planeScratch = new Scratch();

function emit(pose: Pose, shown: number, shades: Shades, facet: number, out: MeshBuffer): void {
  shift[0] = pose.position[0];
  shift[1] = pose.position[1];
  shift[2] = shown > 2 ? pose.position[2] : 0;
  out.face(polygon, shift, typeof shades === "number" ? shades : shades[facet]);
}

/** What each facet's half-space is within the slice, from the body's place in it: x, y, z, offset. */
function restrictFacets({ normals, offsets }: Polytope, pose: Pose, shown: number): Float64Array {
  const n = pose.position.length;
  const turned = turnedScratch.take(normals.length);
  const planes = planeScratch.take(4 * offsets.length);
  turnAll(normals, pose, turned);
  for (let facet = 0; facet < offsets.length; facet++) {
    let offset = offsets[facet];
    for (let axis = shown; axis < n; axis++)
      offset += turned[facet * n + axis] * pose.position[axis];
    planes[4 * facet] = turned[facet * n];
    planes[4 * facet + 1] = turned[facet * n + 1];
    planes[4 * facet + 2] = shown > 2 ? turned[facet * n + 2] : 0;
    planes[4 * facet + 3] = offset;
  }
  return planes;
}

function slantOf(planes: Float64Array, at: number): number {
  return Math.sqrt(planes[at] ** 2 + planes[at + 1] ** 2 + planes[at + 2] ** 2);
}

function clipBy(planes: Float64Array, facet: number, tolerance: number): boolean {
  const at = 4 * facet;
  return polygon.clip(planes[at], planes[at + 1], planes[at + 2], planes[at + 3], tolerance);
}

/** A 2D slice is what the facets leave of a large square. */
function cutFlat(polytope: Polytope, pose: Pose, color: PackedColor, out: MeshBuffer): void {
  const planes = restrictFacets(polytope, pose, 2);
  polygon.begin(0, 0, 1);
  polygon.cover(0, polytope.radius);
  for (let facet = 0; facet < polytope.offsets.length && polygon.count > 0; facet++) {
    clipBy(planes, facet, TOLERANCE * polytope.radius);
  }
  emit(pose, 2, color, 0, out);
}

/** In any dimension, a face is what a facet's neighbours leave of its plane. */
export function cutByClipping(polytope: Polytope, pose: Pose, shades: Shades, out: MeshBuffer) {
  const { radius, neighbours } = polytope;
  const planes = restrictFacets(polytope, pose, 3);
  for (let facet = 0, at = 0; facet < neighbours.length; facet++, at += 4) {
    const slant = slantOf(planes, at);
    if (slant < MIN_SLANT || Math.abs(planes[at + 3]) >= radius * slant) continue;
    polygon.begin(planes[at], planes[at + 1], planes[at + 2]);
    polygon.cover(planes[at + 3] / slant, radius);
    for (const other of neighbours[facet]) {
      const isCoplanar = !clipBy(planes, other, TOLERANCE * radius);
      // Of two facets that meet in the slice, the first gets the face.
      if (isCoplanar && other < facet && slantOf(planes, 4 * other) >= MIN_SLANT) polygon.count = 0;
      if (polygon.count === 0) break;
    }
    emit(pose, 3, shades, facet, out);
  }
}

/** Adds the cross-section of a polytope whose pose is in view coordinates. */
export function cutPolytope(
  polytope: Polytope,
  pose: Pose,
  shown: number,
  shades: Shades,
  out: MeshBuffer,
): void {
  if (squareDepth(pose.position, shown) >= polytope.radius ** 2) return;
  if (shown === 2) cutFlat(polytope, pose, typeof shades === "number" ? shades : shades[0], out);
  else if (pose.position.length === 4) cutByEdges(polytope, pose, shades, out);
  else cutByClipping(polytope, pose, shades, out);
}
