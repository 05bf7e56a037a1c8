import type { Polygon } from "./polygon.ts";

/** Linear red, green, blue and alpha, a byte each from the lowest on. */
export type PackedColor = number;

export function packNormal(x: number, y: number, z: number): number {
  return ((x * 127) & 255) | (((y * 127) & 255) << 8) | (((z * 127) & 255) << 16);
}

export function grown<Numbers extends Float32Array | Int32Array | Uint32Array>(
  old: Numbers,
  length: number,
): Numbers {
  const array = new (old.constructor as new (length: number) => Numbers)(length);
  array.set(old);
  return array;
}

/** A list of vertex numbers that grows as needed. */
export class Indices {
  array = new Uint32Array(1024);
  count = 0;

  /** Makes room for more, and returns where the first goes. It may replace `array`. */
  extend(count: number): number {
    this.count += count;
    if (this.count > this.array.length) this.array = grown(this.array, 2 * this.count);
    return this.count - count;
  }

  /** The triangles of a convex polygon whose corners are `count` vertices in a row. */
  fan(first: number, count: number): void {
    let at = this.extend(3 * (count - 2));
    const { array } = this;
    for (let last = first + 2; last < first + count; last++) {
      array[at++] = first;
      array[at++] = last - 1;
      array[at++] = last;
    }
  }

  /** Its outline. */
  loop(first: number, count: number): void {
    let at = this.extend(2 * count);
    const { array } = this;
    for (let from = first + count - 1, to = first; to < first + count; from = to++) {
      array[at++] = from;
      array[at++] = to;
    }
  }
}

/** Triangles and lines over the same vertices, laid out as the GPU takes them. */
export class MeshBuffer {
  positions = new Float32Array(3 * 256);
  normals = new Int32Array(256);
  colors = new Int32Array(256);
  count = 0;
  readonly triangles = new Indices();
  readonly lines = new Indices();

  clear(): void {
    this.count = 0;
    this.triangles.count = 0;
    this.lines.count = 0;
  }

  /** Returns the new vertex's number. */
  vertex(x: number, y: number, z: number, normal: number, color: PackedColor): number {
    const vertex = this.extend(1);
    this.positions[3 * vertex] = x;
    this.positions[3 * vertex + 1] = y;
    this.positions[3 * vertex + 2] = z;
    this.normals[vertex] = normal;
    this.colors[vertex] = color;
    return vertex;
  }

  triangle(a: number, b: number, c: number): void {
    const at = this.triangles.extend(3);
    const { array } = this.triangles;
    array[at] = a;
    array[at + 1] = b;
    array[at + 2] = c;
  }

  line(a: number, b: number): void {
    const at = this.lines.extend(2);
    this.lines.array[at] = a;
    this.lines.array[at + 1] = b;
  }

  /** Adds a polygon's triangles and its outline, moved by `shift`. */
  face(polygon: Polygon, shift: ArrayLike<number>, color: PackedColor, outlined = true): void {
    const { corners, count, normal } = polygon;
    if (count < 3) return;
    const packed = packNormal(normal[0], normal[1], normal[2]);
    const first = this.blankFace(count, packed, color, outlined);
    const { positions } = this;
    for (let at = 0, to = 3 * first; at < 3 * count; at += 3, to += 3) {
      positions[to] = corners[at] + shift[0];
      positions[to + 1] = corners[at + 1] + shift[1];
      positions[to + 2] = corners[at + 2] + shift[2];
    }
  }

  /** Adds a convex polygon, all but its `positions`, and returns the number of its first vertex. */
  blankFace(count: number, normal: number, color: PackedColor, outlined = true): number {
    const first = this.extend(count);
    const { normals, colors } = this;
    for (let vertex = first; vertex < first + count; vertex++) {
      normals[vertex] = normal;
      colors[vertex] = color;
    }
    this.triangles.fan(first, count);
    if (outlined) this.lines.loop(first, count);
    return first;
  }

  /** Makes room for more vertices, and returns the number of the first. */
  private extend(count: number): number {
    this.count += count;
    if (this.count > this.colors.length) this.grow();
    return this.count - count;
  }

  private grow(): void {
    this.positions = grown(this.positions, 6 * this.count);
    this.normals = grown(this.normals, 2 * this.count);
    this.colors = grown(this.colors, 2 * this.count);
  }
}
