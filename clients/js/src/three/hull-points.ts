// Makes a model's points fit for a hull, which must be solid and has a limit on its vertices.
import { cross, dot, minus, type Point } from "./surface.ts";

/** Metres, and a fraction of the length: twice and ten times what the server asks of a hull. */
const MIN_THICKNESS = 0.002;
const MIN_THICKNESS_BY_LENGTH = 1e-4;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

function best(points: Point[], score: (point: Point) => number): Point {
  return points.reduce((found, point) => (score(point) > score(found) ? point : found));
}

/** A plain loop, since it runs hundreds of times over all points. */
function furthest(points: Point[], direction: Point): Point {
  let [found, most] = [points[0], -Infinity];
  for (const point of points) {
    const reach = dot(point, direction);
    if (reach <= most) continue;
    found = point;
    most = reach;
  }
  return found;
}

function times(point: Point, factor: number): Point {
  return [point[0] * factor, point[1] * factor, point[2] * factor];
}

function unit(direction: Point): Point {
  return times(direction, 1 / Math.hypot(...direction));
}

/** Three axes at right angles, along the length, the width and the thickness of the points. */
function axesOf(points: Point[]): Point[] {
  const square = (vector: Point) => dot(vector, vector);
  const start = best(points, (point) => square(minus(point, points[0])));
  const offsets = points.map((point) => minus(point, start));
  const length = unit(best(offsets, square));
  const widest = best(offsets, (offset) => square(cross(length, offset)));
  const thickness = unit(cross(length, widest));
  return [length, cross(thickness, length), thickness];
}

function extentAlong(points: Point[], axis: Point): number {
  return dot(minus(furthest(points, axis), furthest(points, times(axis, -1))), axis);
}

/** The points that are furthest in evenly spread directions, with the model squeezed to a cube. */
function outermost(points: Point[], axes: Point[], extents: number[], count: number): Point[] {
  const squeezed = points.map(
    (point) => axes.map((axis, at) => dot(point, axis) / extents[at]) as Point,
  );
  const chosen = new Set<Point>();
  for (let step = 0; step < count; step++) {
    const z = 1 - (2 * step + 1) / count;
    const [radius, angle] = [Math.sqrt(1 - z * z), GOLDEN_ANGLE * step];
    const direction: Point = [radius * Math.cos(angle), radius * Math.sin(angle), z];
    chosen.add(furthest(squeezed, direction));
  }
  return points.filter((_, at) => chosen.has(squeezed[at]));
}

/** At most `count` points whose hull is nearly that of these, which must not lie on one line. */
export function hullPoints(points: Point[], count: number): Point[] {
  const axes = axesOf(points);
  const extents = axes.map((axis) => extentAlong(points, axis));
  const least = Math.max(MIN_THICKNESS, MIN_THICKNESS_BY_LENGTH * extents[0]);
  let solid = points;
  axes.forEach((axis, at) => {
    if (extents[at] >= least) return;
    const sides = [times(axis, least / 2), times(axis, -least / 2)];
    solid = solid.flatMap((point) => sides.map((side) => minus(point, side)));
    extents[at] += least;
  });
  return solid.length > count ? outermost(solid, axes, extents, count) : solid;
}
