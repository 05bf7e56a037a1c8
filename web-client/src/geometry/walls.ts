// The room that a world's half-spaces leave free.

/** Free are the points whose product with the unit `normal` is at least `level`. */
export interface Wall {
  normal: Float64Array;
  level: number;
}

/** The cosine below which two walls face each other. */
const OPPOSED = -0.99;

export function dot(a: ArrayLike<number>, b: Float64Array): number {
  return b.reduce((sum, part, axis) => sum + part * a[axis], 0);
}

/** The least distance between two walls that face each other, or Infinity. */
export function narrowestGap(walls: Wall[]): number {
  const gaps = walls.flatMap((a) =>
    walls.filter((b) => dot(a.normal, b.normal) < OPPOSED).map((b) => -a.level - b.level),
  );
  return gaps.reduce((least, gap) => (gap > 0 ? Math.min(least, gap) : least), Infinity);
}

/** Moves a point until it is this far clear of each wall in turn. */
export function clearOf(walls: Wall[], point: number[], margin: number): number[] {
  return walls.reduce((moved, { normal, level }) => {
    const shortfall = Math.max(0, level + margin - dot(moved, normal));
    return moved.map((part, axis) => part + shortfall * normal[axis]);
  }, point);
}
