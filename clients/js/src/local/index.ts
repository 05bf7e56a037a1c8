export * as proto from "#proto/index.js";
export { RotorwireError } from "../errors.ts";
export { type Prediction, type PredictionOptions, predict } from "../prediction/prediction.ts";
export type { Poses } from "./poses.ts";
export {
  createWorld,
  type LocalEvents,
  type LocalOptions,
  LocalWorld,
  type Mark,
} from "./world.ts";
