import { Color } from "three";
import { Body_Kind } from "#proto/scene_pb.js";
import type { WorldBody } from "../client/world.ts";
import { type Solid, solidOf } from "../geometry/solid.ts";

/** What is worked out once for a body. */
export interface Look {
  solid: Solid | undefined;
  color: Color;
  edgeColor: Color;
  /** Opposite facets of a box share a shade, so that a turn through w can be followed. */
  shades: Color[];
}

const MOVING = ["#ff7a59", "#ffc145", "#4fd1a5", "#4cb5ff", "#a78bfa", "#ff7eb6"];
const STATIC = "#8794b3";
const GROUND = "#4d5b85";
const WHITE = new Color("#ffffff");
/** Turns of the colour wheel, for the facets across x, y, z, w, ... */
const HUE_SHIFTS = [0, 0, 0, 0.07, -0.07, 0.14, -0.14, 0.21];

const looks = new WeakMap<WorldBody, Look>();

function colorOf({ definition: { color, kind, id, shape } }: WorldBody): string {
  if (color) return color;
  if (shape.case === "halfSpace") return GROUND;
  return kind === Body_Kind.STATIC ? STATIC : MOVING[id % MOVING.length];
}

function makeLook(body: WorldBody): Look {
  const dimension = body.pose.position.length;
  const color = new Color(colorOf(body));
  return {
    solid: solidOf(body.definition, dimension),
    color,
    edgeColor: color.clone().lerp(WHITE, 0.35),
    shades: HUE_SHIFTS.slice(0, dimension).map((hue) =>
      hue === 0 ? color : color.clone().offsetHSL(hue, 0, 0),
    ),
  };
}

export function lookOf(body: WorldBody): Look {
  let look = looks.get(body);
  if (!look) {
    look = makeLook(body);
    looks.set(body, look);
  }
  return look;
}

export function shadeOf({ color, shades }: Look, facet: number): Color {
  return facet < 0 ? color : shades[(facet >> 1) % shades.length];
}
