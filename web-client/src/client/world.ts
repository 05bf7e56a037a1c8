import type { Changes, Snapshot, Welcome } from "#proto/protocol_pb.js";
import { type Body, Body_Kind, type LayerRule } from "#proto/scene_pb.js";
import { makePose, type Pose } from "./pose.ts";
import { Timeline } from "./timeline.ts";

export const DEFAULT_LAYER = "default";

export interface WorldBody {
  /** As the server first described it. `layer` and `pose` are what is current. */
  readonly definition: Body;
  readonly pose: Pose;
  layer: string;
}

export function isDynamic(body: WorldBody): boolean {
  return body.definition.kind === Body_Kind.DYNAMIC;
}

function pairKey(a: string, b: string): string {
  return JSON.stringify([a || DEFAULT_LAYER, b || DEFAULT_LAYER].sort());
}

/** A client's copy of a world: made from a Welcome, kept current by Changes and Snapshots. */
export class World {
  readonly name: string;
  readonly dimension: number;
  readonly bodies = new Map<number, WorldBody>();
  readonly layers = new Set([DEFAULT_LAYER]);
  paused: boolean;
  private readonly passingPairs = new Set<string>();
  private readonly timeline: Timeline;

  constructor({ scene, world, paused }: Welcome) {
    this.name = scene?.name || world;
    this.dimension = scene?.dimension || 3;
    this.paused = paused;
    this.timeline = new Timeline(this.dimension, scene?.tickRate || 60);
    if (scene) this.add(scene.layers, scene.layerRules, scene.bodies);
  }

  applyChanges(changes: Changes): void {
    this.add(changes.addedLayers, changes.layerRules, changes.added);
    for (const { body: id, layer } of changes.layers) {
      const body = this.bodies.get(id);
      if (body) body.layer = layer || DEFAULT_LAYER;
    }
    for (const id of changes.removed) this.bodies.delete(id);
    this.paused = changes.paused ?? this.paused;
  }

  applySnapshot({ tick, ids, positions, rotors }: Snapshot): void {
    this.timeline.push({ tick: Number(tick), ids, positions, rotors });
  }

  /** Moves the poses on by this much real time. False if they are as they were. */
  advance(seconds: number): boolean {
    if (!this.timeline.advance(seconds, this.paused)) return false;
    this.timeline.sample((id) => this.bodies.get(id)?.pose);
    return true;
  }

  layersCollide(a: string, b: string): boolean {
    return !this.passingPairs.has(pairKey(a, b));
  }

  private add(layers: string[], rules: LayerRule[], bodies: Body[]): void {
    for (const layer of layers) this.layers.add(layer);
    for (const { a, b, collide } of rules) {
      if (collide) this.passingPairs.delete(pairKey(a, b));
      else this.passingPairs.add(pairKey(a, b));
    }
    for (const definition of bodies) {
      const pose = makePose(this.dimension, definition.position, definition.rotor);
      this.bodies.set(definition.id, {
        definition,
        pose,
        layer: definition.layer || DEFAULT_LAYER,
      });
    }
  }
}
