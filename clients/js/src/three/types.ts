// As much of the classes of three.js as the helpers use, so that the client need not import it.

export interface Vector3 {
  x: number;
  y: number;
  z: number;
  set(x: number, y: number, z: number): this;
  clone(): this;
}

export interface Quaternion {
  x: number;
  y: number;
  z: number;
  w: number;
  set(x: number, y: number, z: number, w: number): this;
  premultiply(other: this): this;
  clone(): this;
}

export interface Matrix4 {
  /** By columns. */
  elements: { [index: number]: number; length: number };
}

/** Its getters see through interleaving and normalized integers. */
export interface Attribute {
  count: number;
  getX(index: number): number;
  getY(index: number): number;
  getZ(index: number): number;
}

export interface BufferGeometry {
  index: Attribute | null;
  attributes: Record<string, unknown>;
  drawRange: { start: number; count: number };
}

export interface Object3D {
  name: string;
  parent: Object3D | null;
  children: Object3D[];
  position: Vector3;
  quaternion: Quaternion;
  matrixWorld: Matrix4;
  updateWorldMatrix(parents: boolean, children: boolean): void;
  updateMatrixWorld(force: boolean): void;
}

export interface Mesh extends Object3D {
  isMesh: boolean;
  isBatchedMesh?: boolean;
  geometry: BufferGeometry;
  /** With morph targets and skinning. */
  getVertexPosition(index: number, target: Vector3): Vector3;
  /** Of an InstancedMesh, of which `count` are in use. */
  instanceMatrix?: { array: ArrayLike<number> };
  count: number;
}
