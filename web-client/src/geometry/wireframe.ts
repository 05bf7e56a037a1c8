// Wireframes, and their projection into the slice.
import { makePose, type Pose, planesOf } from "rotorwire";
import type { Round } from "./cut-round.ts";
import { edgesOf } from "./cut-simplices.ts";
import { clamp, placeAll, Scratch } from "./linear.ts";
import type { MeshBuffer, PackedColor } from "./mesh-buffer.ts";
import type { Solid } from "./solid.ts";

export interface Wireframe {
  vertices: Float64Array;
  /** Two vertices an edge. */
  edges: Uint32Array;
}

const CIRCLE_STEPS = 32;
/** The eye's distance from the slice along the hidden axes, in the body's radii. */
const EYE_DISTANCE = 1.9;

/** How many of its radii a body's projection reaches from its centre, if that is in the slice. */
export const PROJECTED_REACH = EYE_DISTANCE / Math.sqrt(EYE_DISTANCE ** 2 - 1);

const wireframes = new WeakMap<Solid, Wireframe>();
const scratch = new Scratch();

/**
 * A circle in each plane of the axes. Those through a capsule's core are drawn out along it. A
 * cylinder has a rectangle for each of those, and the other circles on both of its caps.
 */
function roundWireframe({ thickness, halfLength, isCylinder }: Round, n: number): Wireframe {
  const [vertices, edges]: number[][] = [[], []];
  const addLoop = ([i, j]: number[], steps: number, place: (point: number[]) => number[]) => {
    for (let step = 0, first = vertices.length / n; step < steps; step++) {
      const angle = (2 * Math.PI * (step + 0.5)) / steps;
      const point = Array(n).fill(0);
      [point[i], point[j]] = [thickness * Math.cos(angle), thickness * Math.sin(angle)];
      vertices.push(...place(point));
      edges.push(first + step, first + ((step + 1) % steps));
    }
  };
  for (const plane of planesOf(n)) {
    if (!isCylinder) {
      addLoop(plane, CIRCLE_STEPS, ([x, y, ...rest]) => [
        x,
        y + Math.sign(y) * halfLength,
        ...rest,
      ]);
    } else if (plane.includes(1)) {
      addLoop(plane, 4, (point) =>
        point.map((x, axis) => Math.sign(x) * (axis === 1 ? halfLength : thickness)),
      );
    } else {
      for (const y of [-halfLength, halfLength]) {
        addLoop(plane, CIRCLE_STEPS, ([x, , ...rest]) => [x, y, ...rest]);
      }
    }
  }
  return { vertices: Float64Array.from(vertices), edges: Uint32Array.from(edges) };
}

function makeWireframe(solid: Solid, n: number): Wireframe {
  if (solid.kind === "polytope") return solid;
  if (solid.kind === "round") return roundWireframe(solid, n);
  if (solid.kind === "shell") return { vertices: solid.vertices, edges: edgesOf(solid.faces) };
  const [vertices, edges]: number[][] = [[], []];
  for (const part of solid.parts) {
    const own = wireframeOf(part.solid, n);
    for (const end of own.edges) edges.push(vertices.length / n + end);
    for (const x of placeAll(own.vertices, part.pose, own.vertices.slice())) vertices.push(x);
  }
  return { vertices: Float64Array.from(vertices), edges: Uint32Array.from(edges) };
}

export function wireframeOf(solid: Solid, n: number): Wireframe {
  const wireframe = wireframes.get(solid) ?? makeWireframe(solid, n);
  wireframes.set(solid, wireframe);
  return wireframe;
}

/** How far a point is beyond the slice, with the hidden axes taken together. */
export function depthOf(points: Float64Array, start: number, n: number, shown: number): number {
  let sum = 0;
  for (let axis = shown; axis < n; axis++) sum += points[start + axis];
  return n > shown ? sum / Math.sqrt(n - shown) : 0;
}

/** A colour for a point, by its depth in the body's radii: negative before the slice. */
export type DepthPaint = (depth: number) => PackedColor;

/**
 * Adds a wireframe in perspective about the body's own centre, so that what is farther along the
 * hidden axes is smaller. Points in the slice stay where they are while it is near the centre.
 */
export function project(
  { vertices, edges }: Wireframe,
  radius: number,
  pose: Pose,
  shown: number,
  paint: DepthPaint,
  out: MeshBuffer,
): void {
  const { position } = pose;
  const n = position.length;
  const points = placeAll(vertices, pose, scratch.take(vertices.length));
  const centreDepth = depthOf(position, 0, n, shown) / radius;
  // The eye keeps its distance from a body that is far from the slice.
  const retreat = centreDepth - clamp(centreDepth, -0.25, 0.25);
  const first = out.count;
  for (let start = 0; start < vertices.length; start += n) {
    const depth = depthOf(points, start, n, shown) / radius;
    const scale = EYE_DISTANCE / (EYE_DISTANCE + depth - retreat);
    const x = position[0] + (points[start] - position[0]) * scale;
    const y = position[1] + (points[start + 1] - position[1]) * scale;
    const z = shown > 2 ? position[2] + (points[start + 2] - position[2]) * scale : 0;
    out.vertex(x, y, z, 0, paint(depth));
  }
  for (let at = 0; at < edges.length; at += 2) out.line(first + edges[at], first + edges[at + 1]);
}

/** For points that are in view coordinates already: projects them straight along the hidden axes. */
export function flatten(
  wireframe: Wireframe,
  n: number,
  shown: number,
  color: PackedColor,
  out: MeshBuffer,
) {
  project(wireframe, Infinity, makePose(n, [], []), shown, () => color, out);
}
