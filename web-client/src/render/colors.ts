import { Color } from "three";
import type { PackedColor } from "../geometry/mesh-buffer.ts";
import type { Paint } from "../geometry/solid.ts";

/** For bodies without a colour, and for layers and materials by their row. */
const PALETTE = [
  "#ff7a59",
  "#4cb5ff",
  "#ffc145",
  "#4fd1a5",
  "#a78bfa",
  "#ff7eb6",
  "#c6e25c",
  "#45cfe0",
];
/** Of x, y, z, w, ..., and of the cells across them. */
export const AXIS_COLORS = [
  "#ff5d5d",
  "#58d68d",
  "#4c9bff",
  "#ffcf40",
  "#d77bff",
  "#3fe0e0",
  "#ff9f45",
  "#f4f1e8",
];
/** What lies before the slice, and what lies beyond it. */
const BEFORE = "#2fb4ff";
const BEYOND = "#ff9433";
/** A dark grey, which what is disabled fades toward. */
const FADED = new Color("#4a4a4a");

/** Turns of the colour wheel, for the facets across x, y, z, w, ... */
const HUE_SHIFTS = [0, 0, 0, 0.085, -0.085, 0.17, -0.17, 0.25];
const axisColors = AXIS_COLORS.map((color) => new Color(color));
const WHITE = new Color("#ffffff");
const [before, beyond] = [new Color(BEFORE), new Color(BEYOND)];
const mixed = new Color();

export function paletteColor(index: number): string {
  return PALETTE[Math.max(0, index) % PALETTE.length];
}

export function pack({ r, g, b }: Color, alpha = 1): PackedColor {
  const byte = (value: number) => Math.round(255 * Math.min(Math.max(value, 0), 1));
  return byte(r) | (byte(g) << 8) | (byte(b) << 16) | (byte(alpha) << 24);
}

/** A body's colour, drawn toward that of the side of the slice which `depth` is on. */
export function tinted(color: Color, depth: number, alpha: number): PackedColor {
  const side = depth < 0 ? before : beyond;
  return pack(mixed.lerpColors(color, side, 0.85 * Math.min(Math.abs(depth), 1)), alpha);
}

/** Keeps a trace of the hue, by which the body is still known. */
export function faded(css: string): string {
  return `#${new Color(css).lerp(FADED, 0.95).getHexString()}`;
}

/** The body's own colour, in another hue for the facets that face along its further axes. */
function hueShade(color: Color, normal: Float64Array): Color {
  const hue = normal.reduce((sum, part, axis) => sum + part * part * HUE_SHIFTS[axis], 0);
  return color.clone().offsetHSL(hue, 0, 0);
}

/** The colours of the axes that a facet faces along, paler at their negative ends. */
function cellShade(normal: Float64Array): Color {
  const shade = new Color(0);
  let total = 0;
  normal.forEach((part, axis) => {
    total += part ** 4;
    shade.add(
      mixed.lerpColors(axisColors[axis], WHITE, part < 0 ? 0.18 : 0).multiplyScalar(part ** 4),
    );
  });
  return shade.multiplyScalar(1 / total);
}

export type Shading = "plain" | "hues" | "cells";

/** A colour, and its shades for the facets of any polytope. */
export class BodyColor implements Paint {
  readonly color: PackedColor;
  readonly rgb: Color;
  private readonly shades = new WeakMap<Float64Array, Int32Array>();

  constructor(
    readonly css: string,
    private readonly shading: Shading,
    private readonly dimension: number,
  ) {
    this.rgb = new Color(css);
    this.color = pack(this.rgb);
  }

  shadesOf(normals: Float64Array): Int32Array {
    let shades = this.shades.get(normals);
    if (!shades) {
      const n = this.dimension;
      shades = Int32Array.from({ length: normals.length / n }, (_, facet) =>
        pack(this.shadeOf(normals.subarray(facet * n, (facet + 1) * n))),
      );
      this.shades.set(normals, shades);
    }
    return shades;
  }

  private shadeOf(normal: Float64Array): Color {
    if (this.shading === "plain") return this.rgb;
    return this.shading === "hues" ? hueShade(this.rgb, normal) : cellShade(normal);
  }
}
