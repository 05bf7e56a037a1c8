import {
  type Color,
  type Intersection,
  LineBasicMaterial,
  LineSegments,
  type Material,
  Mesh,
  type Vector3,
} from "three";
import type { Face } from "../geometry/polyhedron.ts";
import { VertexStream } from "./buffers.ts";

function putCorner(array: Float32Array, at: number, face: Face, corner: number, shift: Vector3) {
  array[at] = face.corners[3 * corner] + shift.x;
  array[at + 1] = face.corners[3 * corner + 1] + shift.y;
  array[at + 2] = face.corners[3 * corner + 2] + shift.z;
}

function putColor(array: Float32Array, at: number, color: Color): void {
  array[at] = color.r;
  array[at + 1] = color.g;
  array[at + 2] = color.b;
}

/** The flat faces of any number of bodies, in one draw call. */
export class FaceBatch {
  readonly object: Mesh;
  private readonly stream = new VertexStream(["position", "normal", "color"]);
  /** A body's id for each triangle. */
  private readonly owners: number[] = [];

  constructor(material: Material) {
    this.object = new Mesh(this.stream.geometry, material);
    this.object.frustumCulled = false;
    this.object.receiveShadow = true;
  }

  clear(): void {
    this.stream.count = 0;
  }

  add(face: Face, shift: Vector3, color: Color, owner: number): void {
    let at = this.stream.append(3 * (face.cornerCount - 2));
    const [positions, normals, colors] = this.stream.arrays;
    for (let last = 2; last < face.cornerCount; last++) {
      this.owners[at / 9] = owner;
      for (let vertex = 0; vertex < 3; vertex++, at += 3) {
        putCorner(positions, at, face, vertex === 0 ? 0 : last + vertex - 2, shift);
        putColor(colors, at, color);
        for (let axis = 0; axis < 3; axis++) normals[at + axis] = face.normal[axis];
      }
    }
  }

  finish(): void {
    this.stream.finish();
  }

  ownerOf({ faceIndex }: Intersection): number {
    return this.owners[faceIndex ?? 0];
  }
}

/** The outlines of any number of faces, in one draw call. */
export class EdgeBatch {
  private readonly stream = new VertexStream(["position", "color"]);
  readonly object = new LineSegments(
    this.stream.geometry,
    new LineBasicMaterial({ vertexColors: true }),
  );

  constructor() {
    this.object.frustumCulled = false;
  }

  clear(): void {
    this.stream.count = 0;
  }

  add(face: Face, shift: Vector3, color: Color): void {
    let at = this.stream.append(2 * face.cornerCount);
    const [positions, colors] = this.stream.arrays;
    for (let from = face.cornerCount - 1, to = 0; to < face.cornerCount; from = to++, at += 6) {
      putCorner(positions, at, face, from, shift);
      putCorner(positions, at + 3, face, to, shift);
      putColor(colors, at, color);
      putColor(colors, at + 3, color);
    }
  }

  finish(): void {
    this.stream.finish();
  }
}
