import { create } from "@bufbuild/protobuf";
import {
  type Body,
  Body_Kind,
  type Changes,
  type Geometry,
  type Joint,
  Role,
  type Scene,
  SceneSchema,
  type Snapshot,
  type SoftBody,
  type Welcome,
} from "#proto/index.js";
import type { CommandName } from "./commands.ts";
import { makePose, type PackedPose, PosePacker, padded } from "./pose.ts";
import { changed, released, torn } from "./soft-body.ts";
import { DEFAULT_NAME, LayerTable, MaterialTable } from "./tables.ts";
import { type Motion, Timeline } from "./timeline.ts";

interface Member<Definition> {
  readonly id: number;
  /** As the server last described it. The fields beside this one are what is current. */
  readonly definition: Definition;
  layer: string;
}

export interface WorldBody extends Member<Body> {
  /** Where `World.advance` has brought it. */
  readonly pose: PackedPose;
  /** The vertices, edges and facets of its hulls and polytopes, if it has any. */
  readonly geometry?: Geometry;
}

export interface WorldSoftBody extends Member<SoftBody> {
  /** n numbers a node, where `World.advance` has brought them. */
  readonly positions: Float64Array;
}

export function isDynamic({ definition }: WorldBody): boolean {
  return (definition.kind ?? Body_Kind.DYNAMIC) === Body_Kind.DYNAMIC;
}

export function isStatic({ definition }: WorldBody): boolean {
  return definition.kind === Body_Kind.STATIC;
}

/** A client's copy of a world: made from a Welcome, kept current by Changes and Snapshots. */
export class World {
  /** What the daemon calls it. */
  readonly name: string;
  /** As it was at the Welcome. */
  readonly scene: Scene;
  readonly dimension: number;
  readonly tickRate: number;
  /** What this client is. `may` and `mayTouch` say what follows from it. */
  readonly role: "viewer" | "driver" | "player" | "admin";
  /** The `owner` of this client's bodies. */
  readonly identity: string;
  /** Whether this client's token is for this world alone. */
  readonly isConfined: boolean;
  readonly bodies = new Map<number, WorldBody>();
  readonly softBodies = new Map<number, WorldSoftBody>();
  readonly joints = new Map<number, Joint>();
  readonly layers = new LayerTable();
  readonly materials = new MaterialTable();
  paused: boolean;
  /** Below 1 in slow motion. */
  speed: number;
  /** The newest tick that the client has heard of. */
  tick: number;
  /** Counts the Changes so far, for whoever keeps something that is worked out from the bodies. */
  revision = 0;
  private readonly forbidden: ReadonlySet<string>;
  private readonly timeline: Timeline;
  /** Snapshots from before a body became static must not move it. */
  private readonly moving = new Map<number, WorldBody>();
  private readonly packer = new PosePacker();
  /** The poses that go with a snapshot's ids, which seldom change. */
  private rows?: { ids: ArrayLike<number>; poses: (PackedPose | undefined)[] };

  constructor({
    scene = create(SceneSchema),
    world,
    paused,
    tick,
    speed = 1,
    geometries,
    role,
    identity,
    confined,
    forbidden,
  }: Welcome) {
    this.role = Role[role || Role.ADMIN].toLowerCase() as World["role"];
    this.identity = identity;
    this.isConfined = confined;
    this.forbidden = new Set(forbidden);
    this.name = world;
    this.scene = scene;
    this.dimension = scene.dimension || 3;
    this.tickRate = scene.tickRate || 60;
    this.paused = paused;
    this.speed = speed;
    this.tick = Number(tick);
    this.timeline = new Timeline(this.dimension, this.tickRate);
    this.layers.update(scene.layers, scene.layerRules);
    this.materials.update(scene.materials, scene.materialPairs);
    this.putBodies(scene.bodies, geometries);
    for (const body of scene.softBodies) this.putSoftBody(body);
    for (const joint of scene.joints) this.joints.set(joint.id, joint);
  }

  /** The tick that the poses show, with a fraction. It trails `tick`. */
  get shownTick(): number {
    return this.timeline.tick ?? this.tick;
  }

  /** Whether this client's role allows a command. */
  may(command: CommandName): boolean {
    return !this.forbidden.has(command);
  }

  /** Whether this client may act on a body: its role allows that, and nobody else owns it. */
  mayTouch(id: number): boolean {
    const body = this.bodies.get(id) ?? this.softBodies.get(id);
    if (!body || !this.may("impulse")) return false;
    const { owner } = body.definition;
    return !owner || owner === this.identity || this.role === "admin";
  }

  /** Whether a rigid or a soft body is disabled: it stands still and touches nothing. */
  isDisabled(id: number): boolean {
    return (this.bodies.get(id) ?? this.softBodies.get(id))?.definition.disabled ?? false;
  }

