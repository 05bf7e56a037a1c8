export * as proto from "#proto/index.js";
export {
  type Addresses,
  type AddressOptions,
  isToken,
  newOwnerSecret,
  socketUrl,
} from "./address.ts";
export {
  Client,
  type ClientEvents,
  type ClientOptions,
  connect,
  type Disconnection,
  type FrameDecoder,
  type SentCommand,
} from "./client.ts";
export { CloseCode } from "./close-codes.ts";
export type { Argument, CommandName, Commands, Result } from "./commands.ts";
export { type Columns, CompactDecoder, wantsAck } from "./compact/decoder.ts";
export { CompactError } from "./compact/reader.ts";
export type { InputValues } from "./controls.ts";
export { decodeServerMessage } from "./decode.ts";
export { RotorwireError } from "./errors.ts";
export type { Plain } from "./plain.ts";
export { makePose, type PackedPose, type Pose, PosePacker, padded } from "./pose.ts";
export {
  evenBlades,
  planesOf,
  rotorFromMatrix,
  rotorLength,
  rotorToMatrix,
  wedge,
} from "./rotor.ts";
export { sceneToText } from "./scene-text.ts";
export { DEFAULT_NAME, LayerTable, MaterialTable, type Surface } from "./tables.ts";
export {
  copyPose,
  type Placement,
  placementFromMatrix4,
  placementOf,
  poseToMatrix4,
  rotorFromQuaternion,
  rotorToQuaternion,
} from "./three/poses.ts";
export {
  type BodyOptions,
  bodyFromObject,
  type ShapeOptions,
  shapeFromGeometry,
} from "./three/shapes.ts";
export type { Motion } from "./timeline.ts";
export {
  isDynamic,
  isStatic,
  type ShownWorld,
  World,
  type WorldBody,
  type WorldSoftBody,
} from "./world.ts";
