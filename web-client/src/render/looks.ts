import {
  DEFAULT_NAME,
  isStatic,
  type PackedPose,
  type World,
  type WorldBody,
  type WorldSoftBody,
} from "rotorwire";
import { normalOf, type SoftMesh, softMeshOf, solidOf } from "../geometry/shapes.ts";
import type { Solid } from "../geometry/solid.ts";
import { BodyColor, faded, paletteColor, type Shading } from "./colors.ts";

export const COLORINGS = ["body", "cell", "layer", "material"] as const;
export type Coloring = (typeof COLORINGS)[number];

/** What is worked out once for a body, and again if its colour changes. */
export interface Look {
  readonly body: WorldBody;
  /** The body's, a step nearer. */
  readonly pose: PackedPose;
  readonly layer: string;
  readonly paint: BodyColor;
  readonly isStatic: boolean;
  readonly isSensor: boolean;
  readonly solid?: Solid;
  /** 0 for any other shape. */
  readonly ballRadius: number;
  /** Of a half-space. */
  readonly normal?: Float64Array;
  /** Its place in a PosedBatch, which holds while that has the same `generation`. */
  slot: number;
  generation: number;
}

export interface SoftLook {
  readonly layer: string;
  readonly paint: BodyColor;
  readonly mesh: SoftMesh;
}

const STATIC = "#8794b3";
const GROUND = "#4d5b85";
/** Bounds the memory of a world whose bodies come and go in ever new shapes or colours. */
const MAX_CACHED = 4096;

function cached<Value>(cache: Map<string, Value>, key: string, make: () => Value): Value {
  if (cache.size > MAX_CACHED) cache.clear();
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Value;
}

/** The looks of a world's bodies under one way of colouring them. */
export class Looks {
  private readonly rigid = new WeakMap<WorldBody, Look>();
  private readonly soft = new WeakMap<WorldSoftBody, SoftLook>();
  /** By a soft body's links, which only a tear replaces. */
  private readonly meshes = new WeakMap<object, SoftMesh>();
  private readonly solids = new Map<string, Solid | undefined>();
  /** By a shape, which a body keeps through any other change. */
  private readonly uniqueSolids = new WeakMap<object, Solid | undefined>();
  private listed?: { revision: number; looks: Look[] };
  private readonly paints = new Map<string, BodyColor>();

  constructor(
    private readonly world: World,
    readonly coloring: Coloring,
  ) {}

  /** Of every rigid body. */
  all(): Look[] {
    const { revision, bodies } = this.world.shown;
    if (this.listed?.revision !== revision) {
      this.listed = { revision, looks: Array.from(bodies.values(), (body) => this.of(body)) };
    }
    return this.listed.looks;
  }

  of(body: WorldBody): Look {
    let look = this.rigid.get(body);
    if (look?.layer !== body.layer) {
      look = this.makeLook(body);
      this.rigid.set(body, look);
    }
    return look;
  }

  ofSoft(body: WorldSoftBody): SoftLook {
    let look = this.soft.get(body);
    if (look?.layer !== body.layer) {
      const { links } = body.definition;
      const mesh = this.meshes.get(links) ?? softMeshOf(body.definition, this.world.dimension);
      this.meshes.set(links, mesh);
      look = { layer: body.layer, mesh, paint: this.paint(body, this.colorOf(body), "plain") };
      this.soft.set(body, look);
    }
    return look;
  }

  private makeLook(body: WorldBody): Look {
    const { shape, color, sensor = false } = body.definition;
    const normal = normalOf(shape, this.world.dimension);
    const isFixed = isStatic(body);
    const byOwnColor = this.coloring === "body" || this.coloring === "cell";
    let css = this.colorOf(body);
    let shading: Shading = "plain";
    if (normal) css = color || GROUND;
    else if (byOwnColor && isFixed) css = color || STATIC;
    else if (byOwnColor) shading = this.coloring === "cell" ? "cells" : "hues";
    const solid = this.solidOf(body);
    return {
      body,
      pose: body.pose,
      layer: body.layer,
      paint: this.paint(body, css, shading),
      isStatic: isFixed,
      isSensor: sensor,
      solid,
      ballRadius: solid?.kind === "round" && solid.halfLength === 0 ? solid.radius : 0,
      normal,
      slot: 0,
      generation: 0,
    };
  }

  private solidOf({ definition: { shape }, geometry }: WorldBody): Solid | undefined {
    const make = () => solidOf(shape, this.world.dimension, geometry);
    let key = geometry?.hash;
    if (shape.case === "box") key = shape.value.halfExtents.join();
    if (shape.case === "ball") key = `ball ${shape.value.radius}`;
    if (shape.case === "cylinder") key = `cylinder ${shape.value.radius} ${shape.value.halfLength}`;
    if (key) return cached(this.solids, key, make);
    if (!this.uniqueSolids.has(shape)) this.uniqueSolids.set(shape, make());
    return this.uniqueSolids.get(shape);
  }

  private colorOf({ id, layer, definition }: WorldBody | WorldSoftBody): string {
    if (this.coloring === "layer") return paletteColor(this.world.layers.indexOf(layer));
    if (this.coloring !== "material") return definition.color || paletteColor(id);
    return paletteColor(this.world.materials.indexOf(definition.material || DEFAULT_NAME));
  }

  /** What is disabled stays opaque: there may be thousands, and glass is made anew each frame. */
  private paint(
    { definition }: WorldBody | WorldSoftBody,
    css: string,
    shading: Shading,
  ): BodyColor {
    const { dimension } = this.world;
    return definition.disabled
      ? cached(this.paints, `${css}faded`, () => new BodyColor(faded(css), "plain", dimension))
      : cached(this.paints, css + shading, () => new BodyColor(css, shading, dimension));
  }
}
