// Between rotors and poses, and the quaternions, matrices and objects of three.js.
import { type Pose, paddedRotor } from "../pose.ts";
import { rotorFromMatrix } from "../rotor.ts";
import type { Matrix4, Object3D, Quaternion } from "./types.ts";

/** As a body or a part gives its pose. */
export interface Placement {
  position: number[];
  rotor: number[];
}

/** Takes a Quaternion, or the [x, y, z, w] of glTF. The rotor also holds in 4D and above. */
export function rotorFromQuaternion(
  quaternion: Pick<Quaternion, "x" | "y" | "z" | "w"> | ArrayLike<number>,
): number[] {
  const parts =
    "length" in quaternion
      ? Array.from(quaternion)
      : [quaternion.x, quaternion.y, quaternion.z, quaternion.w];
  if (parts.length !== 4 || !parts.every(Number.isFinite))
    throw new TypeError(`a quaternion is four numbers x, y, z and w, but this is [${parts}]`);
  const [x, y, z, w] = parts;
  return [w, -z, y, -x];
}

/** The [x, y, z, w] of a rotor in 2D or 3D, for `Quaternion.fromArray`. */
export function rotorToQuaternion(rotor: ArrayLike<number>): [number, number, number, number] {
  if (rotor.length > 4)
    throw new TypeError(`a rotor of ${rotor.length} numbers is above 3D, and has no quaternion`);
  const [scalar, xy, xz, yz] = paddedRotor(rotor, 3);
  return [-yz, xz, -xy, scalar];
}

function dimensionOf({ position: { length } }: Pose): number {
  if (length > 3) throw new TypeError(`three.js has no place for a pose in ${length}D`);
  return length;
}

/** Sets an object's position and quaternion to a pose in 2D or 3D. In 2D it keeps its z. */
export function copyPose(pose: Pose, object: Pick<Object3D, "position" | "quaternion">): void {
  const rotor = rotorFromMatrix(dimensionOf(pose), pose.orientation);
  const [x, y, z = object.position.z] = pose.position;
  object.position.set(x, y, z);
  object.quaternion.set(...rotorToQuaternion(rotor));
}

/** Writes a pose in 2D or 3D into a Matrix4, as for an InstancedMesh, and returns that. */
export function poseToMatrix4<Out extends Matrix4>(pose: Pose, out: Out): Out {
  const n = dimensionOf(pose);
  const { elements } = out;
  for (let at = 0; at < 16; at++) elements[at] = at % 5 === 0 ? 1 : 0;
  for (let row = 0; row < n; row++) {
    elements[12 + row] = pose.position[row];
    for (let column = 0; column < n; column++)
      elements[4 * column + row] = pose.orientation[n * column + row];
  }
  return out;
}

/** The position and the rotor of a Matrix4 that only turns and moves. */
export function placementFromMatrix4({ elements }: Matrix4): Placement {
  const pick = (...places: number[]) => places.map((at) => elements[at]);
  return {
    position: pick(12, 13, 14),
    rotor: rotorFromMatrix(3, pick(0, 1, 2, 4, 5, 6, 8, 9, 10)),
  };
}

/** Where an object is in the world, and how it and its ancestors are turned. Scales are left out. */
export function placementOf(object: Object3D): Placement {
  object.updateWorldMatrix(true, false);
  // A decomposed matrix would turn a mirrored object by half a turn that its quaternion lacks.
  const turn = object.quaternion.clone();
  for (let { parent } = object; parent; parent = parent.parent) turn.premultiply(parent.quaternion);
  const { elements } = object.matrixWorld;
  return { position: [elements[12], elements[13], elements[14]], rotor: rotorFromQuaternion(turn) };
}
