// Triangles of a 3D world, drawn as a smooth surface with two sides.
import { type MeshBuffer, type PackedColor, packNormal } from "./mesh-buffer.ts";

const woundLists = new WeakMap<Uint32Array, Uint32Array>();

/** Twice the area of a triangle, along its normal. */
export function areaVector(
  a: ArrayLike<number>,
  b: ArrayLike<number>,
  c: ArrayLike<number>,
): number[] {
  const [ux, uy, uz] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
  const [vx, vy, vz] = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
  return [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
}

/** The same triangles, turned over where need be so that neighbours face the same way. */
function windAlike(given: Uint32Array): Uint32Array {
  const corners = given.slice();
  const nextOf = (corner: number) => (corner % 3 === 2 ? corner - 2 : corner + 1);
  const edgeAt = (corner: number) => {
    const [a, b] = [given[corner], given[nextOf(corner)]];
    return Math.min(a, b) * 2 ** 26 + Math.max(a, b);
  };
  const cornersAt = new Map<number, number[]>();
  given.forEach((_, corner) => {
    cornersAt.set(edgeAt(corner), [...(cornersAt.get(edgeAt(corner)) ?? []), corner]);
  });

  // 1 for a triangle that stays, -1 for one that turns over, and 0 until it is reached.
  const signs = new Int8Array(given.length / 3);
  for (let seed = 0; seed < signs.length; seed++) {
    const reached = signs[seed] ? [] : [seed];
    signs[seed] ||= 1;
    for (const triangle of reached) {
      if (signs[triangle] < 0) corners.subarray(3 * triangle, 3 * triangle + 3).reverse();
      for (let corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        for (const other of cornersAt.get(edgeAt(corner)) ?? []) {
          const neighbour = Math.floor(other / 3);
          if (signs[neighbour]) continue;
          // Neighbours that agree run along their common edge in opposite directions.
          signs[neighbour] = given[other] === given[corner] ? -signs[triangle] : signs[triangle];
          reached.push(neighbour);
        }
      }
    }
  }
  return corners;
}

/** The triangles may come in either winding. */
export function addSheet(
  triangles: Uint32Array,
  points: Float64Array,
  color: PackedColor,
  out: MeshBuffer,
) {
  const corners = woundLists.get(triangles) ?? windAlike(triangles);
  woundLists.set(triangles, corners);
  const normals = new Float64Array(points.length);
  const pointAt = (k: number) => [
    points[3 * corners[k]],
    points[3 * corners[k] + 1],
    points[3 * corners[k] + 2],
  ];
  // Each point gives two vertices, with opposite normals.
  const frontOf = (k: number) => out.count + 2 * corners[k];
  for (let first = 0; first < corners.length; first += 3) {
    const area = areaVector(pointAt(first), pointAt(first + 1), pointAt(first + 2));
    for (let k = first; k < first + 3; k++) {
      for (let axis = 0; axis < 3; axis++) normals[3 * corners[k] + axis] += area[axis];
    }
    out.triangle(frontOf(first), frontOf(first + 1), frontOf(first + 2));
    out.triangle(frontOf(first + 2) + 1, frontOf(first + 1) + 1, frontOf(first) + 1);
  }
  for (let at = 0; at < points.length; at += 3) {
    const length = Math.hypot(normals[at], normals[at + 1], normals[at + 2]) || 1;
    for (const scale of [1 / length, -1 / length]) {
      const normal = packNormal(
        normals[at] * scale,
        normals[at + 1] * scale,
        normals[at + 2] * scale,
      );
      out.vertex(points[at], points[at + 1], points[at + 2], normal, color);
    }
  }
}
