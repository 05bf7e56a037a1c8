import type { Body } from "#proto/scene_pb.js";
import { padded } from "../client/pose.ts";

export interface Ball {
  kind: "ball";
  radius: number;
}

/** The points x with normal . x <= offset for every facet. */
export interface Polytope {
  kind: "polytope";
  /** Of a ball about the origin that holds it. */
  radius: number;
  /** n numbers a facet. */
  normals: Float64Array;
  offsets: Float64Array;
}

/** The points x with normal . x <= 0. */
export interface HalfSpace {
  kind: "halfSpace";
  normal: Float64Array;
}

/** A shape in its body's frame, in the form that slicing needs. */
export type Solid = Ball | Polytope | HalfSpace;

/** Facets 2k and 2k + 1 are the two ends of axis k. */
export function box(halfExtents: readonly number[]): Polytope {
  const n = halfExtents.length;
  const normals = new Float64Array(2 * n * n);
  const offsets = new Float64Array(2 * n);
  for (let facet = 0; facet < 2 * n; facet++) {
    normals[facet * n + (facet >> 1)] = facet & 1 ? -1 : 1;
    offsets[facet] = halfExtents[facet >> 1];
  }
  return { kind: "polytope", radius: Math.hypot(...halfExtents), normals, offsets };
}

/** Undefined for a shape that the viewer cannot draw. */
export function solidOf({ shape }: Body, dimension: number): Solid | undefined {
  switch (shape.case) {
    case "ball":
      return { kind: "ball", radius: shape.value.radius };
    case "box": {
      const given = shape.value.halfExtents;
      const last = given[given.length - 1];
      return box(Array.from({ length: dimension }, (_, axis) => given[axis] ?? last));
    }
    case "halfSpace": {
      const { normal } = shape.value;
      return { kind: "halfSpace", normal: padded(normal.length > 0 ? normal : [0, 1], dimension) };
    }
    default:
      return undefined;
  }
}

/** How far the solid reaches along an axis of the world: exact for balls and boxes. */
export function halfWidth(solid: Ball | Polytope, orientation: Float64Array, axis: number): number {
  if (solid.kind === "ball") return solid.radius;
  const n = solid.normals.length / solid.offsets.length;
  let width = 0;
  solid.offsets.forEach((offset, facet) => {
    let along = 0;
    for (let j = 0; j < n; j++) along += orientation[j * n + axis] * solid.normals[facet * n + j];
    if (along > 0) width += along * offset;
  });
  return Math.min(width, solid.radius);
}
