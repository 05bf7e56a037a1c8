/** One face of a polyhedron. It is valid only during the visit that hands it out. */
export interface Face {
  /** x, y, z of each corner, anticlockwise as seen from outside. */
  corners: number[];
  cornerCount: number;
  /** Of length 1, pointing out. */
  readonly normal: number[];
  /** What the face's half-space was added with. */
  tag: number;
}

/** A corner this near to a plane, as a fraction of the reach, lies in it. */
const TOLERANCE = 1e-9;
/** Numbers a half-space: its unit normal, its offset and its tag. */
const STRIDE = 5;

/**
 * The part of 3D space that lies in all of some half-spaces. It is meant for reuse: once its
 * arrays have grown, it allocates nothing.
 */
export class Polyhedron {
  private readonly planes: number[] = [];
  private end = 0;
  private reach = 0;
  private isEmpty = false;
  private readonly face: Face = { corners: [], cornerCount: 0, normal: [0, 0, 0], tag: 0 };
  private spare: number[] = [];
  private readonly heights: number[] = [];

  /** Starts again from all of space. Only what is within `reach` of the origin comes out exact. */
  reset(reach: number): void {
    this.end = 0;
    this.reach = reach;
    this.isEmpty = false;
  }

  /** Keeps the points p with (x, y, z) . p <= offset. The normal may have any length, even 0. */
  add(x: number, y: number, z: number, offset: number, tag: number): void {
    const length = Math.sqrt(x * x + y * y + z * z);
    if (offset >= this.reach * length) return;
    if (offset <= -this.reach * length) {
      this.isEmpty = true;
      return;
    }
    const { planes } = this;
    planes[this.end++] = x / length;
    planes[this.end++] = y / length;
    planes[this.end++] = z / length;
    planes[this.end++] = offset / length;
    planes[this.end++] = tag;
  }

  /** Each face is what the other half-spaces leave of a large square in its plane. */
  eachFace(visit: (face: Face) => void): void {
    if (this.isEmpty) return;
    for (let plane = 0; plane < this.end; plane += STRIDE) {
      this.startSquare(plane);
      for (let other = 0; other < this.end && this.face.cornerCount >= 3; other += STRIDE) {
        if (other !== plane) this.clip(other, other < plane);
      }
      if (this.face.cornerCount >= 3) visit(this.face);
    }
  }

  private startSquare(plane: number): void {
    const { planes, face, reach } = this;
    const x = planes[plane];
    const y = planes[plane + 1];
    const z = planes[plane + 2];
    const offset = planes[plane + 3];
    // The tangents of Duff et al., "Building an Orthonormal Basis, Revisited" (2017).
    const sign = z < 0 ? -1 : 1;
    const a = -1 / (sign + z);
    const b = x * y * a;
    for (let corner = 0; corner < 4; corner++) {
      const u = corner === 0 || corner === 3 ? -reach : reach;
      const v = corner < 2 ? -reach : reach;
      face.corners[3 * corner] = offset * x + u * (1 + sign * x * x * a) + v * b;
      face.corners[3 * corner + 1] = offset * y + u * sign * b + v * (sign + y * y * a);
      face.corners[3 * corner + 2] = offset * z - u * sign * x - v * y;
    }
    face.cornerCount = 4;
    face.normal[0] = x;
    face.normal[1] = y;
    face.normal[2] = z;
    face.tag = planes[plane + 4];
  }

  /** Of two half-spaces with the same plane, the one that `winsTies` gets the face. */
  private clip(plane: number, winsTies: boolean): void {
    const { planes, face, heights } = this;
    const { corners } = face;
    const tolerance = TOLERANCE * this.reach;
    let anyInside = false;
    let anyOutside = false;
    for (let corner = 0; corner < face.cornerCount; corner++) {
      const height =
        planes[plane] * corners[3 * corner] +
        planes[plane + 1] * corners[3 * corner + 1] +
        planes[plane + 2] * corners[3 * corner + 2] -
        planes[plane + 3];
      heights[corner] = Math.abs(height) > tolerance ? height : 0;
      anyInside ||= height < -tolerance;
      anyOutside ||= height > tolerance;
    }
    if (anyInside && anyOutside) this.cutAtHeightZero();
    else if (anyOutside || (!anyInside && winsTies)) face.cornerCount = 0;
  }

  private cutAtHeightZero(): void {
    const { face, heights, spare: kept } = this;
    const { corners, cornerCount } = face;
    let end = 0;
    for (let from = cornerCount - 1, to = 0; to < cornerCount; from = to++) {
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
    this.spare = corners;
    face.corners = kept;
    face.cornerCount = end / 3;
  }
}
