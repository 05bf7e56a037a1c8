import { tangentsOf } from "./linear.ts";

const FIRST_CAPACITY = 16;
const tangents = new Float64Array(6);

/** A convex polygon in 3D, reused from one face to the next. */
export class Polygon {
  /** x, y and z of each corner, anticlockwise about the normal. */
  corners = new Float64Array(3 * FIRST_CAPACITY);
  count = 0;
  /** Of length 1. */
  readonly normal = new Float64Array(3);
  private spare = new Float64Array(3 * FIRST_CAPACITY);
  /** A number for each corner: its height in `clip`, its angle in `order`. */
  private keys = new Float64Array(FIRST_CAPACITY);
  private ranking = new Uint32Array(FIRST_CAPACITY);

  /** Starts again with this normal and no corners. */
  begin(x: number, y: number, z: number): void {
    this.setNormal(x, y, z);
    this.count = 0;
  }

  /** Sets the normal, from a vector of any length but 0. */
  setNormal(x: number, y: number, z: number): void {
    const scale = 1 / Math.sqrt(x * x + y * y + z * z);
    this.normal[0] = x * scale;
    this.normal[1] = y * scale;
    this.normal[2] = z * scale;
  }

  add(x: number, y: number, z: number): void {
    this.makeRoom(this.count + 1);
    const at = 3 * this.count++;
    this.corners[at] = x;
    this.corners[at + 1] = y;
    this.corners[at + 2] = z;
  }

  /** Takes as its corners those of the listed points (x, y, z, flag) whose flag is 1 and not 0. */
  gather(points: Float64Array, listed: Uint32Array): void {
    this.makeRoom(listed.length);
    const { corners } = this;
    let count = 0;
    // Every point is written and only some are kept, since a branch here could not be predicted.
    for (let k = 0; k < listed.length; k++) {
      const at = 4 * listed[k];
      corners[3 * count] = points[at];
      corners[3 * count + 1] = points[at + 1];
      corners[3 * count + 2] = points[at + 2];
      count += points[at + 3] | 0;
    }
    this.count = count;
  }

  /** Becomes a square that covers the plane normal . p = offset, within `reach` of the origin. */
  cover(offset: number, reach: number): void {
    const { normal } = this;
    tangentsOf(normal[0], normal[1], normal[2], tangents);
    for (let corner = 0; corner < 4; corner++) {
      const u = corner === 0 || corner === 3 ? -reach : reach;
      const v = corner < 2 ? -reach : reach;
      for (let axis = 0; axis < 3; axis++) {
        this.corners[3 * corner + axis] =
          offset * normal[axis] + u * tangents[axis] + v * tangents[3 + axis];
      }
    }
    this.count = 4;
  }

  /**
   * Keeps the points p with (x, y, z) . p <= offset. False if the whole polygon lies within
   * `tolerance` of that plane, and is then left alone.
   */
  clip(x: number, y: number, z: number, offset: number, tolerance: number): boolean {
    this.makeRoom(this.count + 1);
    const { corners, keys: heights } = this;
    let anyInside = false;
    let anyOutside = false;
    for (let corner = 0, at = 0; corner < this.count; corner++, at += 3) {
      const height = x * corners[at] + y * corners[at + 1] + z * corners[at + 2] - offset;
      heights[corner] = Math.abs(height) > tolerance ? height : 0;
      anyInside ||= height < -tolerance;
      anyOutside ||= height > tolerance;
    }
    if (anyInside && anyOutside) this.cutAtHeightZero();
    else if (anyOutside) this.count = 0;
    return anyInside || anyOutside;
  }

  /** Puts corners that were added in any order round the polygon, and drops those that repeat. */
  order(tolerance: number): void {
    this.rankByAngle();
    const { corners, count, ranking, spare: kept } = this;
    let end = 0;
    for (let rank = 0, before = 3 * ranking[count - 1]; rank < count; rank++) {
      const at = 3 * ranking[rank];
      let gap = 0;
      for (let axis = 0; axis < 3; axis++) {
        kept[end + axis] = corners[at + axis];
        gap += Math.abs(corners[at + axis] - corners[before + axis]);
      }
      if (gap > tolerance) end += 3;
      before = at;
    }
    this.keep(end / 3);
  }

  /** After `order`, the place that a corner had before, if none was dropped. */
  originOf(corner: number): number {
    return this.ranking[corner];
  }

  /** As seen along the axis that the polygon faces most. */
  private rankByAngle(): void {
    const { corners, count, keys: angles, normal, ranking } = this;
    let facing = Math.abs(normal[1]) > Math.abs(normal[0]) ? 1 : 0;
    if (Math.abs(normal[2]) > Math.abs(normal[facing])) facing = 2;
    const right = (facing + (normal[facing] > 0 ? 1 : 2)) % 3;
    const up = 3 - facing - right;
    let sumRight = 0;
    let sumUp = 0;
    for (let at = 0; at < 3 * count; at += 3) {
      sumRight += corners[at + right];
      sumUp += corners[at + up];
    }
    for (let corner = 0; corner < count; corner++) {
      const u = count * corners[3 * corner + right] - sumRight;
      const v = count * corners[3 * corner + up] - sumUp;
      // Not the angle, but it rises with it.
      const slant = v / (Math.abs(u) + Math.abs(v) || 1);
      const angle = u < 0 ? 2 - slant : slant;
      let rank = corner;
      for (; rank > 0 && angles[rank - 1] > angle; rank--) {
        angles[rank] = angles[rank - 1];
        ranking[rank] = ranking[rank - 1];
      }
      angles[rank] = angle;
      ranking[rank] = corner;
    }
  }

  private makeRoom(count: number): void {
    if (count <= this.keys.length) return;
    const { corners } = this;
    this.corners = new Float64Array(6 * count);
    this.corners.set(corners);
    this.spare = new Float64Array(6 * count);
    this.keys = new Float64Array(2 * count);
    this.ranking = new Uint32Array(2 * count);
  }

  /** Makes the corners that were written to `spare` the polygon's. */
  private keep(count: number): void {
    const { corners, spare } = this;
    this.corners = spare;
    this.spare = corners;
    this.count = count;
  }

  private cutAtHeightZero(): void {
    const { corners, count, keys: heights, spare: kept } = this;
    let end = 0;
    for (let from = count - 1, to = 0; to < count; from = to++) {
      if (heights[from] * heights[to] < 0) {
        const fraction = heights[from] / (heights[from] - heights[to]);
        for (let axis = 0; axis < 3; axis++) {
          const start = corners[3 * from + axis];
          kept[end++] = start + (corners[3 * to + axis] - start) * fraction;
        }
      }
      if (heights[to] <= 0) {
        for (let axis = 0; axis < 3; axis++) kept[end++] = corners[3 * to + axis];
      }
    }
    this.keep(end / 3);
  }
}
