export type Point = [number, number, number];

export function minus(a: Point, b: Point): Point {
  return [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
}

export function dot(a: Point, b: Point): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Point, b: Point): Point {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/** Triangles, without what a model has only for drawing: split vertices, back faces and filler. */
export class Surface {
  readonly points: Point[] = [];
  readonly simplices: number[] = [];
  /** By the point's coordinates as text, and by the point itself, which is far quicker. */
  private readonly indices = new Map<string | Point, number>();
  private readonly triangles = new Set<string>();

  add(corners: Point[]): void {
    const [a, b, c] = corners;
    if (cross(minus(b, a), minus(c, a)).every((value) => value === 0)) return;
    const triangle = corners.map((corner) => this.indexOf(corner));
    const key = String([...triangle].sort());
    if (this.triangles.has(key)) return;
    this.triangles.add(key);
    this.simplices.push(...triangle);
  }

  private indexOf(point: Point): number {
    const known = this.indices.get(point);
    if (known !== undefined) return known;
    const key = String(point);
    const index = this.indices.get(key) ?? this.points.push(point) - 1;
    this.indices.set(key, index).set(point, index);
    return index;
  }
}
