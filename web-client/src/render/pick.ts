import type { Pose, WorldSoftBody } from "rotorwire";
import { type Ray, Vector3 } from "three";
import { MeshBuffer } from "../geometry/mesh-buffer.ts";
import { cutSolid } from "../geometry/solid.ts";
import { intoSlice } from "./ghosts.ts";
import { placeOf } from "./stage.ts";
import type { Style, WorldView } from "./world-view.ts";

export interface Hit {
  id: number;
  /** In view coordinates. */
  point: Vector3;
  isGhost: boolean;
}

/** Radians: a line is hit within about the width of a fingertip. */
const LINE_REACH = 0.018;

const buffer = new MeshBuffer();
const [a, b, c, found] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];

/** How far along a ray the nearest of the triangles that `fill` adds is, or Infinity. */
function distanceTo(ray: Ray, fill: (out: MeshBuffer) => void): number {
  buffer.clear();
  fill(buffer);
  const { positions, triangles } = buffer;
  let nearest = Infinity;
  for (let at = 0; at < triangles.count; at += 3) {
    a.fromArray(positions, 3 * triangles.array[at]);
    b.fromArray(positions, 3 * triangles.array[at + 1]);
    c.fromArray(positions, 3 * triangles.array[at + 2]);
    if (!ray.intersectTriangle(a, b, c, false, found)) continue;
    nearest = Math.min(nearest, found.distanceTo(ray.origin));
  }
  return nearest;
}

/** Of a soft body that is drawn as lines: how far along a ray it passes one, or Infinity. */
function distanceToLinks({ slice, looks }: WorldView, body: WorldSoftBody, ray: Ray): number {
  const { faces, edges } = looks.ofSoft(body).mesh;
  if (faces.size > 2 && faces.vertices.length > 0) return Infinity;
  const points = slice.pointsToView(body.positions);
  const nodeAt = (end: number, out: Vector3) =>
    placeOf(points.subarray(edges[end] * slice.dimension), slice.shown, out);
  let nearest = Infinity;
  for (let end = 0; end < edges.length; end += 2) {
    const miss = Math.sqrt(ray.distanceSqToSegment(nodeAt(end, a), nodeAt(end + 1, b), found));
    const distance = found.distanceTo(ray.origin);
    if (miss < LINE_REACH * distance) nearest = Math.min(nearest, distance);
  }
  return nearest;
}

/** The nearest body on a ray, half-spaces aside. Failing that, the nearest ghost. */
export function pick(view: WorldView, style: Style, ray: Ray): Hit | undefined {
  const { world, slice, looks } = view;
  const { shown } = slice;
  const hits: { id: number; distance: number; isGhost: boolean }[] = [];
  for (const body of world.shown.bodies.values()) {
    const { solid, paint, isStatic, isSensor } = looks.of(body);
    if (!solid || style.hiddenLayers.includes(body.layer)) continue;
    const pose = slice.place(body.pose);
    if (ray.distanceToPoint(placeOf(pose.position, shown, found)) > solid.radius) continue;
    const isWire = style.projection && !isStatic;
    const cutAt = (at: Pose) => distanceTo(ray, (out) => cutSolid(solid, at, shown, paint, out));
    hits.push({
      id: body.id,
      distance: cutAt(isWire ? intoSlice(pose, shown) : pose),
      isGhost: isSensor,
    });
  }
  for (const body of world.shown.softBodies.values()) {
    if (style.hiddenLayers.includes(body.layer)) continue;
    const points = slice.pointsToView(body.positions);
    const distance = distanceTo(ray, (out) => view.cutSoftBody(body, points, 0, out));
    hits.push({
      id: body.id,
      distance: Math.min(distance, distanceToLinks(view, body, ray)),
      isGhost: false,
    });
  }
  for (const { id, cut } of view.ghosts) {
    hits.push({ id, distance: distanceTo(ray, (out) => cut(0, out)), isGhost: true });
  }
  // In 2D all are equally far, and the last is drawn on top.
  const [hit] = hits
    .filter(({ distance }) => distance < Infinity)
    .reverse()
    .sort((x, y) => +x.isGhost - +y.isGhost || (shown === 2 ? 0 : x.distance - y.distance));
  return hit && { id: hit.id, isGhost: hit.isGhost, point: ray.at(hit.distance, new Vector3()) };
}
