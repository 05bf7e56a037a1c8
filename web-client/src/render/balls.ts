import {
  type BufferGeometry,
  type Color,
  CylinderGeometry,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Intersection,
  Matrix4,
  SphereGeometry,
  type Vector3,
} from "three";
import type { Pose } from "../client/pose.ts";
import type { Slice } from "../geometry/slice.ts";
import { EVERYWHERE, upload } from "./buffers.ts";
import { BALL_AXES, ballMaterial } from "./materials.ts";

const placement = new Matrix4();
const restricted = new Float64Array(4);
/** A window of n numbers that starts k before the 1 is the unit vector of axis k. */
const UNIT_VECTORS = Float64Array.of(0, 0, 1, 0, 0, 0, 0, 0, 0, 0);

/** The cross-sections of any number of balls, in one draw call: spheres, or discs in 2D. */
export class BallBatch {
  readonly object = new Group();
  private readonly geometry: BufferGeometry;
  private mesh: InstancedMesh;
  private axes: InstancedBufferAttribute[] = [];
  private readonly owners: number[] = [];

  constructor(private readonly slice: Slice) {
    this.geometry =
      slice.dimension === 2
        ? new CylinderGeometry(1, 1, 2, 40).rotateX(Math.PI / 2)
        : new SphereGeometry(1, 32, 20);
    this.mesh = this.allocate(64);
  }

  /** Empties the batch, and makes room for this many balls. */
  clear(capacity: number): void {
    if (capacity > this.mesh.instanceMatrix.count) {
      this.dispose();
      this.mesh = this.allocate(2 * capacity);
    }
    this.mesh.count = 0;
  }

  add(pose: Pose, centre: Vector3, radius: number, color: Color, owner: number): void {
    const { slice, mesh } = this;
    const index = mesh.count++;
    const depth = slice.dimension === 2 ? slice.halfThickness : radius;
    mesh.setMatrixAt(index, placement.makeScale(radius, radius, depth).setPosition(centre));
    mesh.setColorAt(index, color);
    this.owners[index] = owner;
    for (let axis = 0; axis < this.axes.length; axis++) {
      if (axis < slice.dimension) slice.restrict(UNIT_VECTORS, 2 - axis, pose, restricted);
      else restricted.fill(0)[3] = radius;
      const [x, y, z, constant] = restricted;
      this.axes[axis].setXYZW(index, x, y, z, constant / radius);
    }
  }

  finish(): void {
    const { instanceMatrix, instanceColor, count } = this.mesh;
    for (const attribute of [instanceMatrix, instanceColor, ...this.axes]) {
      if (attribute) upload(attribute, count);
    }
  }

  ownerOf({ instanceId }: Intersection): number {
    return this.owners[instanceId ?? 0];
  }

  dispose(): void {
    this.geometry.dispose();
    this.mesh.dispose();
  }

  private allocate(capacity: number): InstancedMesh {
    const attribute = (size: number) =>
      new InstancedBufferAttribute(new Float32Array(size * capacity), size);
    this.axes = BALL_AXES.map((name) => {
      const axis = attribute(4);
      this.geometry.setAttribute(name, axis);
      return axis;
    });
    const mesh = new InstancedMesh(this.geometry, ballMaterial, capacity);
    mesh.instanceColor = attribute(3);
    mesh.boundingSphere = EVERYWHERE;
    mesh.frustumCulled = false;
    mesh.castShadow = true;
    mesh.receiveShadow = true;
    this.object.clear().add(mesh);
    return mesh;
  }
}
