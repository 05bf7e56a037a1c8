// Cross-sections of what is made of simplices: soft bodies and terrain.
import type { MeshBuffer, PackedColor } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";
import { addSheet, areaVector } from "./sheet.ts";

/** Simplices of the same size, as `size` vertex numbers each. */
export interface Simplices {
  size: number;
  vertices: Uint32Array;
}

/** A corner of a cross-section, and as bits the simplex's vertices that it lies between. */
interface Corner {
  point: ArrayLike<number>;
  between: number;
}

const TOLERANCE = 1e-7;
const NO_SHIFT = [0, 0, 0];
const polygon = new Polygon();

function countBits(mask: number): number {
  let count = 0;
  for (let rest = mask; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** After k cuts a corner lies within a face of k + 1 vertices, and no face holds two. */
function cutOnce(corners: Corner[], axis: number, faceSize: number): Corner[] {
  const cut: Corner[] = [];
  for (const below of corners) {
    for (const above of corners) {
      if (below.point[axis] >= 0 || above.point[axis] < 0) continue;
      const between = below.between | above.between;
      if (countBits(between) !== faceSize || cut.some((old) => old.between === between)) continue;
      const t = below.point[axis] / (below.point[axis] - above.point[axis]);
      const point: number[] = [];
      for (let i = 0; i < axis; i++)
        point[i] = below.point[i] + (above.point[i] - below.point[i]) * t;
      cut.push({ point, between });
    }
  }
  return cut;
}

/** As bits, on which sides of each hidden axis a point is: all are set for a simplex that is cut. */
function sidesOf(points: Float64Array, start: number, n: number, shown: number): number {
  let sides = 0;
  for (let axis = shown; axis < n; axis++)
    sides = (sides << 2) | (points[start + axis] < 0 ? 1 : 2);
  return sides;
}

/** The corners of each simplex's cross-section, if it has any. Points are in view coordinates. */
function* sectionsOf(
  { size, vertices }: Simplices,
  points: Float64Array,
  n: number,
  shown: number,
) {
  const allSides = 4 ** (n - shown) - 1;
  for (let first = 0; first < vertices.length; first += size) {
    let sides = 0;
    for (let k = 0; k < size; k++) sides |= sidesOf(points, vertices[first + k] * n, n, shown);
    if (sides !== allSides) continue;
    let corners: Corner[] = [];
    for (let k = 0; k < size; k++) {
      const start = vertices[first + k] * n;
      corners.push({ point: points.subarray(start, start + n), between: 1 << k });
    }
    for (let axis = n - 1; axis >= shown; axis--) corners = cutOnce(corners, axis, n - axis + 1);
    if (corners.length > 1) yield corners;
  }
}

/** Of the largest triangle on the first corner, since corners may coincide. */
function normalOf(corners: Corner[]): number[] | undefined {
  let [best, most]: [number[] | undefined, number] = [undefined, 0];
  for (let b = 1; b < corners.length; b++) {
    for (let c = b + 1; c < corners.length; c++) {
      const area = areaVector(corners[0].point, corners[b].point, corners[c].point);
      const square = area[0] ** 2 + area[1] ** 2 + area[2] ** 2;
      if (square > most) [best, most] = [area, square];
    }
  }
  return best;
}

function addPolygon(corners: Corner[], normal: number[], color: PackedColor, out: MeshBuffer) {
  polygon.begin(normal[0], normal[1], normal[2]);
  for (const { point } of corners) polygon.add(point[0], point[1], point[2] ?? 0);
  polygon.order(TOLERANCE);
  out.face(polygon, NO_SHIFT, color, false);
}

/**
 * Adds the cross-section of simplices whose points are in view coordinates. Faces, of n vertices,
 * give a surface in 3D and lines in 2D. Cells, of n + 1, give an area in 2D.
 */
export function cutSimplices(
  simplices: Simplices,
  points: Float64Array,
  { dimension, shown }: { dimension: number; shown: number },
  color: PackedColor,
  out: MeshBuffer,
): void {
  if (dimension === 3 && shown === 3) {
    addSheet(simplices.vertices, points, color, out);
    return;
  }
  for (const corners of sectionsOf(simplices, points, dimension, shown)) {
    if (shown === 3) {
      const normal = normalOf(corners);
      if (!normal) continue;
      addPolygon(corners, normal, color, out);
      addPolygon(corners, [-normal[0], -normal[1], -normal[2]], color, out);
    } else if (simplices.size > dimension) {
      addPolygon(corners, [0, 0, 1], color, out);
    } else {
      const [a, b] = corners.map(({ point }) => out.vertex(point[0], point[1], 0, 0, color));
      out.line(a, b);
    }
  }
}

/** The faces that belong to one cell only. */
export function boundaryOf({ size, vertices }: Simplices): Simplices {
  const faces = new Map<string, Uint32Array>();
  for (let first = 0; first < vertices.length; first += size) {
    const cell = vertices.slice(first, first + size).sort();
    for (let omitted = 0; omitted < size; omitted++) {
      const face = cell.filter((_, k) => k !== omitted);
      if (!faces.delete(face.join())) faces.set(face.join(), face);
    }
  }
  const lists = [...faces.values()].flatMap((face) => [...face]);
  return { size: size - 1, vertices: Uint32Array.from(lists) };
}

/** Each edge once, as two vertex numbers. */
export function edgesOf({ size, vertices }: Simplices): Uint32Array {
  const seen = new Set<number>();
  const edges: number[] = [];
  for (let first = 0; first < vertices.length; first += size) {
    for (const a of vertices.subarray(first, first + size)) {
      for (const b of vertices.subarray(first, first + size)) {
        if (a >= b || seen.has(a * 2 ** 26 + b)) continue;
        seen.add(a * 2 ** 26 + b);
        edges.push(a, b);
      }
    }
  }
  return Uint32Array.from(edges);
}
