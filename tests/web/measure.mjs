// Reads what a MeshBuffer would draw.
import { Triangle, Vector3 } from "three";

export function pointsOf({ positions, count }) {
  return Array.from({ length: count }, (_, vertex) =>
    new Vector3().fromArray(positions, 3 * vertex),
  );
}

export function trianglesOf(mesh) {
  const points = pointsOf(mesh);
  const { array, count } = mesh.triangles;
  return Array.from({ length: count / 3 }, (_, k) =>
    new Triangle().setFromPointsAndIndices(points, ...array.subarray(3 * k, 3 * k + 3)),
  );
}

/** The closed outlines. Each begins with the line from its last corner to its first. */
export function facesOf(mesh) {
  const points = pointsOf(mesh);
  const { array, count } = mesh.lines;
  const faces = [];
  for (let at = 0; at < count; at += 2) {
    if (array[at] > array[at + 1]) faces.push(points.slice(array[at + 1], array[at] + 1));
  }
  return faces;
}

export function areaOf(mesh) {
  return trianglesOf(mesh).reduce((sum, triangle) => sum + triangle.getArea(), 0);
}

/** Right only if the triangles close up and all are wound anticlockwise. */
export function volumeOf(mesh) {
  return trianglesOf(mesh).reduce((sum, { a, b, c }) => sum + a.dot(b.cross(c)) / 6, 0);
}