  /** The first body of this name. */
  find(name: string): WorldBody | undefined {
    for (const body of this.bodies.values()) {
      if (body.definition.name === name) return body;
    }
    return undefined;
  }

  /** Where the newest snapshot has a moving body, and its mean velocity since the one before. */
  motionOf(id: number): Motion | undefined {
    return this.timeline.motionOf(id);
  }

  /** False for a moving body that the subscription's `interest` leaves out: its pose is stale. */
  isInView(id: number): boolean {
    return (this.bodies.has(id) && !this.moving.has(id)) || this.timeline.holds(id);
  }

  /** Moves the poses on by this much real time. False if they are as they were. */
  advance(seconds: number): boolean {
    if (!this.timeline.advance(seconds * this.speed, this.paused)) return false;
    this.timeline.sample((ids) => this.posesOf(ids));
    this.timeline.sampleNodes(this.softBodies);
    return true;
  }

  applyChanges(changes: Changes): void {
    this.revision++;
    this.rows = undefined;
    this.layers.update(changes.addedLayers, changes.layerRules);
    this.materials.update(changes.materials, changes.materialPairs);
    this.putBodies([...changes.added, ...changes.changed], changes.geometries);
    for (const body of changes.addedSoft) this.putSoftBody(body);
    for (const change of changes.changedSoft)
      this.reviseSoftBody(change.id, (old) => changed(old, change));
    for (const { body, nodes } of changes.tears)
      this.reviseSoftBody(body, (old) => torn(old, nodes));
    for (const { body: id, layer } of changes.layers) {
      const body = this.bodies.get(id) ?? this.softBodies.get(id);
      if (body) body.layer = layer || DEFAULT_NAME;
    }
    for (const joint of changes.joints) this.joints.set(joint.id, joint);
    for (const id of changes.removedJoints) this.joints.delete(id);
    for (const id of changes.removed) {
      this.bodies.delete(id);
      this.moving.delete(id);
      this.softBodies.delete(id);
    }
    if (changes.removed.length > 0) this.releaseFrom(new Set(changes.removed));
    this.paused = changes.paused ?? this.paused;
    this.speed = changes.speed ?? this.speed;
    this.tick = Math.max(this.tick, Number(changes.tick));
  }

  applySnapshot({ tick, ids, positions, rotors, softBodies }: Snapshot): void {
    const nodes = new Map(softBodies.map((body) => [body.id, body.positions]));
    this.tick = Math.max(this.tick, Number(tick));
    this.timeline.push({ tick: Number(tick), ids, positions, rotors, nodes });
  }

  private posesOf(ids: ArrayLike<number>): (PackedPose | undefined)[] {
    if (this.rows?.ids !== ids) {
      this.rows = { ids, poses: Array.from(ids, (id) => this.moving.get(id)?.pose) };
    }
    return this.rows.poses;
  }

  private putBodies(bodies: Body[], geometries: Geometry[]): void {
    const byBody = new Map(
      geometries.flatMap((each) => each.bodies.map((id) => [id, each] as const)),
    );
    for (const body of bodies) {
      const kept = body.shape.case ? undefined : this.bodies.get(body.id);
      // In the message itself, so that those who listen for changes get whole bodies.
      if (kept) body.shape = kept.definition.shape;
      this.putBody(body, kept ? kept.geometry : byBody.get(body.id));
    }
  }

  private putBody(definition: Body, geometry?: Geometry): void {
    const { id, position, rotor, layer } = definition;
    const pose = this.packer.pack(makePose(this.dimension, position, rotor));
    const body = { id, definition, pose, geometry, layer: layer || DEFAULT_NAME };
    this.bodies.set(id, body);
    if (isStatic(body)) this.moving.delete(id);
    else this.moving.set(id, body);
  }

  private reviseSoftBody(id: number, revise: (definition: SoftBody) => SoftBody): void {
    const body = this.softBodies.get(id);
    if (!body) return;
    const definition = revise({ ...body.definition, layer: body.layer });
    this.softBodies.set(id, { ...body, definition, layer: definition.layer });
  }

  private releaseFrom(gone: ReadonlySet<number>): void {
    for (const { id, definition } of this.softBodies.values()) {
      if (definition.attachments.some(({ body }) => gone.has(body)))
        this.reviseSoftBody(id, (old) => released(old, gone));
    }
  }

  private putSoftBody(definition: SoftBody): void {
    const { id, nodes, layer } = definition;
    const positions = Float64Array.from(
      nodes.flatMap(({ position }) => [...padded(position, this.dimension)]),
    );
    this.softBodies.set(id, { id, definition, positions, layer: layer || DEFAULT_NAME });
  }
}
