import type { Pose } from "../client/pose.ts";
import { type Ball, halfWidth, type Polytope } from "./solid.ts";

/** A box along the world's axes. */
export interface Extent {
  min: number[];
  max: number[];
}

export interface Placed {
  solid: Ball | Polytope;
  pose: Pose;
}

/** What reaches this many times as far from the middle as most things do is left out. */
const OUTLIER = 5;

function quantile(values: ArrayLike<number>, fraction: number): number {
  return Float64Array.from(values).sort()[Math.floor(fraction * (values.length - 1))];
}

/** Leaves out a ball that has rolled far away, and a ground made of one huge box. */
function withoutOutliers(things: Placed[], axes: number[]): Placed[] {
  const along = (axis: number) => things.map(({ pose }) => pose.position[axis]);
  const middle = axes.map((axis) => quantile(along(axis), 0.5));
  const reaches = things.map(
    ({ solid, pose }) =>
      solid.radius + Math.hypot(...axes.map((axis) => pose.position[axis] - middle[axis])),
  );
  const limit = OUTLIER * quantile(reaches, 0.75);
  return things.filter((_, index) => reaches[index] <= limit);
}

/** Where most of a world is: what the camera and the sliders should cover. */
export function extentOf(things: Placed[], dimension: number): Extent {
  const axes = Array.from({ length: dimension }, (_, axis) => axis);
  if (things.length === 0) return { min: axes.map(() => -2), max: axes.map(() => 2) };
  const min = axes.map(() => Infinity);
  const max = axes.map(() => -Infinity);
  for (const { solid, pose } of withoutOutliers(things, axes)) {
    for (const axis of axes) {
      const half = halfWidth(solid, pose.orientation, axis);
      min[axis] = Math.min(min[axis], pose.position[axis] - half);
      max[axis] = Math.max(max[axis], pose.position[axis] + half);
    }
  }
  return { min, max };
}
