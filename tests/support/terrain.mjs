/**
 * A static body of rolling hills about the origin, with two triangles to each cell of 1 m.
 * @param {number} cells along each side
 */
export function terrain(cells) {
  const side = cells + 1;
  const points = [];
  const simplices = [];
  for (let at = 0; at < side * side; at++) {
    const [i, k] = [at % side, Math.floor(at / side)];
    const [x, z] = [i - (cells >> 1), k - (cells >> 1)];
    points.push([x, Math.round(400 * Math.sin(0.5 * x) * Math.sin(0.3 * z)) / 1000, z]);
    if (i < cells && k < cells)
      simplices.push(at, at + side, at + 1, at + 1, at + side, at + side + 1);
  }
  return { kind: "STATIC", mesh: { points, simplices } };
}
