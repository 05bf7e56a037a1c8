import type { Pose } from "rotorwire";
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
    private readonly shown: number,
    private readonly order: number,
  ) {}

  begin(): void {
    this.count = 0;
  }

  /** `radius` is that of the cross-section, and the pose is in view coordinates. */
  add({ position, orientation }: Pose, radius: number, color: Color): void {
    if (16 * this.count === this.arrays[0].length) {
      this.arrays = this.arrays.map((array) => grown(array, 2 * array.length));
    }
    const { arrays, shown } = this;
    const n = position.length;
    const ball = this.count++;
    const matrices = arrays[0];
    for (let axis = 0; axis < 3; axis++) {
      matrices[16 * ball + 5 * axis] = radius;
      matrices[16 * ball + 12 + axis] = axis < shown ? position[axis] : 0;
    }
    matrices[16 * ball + 15] = 1;
    arrays[1][3 * ball] = color.r;
    arrays[1][3 * ball + 1] = color.g;
    arrays[1][3 * ball + 2] = color.b;
    for (let own = 0; own < 3; own++) {
      const terms = arrays[2 + own];
      // A 2D ball has no z of its own, and a constant stands in for it.
      let constant = own < n ? 0 : 1;
      for (let axis = 0; own < n && axis < n; axis++) {
        if (axis < shown) terms[4 * ball + axis] = orientation[own * n + axis];
        else constant -= (orientation[own * n + axis] * position[axis]) / radius;
      }
      terms[4 * ball + 3] = constant;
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
    const geometry = shapeFor(this.shown, instanceMatrix.count);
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
