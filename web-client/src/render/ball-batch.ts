import type { PackedPose } from "rotorwire";
import {
  type BufferGeometry,
  CircleGeometry,
  type Color,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  SphereGeometry,
} from "three";
import { grown } from "../geometry/mesh-buffer.ts";
import { EVERYWHERE, upload } from "./batch.ts";
import { BALL_AXES } from "./materials.ts";

/** The floats that a ball has in each array: its matrix, its colour and its own three axes. */
const SIZES = [16, 3, 4, 4, 4];

/** Many balls are small on the screen, and get fewer triangles each. */
function shapeFor(shown: number, capacity: number): BufferGeometry {
  const sectors = capacity <= 256 ? 36 : capacity <= 2048 ? 18 : 10;
  if (shown === 2) return new CircleGeometry(1, 2 * sectors);
  return new SphereGeometry(1, sectors, Math.ceil(0.6 * sectors));
}

/** The cross-sections of any number of balls, in one draw call: spheres, or discs in 2D. */
export class BallBatch {
  readonly object = new Group();
  private arrays = SIZES.map((size) => new Float32Array(64 * size));
  private attributes: InstancedBufferAttribute[] = [];
  private mesh?: InstancedMesh;
  private count = 0;

  constructor(
    private readonly material: Material,
    private readonly slice: { dimension: number; shown: number },
    private readonly order: number,
  ) {}

  begin(): void {
    this.count = 0;
  }

  /** `radius` is that of the cross-section, and the pose is in view coordinates. */
  add({ numbers, at }: PackedPose, radius: number, color: Color): void {
    if (16 * this.count === this.arrays[0].length) {
      this.arrays = this.arrays.map((array) => grown(array, 2 * array.length));
    }
    const { dimension: n, shown } = this.slice;
    const ball = this.count++;
    const matrices = this.arrays[0];
    const colors = this.arrays[1];
    const m = 16 * ball;
    matrices[m] = matrices[m + 5] = matrices[m + 10] = radius;
    matrices[m + 12] = numbers[at];
    matrices[m + 13] = numbers[at + 1];
    matrices[m + 14] = shown > 2 ? numbers[at + 2] : 0;
    matrices[m + 15] = 1;
    colors[3 * ball] = color.r;
    colors[3 * ball + 1] = color.g;
    colors[3 * ball + 2] = color.b;
    // A 2D ball has no z of its own, and a constant stands in for it.
    if (n === 2) this.arrays[4][4 * ball + 3] = 1;
    for (let own = 0, column = at + n; own < 3 && own < n; own++, column += n) {
      const terms = this.arrays[2 + own];
      let depth = 0;
      for (let axis = shown; axis < n; axis++) depth += numbers[column + axis] * numbers[at + axis];
      terms[4 * ball] = numbers[column];
      terms[4 * ball + 1] = numbers[column + 1];
      terms[4 * ball + 2] = shown > 2 ? numbers[column + 2] : 0;
      terms[4 * ball + 3] = -depth / radius;
    }
  }

  finish(): void {
    if (this.attributes[0]?.array !== this.arrays[0]) this.bind();
    Object.assign(this.mesh as InstancedMesh, { count: this.count, visible: this.count > 0 });
    for (const attribute of this.attributes) upload(attribute, this.count);
  }

  dispose(): void {
    this.mesh?.geometry.dispose();
    this.mesh?.dispose();
  }

  private bind(): void {
    this.dispose();
    this.attributes = this.arrays.map((array, k) => new InstancedBufferAttribute(array, SIZES[k]));
    const [instanceMatrix, instanceColor, ...axes] = this.attributes;
    const geometry = shapeFor(this.slice.shown, instanceMatrix.count);
    for (const [k, name] of BALL_AXES.entries()) geometry.setAttribute(name, axes[k]);
    this.mesh = Object.assign(new InstancedMesh(geometry, this.material, 0), {
      instanceMatrix,
      instanceColor,
      boundingSphere: EVERYWHERE,
      frustumCulled: false,
      castShadow: true,
      receiveShadow: true,
      renderOrder: this.order,
    });
    this.object.clear().add(this.mesh);
  }
}
