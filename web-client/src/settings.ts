// How a world is looked at, and how that is written after the # of the page's address.
import { planesOf } from "rotorwire";
import { AXIS_NAMES, planeName } from "./geometry/slice.ts";
import type { Shot } from "./render/framing.ts";
import { COLORINGS } from "./render/looks.ts";
import type { Style } from "./render/world-view.ts";

export const OVERLAYS = ["velocities", "contacts", "joints"] as const;
export type Overlay = (typeof OVERLAYS)[number];

export interface Settings extends Style {
  /** A 2D slice, also of a world that has a 3D one. */
  flat: boolean;
  overlays: readonly Overlay[];
  /** The body that the camera and the slice go with, or 0. */
  followed: number;
}

/** All that a link says of a view. */
export interface Viewpoint {
  settings: Settings;
  /** Of the slice along each axis, where it is given. */
  offsets: (number | undefined)[];
  /** Radians, in a bivector's order. */
  angles: number[];
  /** Without one, the camera frames the world. */
  camera?: Shot;
}

const DEGREE = Math.PI / 180;
/** Beyond all that a world can hold. */
const MAX_NUMBER = 1e9;
const DEFAULT_ASPECT = 16 / 9;
const MAX_ASPECT = 100;

function numbersIn(text: string | null): number[] {
  const numbers = text ? text.split(",").map(Number) : [];
  return numbers.every((number) => Math.abs(number) < MAX_NUMBER) ? numbers : [];
}

/** A fragment's fields take the place of those in the scene's own view. */
function mergeFields(fragment: string, sceneView: string): URLSearchParams {
  const [fields, defaults] = [fragment, sceneView].map(
    (text) => new URLSearchParams(text.replace(/^#/, "")),
  );
  return new URLSearchParams([...[...defaults].filter(([name]) => !fields.has(name)), ...fields]);
}

/** What makes no sense is left at its default, so that a mangled link still opens. */
export function parseViewpoint(fragment: string, dimension: number, sceneView = ""): Viewpoint {
  const fields = mergeFields(fragment, sceneView);
  const number = (name: string): number | undefined => numbersIn(fields.get(name))[0];
  const [eye, at] = [numbersIn(fields.get("eye")), numbersIn(fields.get("at"))];
  const given = number("aspect") ?? 0;
  const aspect = given > 0 && given < MAX_ASPECT ? given : DEFAULT_ASPECT;
  return {
    settings: {
      projection: fields.get("view") === "projection",
      flat: fields.get("slice") === "2d",
      ghosts: fields.get("ghosts") !== "off",
      coloring: COLORINGS.find((name) => name === fields.get("color")) ?? "body",
      hiddenLayers: fields.getAll("hide").filter(Boolean),
      overlays: OVERLAYS.filter((name) => fields.getAll("show").includes(name)),
      followed: number("follow") ?? 0,
    },
    offsets: [...AXIS_NAMES.slice(0, dimension)].map(number),
    angles: planesOf(dimension).map((plane) => (number(planeName(plane)) ?? 0) * DEGREE),
    camera: eye.length === 3 && at.length === 3 ? { eye, at, aspect } : undefined,
  };
}

function fieldsOf({ settings, offsets, angles, camera }: Viewpoint): URLSearchParams {
  const fields = new URLSearchParams();
  const put = (name: string, ...numbers: number[]) =>
    fields.set(name, numbers.map((number) => Number(number.toFixed(4))).join());
  if (settings.projection) fields.set("view", "projection");
  if (settings.flat) fields.set("slice", "2d");
  if (!settings.ghosts) fields.set("ghosts", "off");
  if (settings.coloring !== "body") fields.set("color", settings.coloring);
  for (const layer of settings.hiddenLayers) fields.append("hide", layer);
  for (const overlay of settings.overlays) fields.append("show", overlay);
  if (settings.followed) put("follow", settings.followed);
  offsets.forEach((offset, axis) => {
    if (offset !== undefined) put(AXIS_NAMES[axis], offset);
  });
  planesOf(offsets.length).forEach((plane, index) => {
    if (angles[index]) put(planeName(plane), angles[index] / DEGREE);
  });
  if (camera) {
    put("eye", ...camera.eye);
    put("at", ...camera.at);
    put("aspect", camera.aspect);
  }
  return fields;
}

/** Only what differs from the scene's own view. An empty field takes back one that the scene has. */
export function formatViewpoint(viewpoint: Viewpoint, sceneView = ""): string {
  const fields = fieldsOf(viewpoint);
  const defaults = fieldsOf(parseViewpoint(sceneView, viewpoint.offsets.length));
  for (const name of new Set(defaults.keys())) {
    if (!fields.has(name)) fields.set(name, "");
    else if (fields.getAll(name).join() === defaults.getAll(name).join()) fields.delete(name);
  }
  return fields.toString().replaceAll("%2C", ",");
}
