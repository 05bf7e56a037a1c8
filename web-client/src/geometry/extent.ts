import type { Pose } from "rotorwire";
import { turnAll } from "./linear.ts";
import type { Span } from "./solid.ts";

/** A box, as a span along each axis. */
export type Extent = Span[];

/** What reaches this many times as far from the middle as most things do is left out. */
const OUTLIER = 5;
/** The cosine above which a wall counts as square to an axis. */
const SQUARE = 0.999;

function quantile(values: number[], fraction: number): number {
  return Float64Array.from(values).sort()[Math.floor(fraction * (values.length - 1))];
}

/** Leaves out a ball that has rolled far away, and a ground made of one huge box. */
function withoutOutliers(things: Extent[]): Extent[] {
  const middle = things[0].map((_, axis) =>
    quantile(
      things.map((thing) => (thing[axis][0] + thing[axis][1]) / 2),
      0.5,
    ),
  );
  const reaches = things.map((thing) =>
    Math.hypot(
      ...thing.map(([low, high], axis) => Math.max(middle[axis] - low, high - middle[axis])),
    ),
  );
  const limit = OUTLIER * quantile(reaches, 0.75);
  return things.filter((_, index) => reaches[index] <= limit);
}

/** Where most of these things are, or with none a room for some. */
export function mostOf(things: Extent[], dimension: number): Extent[] {
  if (things.length > 0) return withoutOutliers(things);
  return [Array.from({ length: dimension }, () => [-2, 2])];
}

/** The box that holds all these. */
export function unionOf(things: Extent[]): Extent {
  return things[0].map((_, axis) => [
    things.reduce((least, thing) => Math.min(least, thing[axis][0]), Infinity),
    things.reduce((most, thing) => Math.max(most, thing[axis][1]), -Infinity),
  ]);
}

/** Takes in a half-space that is the floor, or a wall across a hidden axis, unless it is far away. */
export function reachOut(extent: Extent, normal: Float64Array, pose: Pose, shown: number): void {
  const facing = new Float64Array(normal.length);
  turnAll(normal, pose, facing);
  const reach = OUTLIER * Math.max(...extent.map(([low, high]) => high - low));
  extent.forEach(([low, high], axis) => {
    const level = pose.position[axis];
    const bounds =
      axis < shown ? axis === 1 && facing[1] > SQUARE : Math.abs(facing[axis]) > SQUARE;
    if (!bounds || level < low - reach || level > high + reach) return;
    extent[axis] = [Math.min(low, level), Math.max(high, level)];
  });
}

export function middleOf(extent: Extent): Float64Array {
  return Float64Array.from(extent, ([low, high]) => (low + high) / 2);
}

/** Of points, n numbers each. */
export function extentOfPoints(points: Float64Array, n: number): Extent {
  const extent: Extent = Array.from({ length: n }, () => [Infinity, -Infinity]);
  points.forEach((value, index) => {
    const span = extent[index % n];
    span[0] = Math.min(span[0], value);
    span[1] = Math.max(span[1], value);
  });
  return extent;
}
