import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  Group,
  LineSegments,
  type Material,
  Mesh,
  Sphere,
  Vector3,
} from "three";
import { MeshBuffer } from "../geometry/mesh-buffer.ts";

/** For what is refilled all the time: never culled, and never measured again. */
export const EVERYWHERE = new Sphere(new Vector3(), Infinity);

/** Has only the first `count` items of an attribute sent to the GPU. */
export function upload(attribute: BufferAttribute, count: number): void {
  if (count === 0) return;
  attribute.clearUpdateRanges();
  attribute.addUpdateRange(0, count * attribute.itemSize);
  attribute.needsUpdate = true;
}

export interface Finish {
  faces?: Material;
  lines?: Material;
  /** Higher ones are drawn later. */
  order: number;
}

/** A MeshBuffer on the GPU: one draw call for its triangles and one for its lines. */
export class Batch {
  readonly object = new Group();
  readonly buffer = new MeshBuffer();
  readonly faces: Mesh;
  private readonly lines: LineSegments;
  /** The arrays that the geometries were made for. A MeshBuffer replaces them as it grows. */
  private bound: object[] = [];

  constructor({ faces, lines, order }: Finish) {
    this.faces = new Mesh(new BufferGeometry(), faces);
    this.lines = new LineSegments(new BufferGeometry(), lines);
    if (faces) this.object.add(this.faces);
    if (lines) this.object.add(this.lines);
    for (const part of [this.faces, this.lines]) {
      Object.assign(part, { frustumCulled: false, renderOrder: order, visible: false });
    }
    this.lines.renderOrder += 0.5;
    this.faces.receiveShadow = true;
  }

  /** Sends what the buffer holds now. */
  finish(): void {
    const { count, positions, triangles, lines } = this.buffer;
    const arrays = [positions, triangles.array, lines.array];
    if (arrays.some((array, index) => array !== this.bound[index])) this.bind();
    this.bound = arrays;
    for (const attribute of Object.values(this.faces.geometry.attributes)) {
      upload(attribute as BufferAttribute, count);
    }
    for (const [part, indices] of [
      [this.faces, triangles],
      [this.lines, lines],
    ] as const) {
      part.visible = indices.count > 0;
      part.geometry.setDrawRange(0, indices.count);
      upload(part.geometry.index as BufferAttribute, indices.count);
    }
  }

  dispose(): void {
    this.faces.geometry.dispose();
    this.lines.geometry.dispose();
  }

  protected makeAttributes(): Record<string, BufferAttribute> {
    const { positions, normals, colors } = this.buffer;
    return {
      position: new BufferAttribute(positions, 3),
      normal: new BufferAttribute(new Int8Array(normals.buffer), 4, true),
      color: new BufferAttribute(new Uint8Array(colors.buffer), 4, true),
    };
  }

  private bind(): void {
    this.dispose();
    const attributes = Object.entries(this.makeAttributes());
    const geometryOver = (indices: Uint32Array) => {
      const geometry = new BufferGeometry();
      for (const [name, attribute] of attributes) {
        geometry.setAttribute(name, attribute.setUsage(DynamicDrawUsage));
      }
      geometry.boundingSphere = EVERYWHERE;
      return geometry.setIndex(new BufferAttribute(indices, 1).setUsage(DynamicDrawUsage));
    };
    this.faces.geometry = geometryOver(this.buffer.triangles.array);
    this.lines.geometry = geometryOver(this.buffer.lines.array);
  }
}
