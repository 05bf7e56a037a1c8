// The cross-section of a polytope has a face for each facet that the slice meets.
import type { Pose } from "rotorwire";
import { Scratch, squareDepth, turnAll } from "./linear.ts";
import type { MeshBuffer, PackedColor } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";
import type { Polytope } from "./polytope.ts";

/** As a share of the polytope's radius. */
const TOLERANCE = 1e-7;
/** A facet whose normal has less than this in the slice runs beside it. */
export const MIN_SLANT = 1e-9;

/** The colour of each facet, or one for all. */
export type Shades = Int32Array | PackedColor;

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

/** The vertices of a 4D polytope: x, y and z from the body's own, and w from the slice. */
function turnVertices(
  { vertices, radius }: Polytope,
  { orientation: m, position }: Pose,
): Float64Array {
  const points = turnedScratch.take(vertices.length);
  const tolerance = TOLERANCE * radius;
  let anyBelow = false;
  for (let at = 0; at < vertices.length; at += 4) {
    for (let row = 0; row < 4; row++) points[at + row] = rowTimes(m, row, vertices, at);
    const height = position[3] + points[at + 3];
    points[at + 3] = Math.abs(height) > tolerance ? height : 0;
    anyBelow ||= height < -tolerance;
  }
  // A vertex in the slice counts as above it, unless that would leave nothing below.
  for (let at = 3; !anyBelow && at < vertices.length; at += 4) points[at] *= -1;
  return points;
}

/** One coordinate of a 4D vector once it is turned by the matrix m. */
function rowTimes(m: Float64Array, row: number, vectors: Float64Array, at: number): number {
  return (
    m[row] * vectors[at] +
    m[row + 4] * vectors[at + 1] +
    m[row + 8] * vectors[at + 2] +
    m[row + 12] * vectors[at + 3]
  );
}

/** For each edge: x, y and z where it crosses the slice, and 1 if it does at all. */
function crossingsOf(polytope: Polytope, pose: Pose): Float64Array {
  const { edges } = polytope;
  const points = turnVertices(polytope, pose);
  const crossings = planeScratch.take(2 * edges.length);
  for (let end = 0, at = 0; end < edges.length; end += 2, at += 4) {
    const a = edges[end];
    const b = edges[end + 1];
    crossings[at + 3] = 0;
    if (points[4 * a + 3] < 0 === points[4 * b + 3] < 0) continue;
    const t = points[4 * a + 3] / (points[4 * a + 3] - points[4 * b + 3]);
    for (let axis = 0; axis < 3; axis++) {
      const start = points[4 * a + axis];
      crossings[at + axis] = start + t * (points[4 * b + axis] - start);
    }
    crossings[at + 3] = 1;
  }
  return crossings;
}

/** The fast way for 4D: a face's corners are where a facet's edges cross the slice. */
export function cutByEdges(polytope: Polytope, pose: Pose, shades: Shades, out: MeshBuffer) {
  const { normals, facetEdges, radius } = polytope;
  const m = pose.orientation;
  const crossings = crossingsOf(polytope, pose);
  for (let facet = 0, at = 0; facet < facetEdges.length; facet++, at += 4) {
    polygon.gather(crossings, facetEdges[facet]);
    if (polygon.count < 3) continue;
    polygon.setNormal(
      rowTimes(m, 0, normals, at),
      rowTimes(m, 1, normals, at),
      rowTimes(m, 2, normals, at),
    );
    polygon.order(TOLERANCE * radius);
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
