// The fast way to cut a 4D polytope: a face's corners are where a facet's edges cross the slice.
import type { Pose } from "rotorwire";
import { Scratch } from "./linear.ts";
import { type MeshBuffer, packNormal } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";
import { type Polytope, type Shades, TOLERANCE } from "./polytope.ts";

// Which edges cross, and in what order round each face, depends only on which vertices are below the
// slice. A plan keeps that for the next time: a facet, a count, and so many pairs of vertices, and so on.
const MAX_PLANNED_VERTICES = 30;
const MAX_PLANS = 4096;
/** As a share of the radius. With a vertex this near to the slice, corners may fall together. */
const CLEARANCE = 1e-5;
const NO_PLAN = -1;

const polygon = new Polygon();
const pointScratch = new Scratch();
const crossingScratch = new Scratch();

/** One coordinate of a 4D vector once it is turned by the matrix m. */
function rowTimes(m: Float64Array, row: number, vectors: Float64Array, at: number): number {
  return (
    m[row] * vectors[at] +
    m[row + 4] * vectors[at + 1] +
    m[row + 8] * vectors[at + 2] +
    m[row + 12] * vectors[at + 3]
  );
}

/** The vertices: x, y and z from the body's own, and w from the slice. */
function turnVertices({ vertices }: Polytope, { orientation: m, position }: Pose): Float64Array {
  const points = pointScratch.take(vertices.length);
  for (let row = 0; row < 4; row++) {
    const a = m[row];
    const b = m[row + 4];
    const c = m[row + 8];
    const d = m[row + 12];
    const shift = row === 3 ? position[3] : 0;
    for (let at = 0; at < vertices.length; at += 4) {
      points[at + row] =
        a * vertices[at] +
        b * vertices[at + 1] +
        c * vertices[at + 2] +
        d * vertices[at + 3] +
        shift;
    }
  }
  return points;
}

/** A bit for each vertex that is below the slice, or NO_PLAN. */
function sidesOf({ vertices, radius }: Polytope, points: Float64Array): number {
  if (vertices.length > 4 * MAX_PLANNED_VERTICES) return NO_PLAN;
  let sides = 0;
  for (let at = 3; at < vertices.length; at += 4) {
    if (Math.abs(points[at]) < CLEARANCE * radius) return NO_PLAN;
    sides = (sides << 1) | +(points[at] < 0);
  }
  return sides;
}

/** A vertex in the slice counts as above it, unless that would leave nothing below. */
function settleTies({ vertices, radius }: Polytope, points: Float64Array): void {
  let anyBelow = false;
  for (let at = 3; at < vertices.length; at += 4) {
    if (Math.abs(points[at]) <= TOLERANCE * radius) points[at] = 0;
    anyBelow ||= points[at] < 0;
  }
  for (let at = 3; !anyBelow && at < vertices.length; at += 4) points[at] *= -1;
}

/** For each edge: x, y and z where it crosses the slice, and 1 if it does at all. */
function crossingsOf({ edges }: Polytope, points: Float64Array): Float64Array {
  const crossings = crossingScratch.take(2 * edges.length);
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

/** Calls `take` with each facet that is cut, while `polygon` is its face. */
function findFaces(
  polytope: Polytope,
  m: Float64Array,
  crossings: Float64Array,
  tolerance: number,
  take: (facet: number) => void,
): void {
  const { normals, facetEdges } = polytope;
  for (let facet = 0, at = 0; facet < facetEdges.length; facet++, at += 4) {
    polygon.gather(crossings, facetEdges[facet]);
    if (polygon.count < 3) continue;
    polygon.setNormal(
      rowTimes(m, 0, normals, at),
      rowTimes(m, 1, normals, at),
      rowTimes(m, 2, normals, at),
    );
    polygon.order(tolerance);
    take(facet);
  }
}

function learnPlan(polytope: Polytope, m: Float64Array, points: Float64Array, sides: number) {
  const { edges, facetEdges, plans } = polytope;
  const crossings = crossingsOf(polytope, points);
  const steps: number[] = [];
  findFaces(polytope, m, crossings, -Infinity, (facet) => {
    const crossed = facetEdges[facet].filter((edge) => crossings[4 * edge + 3]);
    steps.push(facet, crossed.length);
    for (let corner = 0; corner < crossed.length; corner++) {
      const edge = crossed[polygon.originOf(corner)];
      steps.push(edges[2 * edge], edges[2 * edge + 1]);
    }
  });
  const plan = Uint16Array.from(steps);
  plans.set(sides, plan);
  return plan;
}

function followPlan(
  plan: Uint16Array,
  { normals }: Polytope,
  { orientation: m, position }: Pose,
  points: Float64Array,
  shades: Shades,
  out: MeshBuffer,
): void {
  for (let step = 0; step < plan.length; ) {
    const facet = plan[step++];
    const count = plan[step++];
    const x = rowTimes(m, 0, normals, 4 * facet);
    const y = rowTimes(m, 1, normals, 4 * facet);
    const z = rowTimes(m, 2, normals, 4 * facet);
    const scale = 1 / Math.sqrt(x * x + y * y + z * z);
    const normal = packNormal(x * scale, y * scale, z * scale);
    const first = out.blankFace(count, normal, typeof shades === "number" ? shades : shades[facet]);
    const { positions } = out;
    for (let to = 3 * first; to < 3 * (first + count); to += 3) {
      const a = 4 * plan[step++];
      const b = 4 * plan[step++];
      const t = points[a + 3] / (points[a + 3] - points[b + 3]);
      positions[to] = position[0] + points[a] + t * (points[b] - points[a]);
      positions[to + 1] = position[1] + points[a + 1] + t * (points[b + 1] - points[a + 1]);
      positions[to + 2] = position[2] + points[a + 2] + t * (points[b + 2] - points[a + 2]);
    }
  }
}

function cutUnplanned(
  polytope: Polytope,
  { orientation, position }: Pose,
  points: Float64Array,
  shades: Shades,
  out: MeshBuffer,
): void {
  settleTies(polytope, points);
  const crossings = crossingsOf(polytope, points);
  findFaces(polytope, orientation, crossings, TOLERANCE * polytope.radius, (facet) =>
    out.face(polygon, position, typeof shades === "number" ? shades : shades[facet]),
  );
}

export function cutByEdges(polytope: Polytope, pose: Pose, shades: Shades, out: MeshBuffer): void {
  const points = turnVertices(polytope, pose);
  const sides = sidesOf(polytope, points);
  let plan = polytope.plans.get(sides);
  if (!plan && sides !== NO_PLAN && polytope.plans.size < MAX_PLANS) {
    plan = learnPlan(polytope, pose.orientation, points, sides);
  }
  if (plan) followPlan(plan, polytope, pose, points, shades, out);
  else cutUnplanned(polytope, pose, points, shades, out);
}
