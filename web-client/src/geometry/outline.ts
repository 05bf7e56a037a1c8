// The few edges of a solid soft body that show its form, as those of a rigid one do.
import { edgesOf, type Simplices } from "./cut-simplices.ts";
import { extentOfPoints } from "./extent.ts";

/** The sine of the least angle between faces that makes a crease. */
const SHARP = 0.85;
/** Of the body's width: a node that is this near to a plane lies in it. */
const IN_PLANE = 1e-4;

/** Adds what is new in a vector to an orthonormal basis, if that is more than `least` long. */
function extend(basis: number[][], vector: number[], least: number): void {
  const rest = [...vector];
  for (const unit of basis) {
    const along = unit.reduce((sum, part, axis) => sum + part * rest[axis], 0);
    for (let axis = 0; axis < rest.length; axis++) rest[axis] -= along * unit[axis];
  }
  const length = Math.hypot(...rest);
  if (length > least) basis.push(rest.map((part) => part / length));
}

/** Undefined for a face that has collapsed. */
function normalOf(face: Uint32Array, points: Float64Array): number[] | undefined {
  const n = face.length;
  const axes = [...face.keys()];
  const basis: number[][] = [];
  for (const node of face.subarray(1)) {
    const side = axes.map((axis) => points[node * n + axis] - points[face[0] * n + axis]);
    extend(basis, side, 1e-9);
  }
  if (basis.length < n - 1) return undefined;
  for (const axis of axes) {
    const unit = axes.map((each) => Number(each === axis));
    extend(basis, unit, 0.1);
  }
  return basis[n - 1];
}

/** The edges at which faces of n - 1 clearly different directions meet, as at those of a cube. */
function creasesOf({ size: n, vertices }: Simplices, points: Float64Array): number[] {
  const nodes = points.length / n;
  const normalsAt = new Map<number, number[][]>();
  for (let first = 0; first < vertices.length; first += n) {
    const face = vertices.subarray(first, first + n);
    const normal = normalOf(face, points);
    for (const a of face) {
      for (const b of face) {
        if (a >= b || !normal) continue;
        const normals = normalsAt.get(a * nodes + b) ?? [];
        normalsAt.set(a * nodes + b, normals);
        extend(normals, normal, SHARP);
      }
    }
  }
  return [...normalsAt].flatMap(([edge, normals]) =>
    normals.length >= n - 1 ? [Math.floor(edge / nodes), edge % nodes] : [],
  );
}

/** The edges that lie in a plane of two axes through the middle, as the circles of a ball do. */
function ringsOf(edges: Uint32Array, points: Float64Array, n: number): Uint32Array {
  const extent = extentOfPoints(points, n);
  const isOff = (node: number, axis: number) => {
    const [low, high] = extent[axis];
    return Math.abs(points[node * n + axis] - (low + high) / 2) > IN_PLANE * (high - low);
  };
  return edges.filter(
    (node, at) =>
      extent.filter((_, axis) => isOff(node, axis) || isOff(edges[at ^ 1], axis)).length <= 2,
  );
}

/** Of a closed surface at rest: its creases, or else its rings, or else all its edges. */
export function outlineOf(faces: Simplices, points: Float64Array): Uint32Array {
  const creases = creasesOf(faces, points);
  if (creases.length > 0) return Uint32Array.from(creases);
  const edges = edgesOf(faces);
  const rings = ringsOf(edges, points, faces.size);
  return rings.length > 0 ? rings : edges;
}
