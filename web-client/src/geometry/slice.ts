import type { Pose } from "../client/pose.ts";
import type { Polyhedron } from "./polyhedron.ts";
import type { Polytope } from "./solid.ts";

/** The tag of the front and the back that a 2D shape gains. */
export const CAP = -1;

/**
 * The 3D space that is drawn: x, y and z, at fixed values of the further axes. A 3D world is its
 * own slice, and a 2D world is given a thickness along z.
 */
export class Slice {
  /** A point of the slice. Its x, y and z are 0. */
  readonly origin: Float64Array;
  /** Of a 2D world. */
  halfThickness = 0.25;

  constructor(readonly dimension: number) {
    this.origin = new Float64Array(dimension);
  }

  /** The radius of a ball's cross-section, or 0 if the slice misses it. */
  ballRadius(radius: number, { position }: Pose): number {
    let square = radius * radius;
    for (let axis = 3; axis < this.dimension; axis++) {
      square -= (this.origin[axis] - position[axis]) ** 2;
    }
    return square > 0 ? Math.sqrt(square) : 0;
  }

  /**
   * Takes a body's linear function x -> vector . x, with the vector at `start` of `vectors`, and
   * writes what it is within the slice: p -> (out[0], out[1], out[2]) . p + out[3], with p measured
   * from the body's own x, y and z.
   */
  restrict(vectors: Float64Array, start: number, pose: Pose, out: Float64Array): void {
    const n = this.dimension;
    const { orientation, position } = pose;
    out[2] = 0;
    out[3] = 0;
    for (let axis = 0; axis < n; axis++) {
      let turned = 0;
      for (let j = 0; j < n; j++) turned += orientation[j * n + axis] * vectors[start + j];
      if (axis < 3) out[axis] = turned;
      else out[3] += turned * (this.origin[axis] - position[axis]);
    }
  }

  /**
   * Makes `out` a polytope's cross-section, measured from the body's own x, y and z. Each face is
   * tagged with the facet that it is cut from. False if the slice is clear of the polytope.
   */
  cutPolytope({ radius, normals, offsets }: Polytope, pose: Pose, out: Polyhedron): boolean {
    const reach = this.ballRadius(radius, pose);
    if (reach === 0) return false;
    this.begin(reach, out);
    for (let facet = 0; facet < offsets.length; facet++) {
      this.restrict(normals, facet * this.dimension, pose, plane);
      out.add(plane[0], plane[1], plane[2], offsets[facet] - plane[3], facet);
    }
    return true;
  }

  /** Makes `out` all of the drawn space, for a shape within `reach` of the origin. */
  begin(reach: number, out: Polyhedron): void {
    if (this.dimension > 2) {
      out.reset(reach);
      return;
    }
    out.reset(reach + this.halfThickness);
    out.add(0, 0, 1, this.halfThickness, CAP);
    out.add(0, 0, -1, this.halfThickness, CAP);
  }
}

const plane = new Float64Array(4);
