import { create } from "@bufbuild/protobuf";
import {
  type Body,
  Body_Kind,
  type ChangeSoftBody,
  type Changes,
  type Geometry,
  type Joint,
  Role,
  type Scene,
  SceneSchema,
  type Seat,
  type Snapshot,
  type SoftBody,
  type Welcome,
} from "#proto/index.js";
import type { CommandName } from "./commands.ts";
import { blendNodes, blendPoses, type Frame, NO_BODIES, type Span } from "./frame.ts";
import { callListener } from "./listener.ts";
import { makePose, type PackedPose, PosePacker, padded, paddedRotor } from "./pose.ts";
import { changed, placed, released, torn } from "./soft-body.ts";
import { DEFAULT_NAME, LayerTable, MaterialTable } from "./tables.ts";
import { Teleports } from "./teleports.ts";
import { TickQueue } from "./tick-queue.ts";
import { MAX_AGE, type Motion, Timeline } from "./timeline.ts";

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

interface Members {
  bodies: WorldBody;
  softBodies: WorldSoftBody;
  joints: Joint;
}
type MemberMaps = { readonly [Kind in keyof Members]: Map<number, Members[Kind]> };

/** What a world held at the tick that its poses show. */
export interface ShownWorld extends MemberMaps {
  /** The world's `revision` at that tick. */
  revision: number;
}

/** Computes the poses in the place of the snapshots. */
export interface Predictor {
  shownTick(): number;
  /** That an input which is sent now should name. */
  inputTick(): number | undefined;
  motionOf(id: number): Motion | undefined;
  /** Undefined if there is nothing new to show. */
  advance(seconds: number): Span | undefined;
}

export function isDynamic({ definition }: WorldBody): boolean {
  return (definition.kind ?? Body_Kind.DYNAMIC) === Body_Kind.DYNAMIC;
}

export function isStatic({ definition }: WorldBody): boolean {
  return definition.kind === Body_Kind.STATIC;
}

function poseIfMoving(body?: WorldBody): PackedPose | undefined {
  return body && !isStatic(body) ? body.pose : undefined;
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
  /** The only seat that its token lets it take, or "". */
  readonly onlySeat: string;
  readonly bodies = new Map<number, WorldBody>();
  readonly softBodies = new Map<number, WorldSoftBody>();
  readonly joints = new Map<number, Joint>();
  /** What to draw. The three maps above are ahead of the poses, and these keep step with them. */
  readonly shown: ShownWorld = {
    bodies: new Map(),
    softBodies: new Map(),
    joints: new Map(),
    revision: 0,
  };
  /** By name. */
  readonly seats = new Map<string, Seat>();
  /** A game's own text. */
  data: string;
  readonly layers = new LayerTable();
  readonly materials = new MaterialTable();
  paused: boolean;
  /** Below 1 in slow motion. */
  speed: number;
  /** The newest tick that the client has heard of. */
  tick: number;
  /** Counts the Changes so far, for whoever keeps something that is worked out from the bodies. */
  revision = 0;
  /** Set by `predict`. */
  predictor?: Predictor;
  private readonly forbidden: ReadonlySet<string>;
  private readonly timeline: Timeline;
  private readonly teleports: Teleports;
  private readonly listeners = new TickQueue();
  private readonly packer = new PosePacker();
  /** The poses that go with a snapshot's ids, which seldom change. */
  private rows = new WeakMap<ArrayLike<number>, (PackedPose | undefined)[]>();

  constructor({
    scene = create(SceneSchema),
    world,
    paused,
    tick,
    speed = 1,
    dimension,
    geometries,
    role,
    identity,
    confined,
    onlySeat,
    forbidden,
  }: Welcome) {
    this.role = Role[role || Role.ADMIN].toLowerCase() as World["role"];
    this.identity = identity;
    this.isConfined = confined;
    this.onlySeat = onlySeat;
    this.data = scene.data;
    for (const seat of scene.seats) this.seats.set(seat.name, seat);
    this.forbidden = new Set(forbidden);
    this.name = world;
    this.scene = scene;
    this.dimension = dimension || scene.dimension || 3;
    this.tickRate = scene.tickRate || 60;
    this.paused = paused;
    this.speed = speed;
    this.tick = Number(tick);
    this.timeline = new Timeline(this.dimension, this.tickRate);
    this.teleports = new Teleports(this.tickRate);
    this.layers.update(scene.layers, scene.layerRules);
    this.materials.update(scene.materials, scene.materialPairs);
    this.putBodies(scene.bodies, geometries);
    for (const body of scene.softBodies) this.putSoftBody(body);
    for (const joint of scene.joints) this.put("joints", joint.id, joint);
    this.timeline.catchUp(this.tick, paused);
  }

  /** The tick that the poses show, with a fraction. It trails `tick`, unless it is predicted. */
  get shownTick(): number {
    return this.predictor?.shownTick() ?? this.timeline.tick ?? this.tick;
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
    return (this.predictor ?? this.timeline).motionOf(id);
  }

  /** False for a moving body that the subscription's `interest` leaves out: its pose is stale. */
  isInView(id: number): boolean {
    if (this.predictor) return this.bodies.has(id) || this.softBodies.has(id);
    const isFixed = (body?: WorldBody) => !!body && isStatic(body);
    return isFixed(this.bodies.get(id) ?? this.shown.bodies.get(id)) || this.timeline.holds(id);
  }

  /** Moves the poses and `shown` on by this much real time. False if they are as they were. */
  advance(seconds: number): boolean {
    if (this.predictor) return this.showPredicted(this.predictor.advance(seconds));
    const { timeline, shown, paused } = this;
    timeline.advance(seconds * this.speed, paused);
    const due = timeline.catchUp(this.tick, paused);
    const isNew = timeline.sample(
      (ids) => this.posesOf(ids),
      (id) => shown.softBodies.get(id)?.positions,
    );
    this.callListeners(due);
    return isNew;
  }

  /** Has `advance` call the listener once it shows this tick, such as that of some events. */
  whenShown(tick: number | bigint, listener: () => void): void {
    if (!(tick >= 0)) throw new TypeError(`a tick must be a number, 0 or more, but is ${tick}`);
    this.listeners.add(Number(tick), listener);
  }

  applyChanges(changes: Changes): void {
    const revision = ++this.revision;
    this.tick = Math.max(this.tick, Number(changes.tick));
    this.layers.update(changes.addedLayers, changes.layerRules);
    this.materials.update(changes.materials, changes.materialPairs);
    this.putBodies([...changes.added, ...changes.changed], changes.geometries);
    for (const { body, position, rotor } of changes.teleports) {
      if (poseIfMoving(this.bodies.get(body)) && this.teleports.note(body, this.tick))
        this.cut(body, this.columnsOf(body, position, rotor));
    }
    for (const body of changes.addedSoft) this.putSoftBody(body);
    for (const change of changes.changedSoft) this.changeSoftBody(change);
    for (const { body, nodes } of changes.tears)
      this.reviseSoftBody(body, (old) => torn(old, nodes));
    for (const { body, layer } of changes.layers) this.setLayer(body, layer || DEFAULT_NAME);
    for (const joint of changes.joints) this.put("joints", joint.id, joint);
    for (const id of changes.removedJoints) this.put("joints", id, undefined);
    for (const id of changes.removed) this.remove(id);
    if (changes.removed.length > 0) this.releaseFrom(new Set(changes.removed));
    for (const name of changes.removedSeats) this.seats.delete(name);
    for (const seat of changes.seats) this.seats.set(seat.name, seat);
    this.data = changes.data ?? this.data;
    this.paused = changes.paused ?? this.paused;
    this.speed = changes.speed ?? this.speed;
    this.timeline.schedule(this.tick, () => {
      this.shown.revision = revision;
      this.rows = new WeakMap();
    });
    this.timeline.catchUp(this.tick, this.paused || !!this.predictor);
  }

  /** `revision` is the world's when the snapshot came, which matters if it was decoded later. */
  applySnapshot(snapshot: Snapshot, revision = this.revision): void {
    const { ids, positions, rotors, softBodies } = snapshot;
    const tick = Number(snapshot.tick);
    const nodes = new Map(softBodies.map((body) => [body.id, body.positions]));
    this.tick = Math.max(this.tick, tick);
    this.timeline.push({ tick, revision, ids, positions, rotors, nodes });
    // A hidden tab gets no frames, and must not save up an hour's sounds for its return.
    this.timeline.catchUp(this.tick, this.paused);
    this.callListeners(this.tick - MAX_AGE * this.tickRate);
  }

  /** For a client that follows, and so gets no snapshots. */
  applyProgress(tick: number): void {
    this.tick = Math.max(this.tick, tick);
    this.callListeners(this.tick - MAX_AGE * this.tickRate);
  }

  /** The prediction is ahead of all that the server has told, so nothing waits to be shown. */
  private showPredicted(span?: Span): boolean {
    this.timeline.catchUp(this.tick, true);
    if (span) {
      blendPoses(this.dimension, span, this.posesOf(span.later.ids));
      blendNodes(span, (id) => this.shown.softBodies.get(id)?.positions);
    }
    this.callListeners(Math.max(this.tick, this.shownTick));
    return span !== undefined;
  }

  private callListeners(untilTick: number): void {
    for (const listener of this.listeners.takeUntil(untilTick)) callListener(listener);
  }

  private posesOf(ids: ArrayLike<number>): (PackedPose | undefined)[] {
    const poses =
      this.rows.get(ids) ?? Array.from(ids, (id) => poseIfMoving(this.shown.bodies.get(id)));
    if (ids.length > 1) this.rows.set(ids, poses);
    return poses;
  }

  /** Sets or deletes a member now, and in `shown` when this tick is. */
  private put<Kind extends keyof Members>(kind: Kind, id: number, member?: Members[Kind]): void {
    const write = (maps: MemberMaps, value?: Members[Kind]) =>
      value ? maps[kind].set(id, value) : maps[kind].delete(id);
    write(this, member);
    // A copy, since a layer is changed in place.
    const copy = member && { ...member };
    this.timeline.schedule(this.tick, () => write(this.shown, copy));
  }

  /** Ends a body's path at this tick. With columns that have the body, a new one begins. */
  private cut(id: number, columns: Partial<Frame> = {}): void {
    const { tick, revision } = this;
    // What the Welcome brings has no frames before it.
    if (revision > 0) this.timeline.cut(id, { tick, revision, ...NO_BODIES, ...columns });
  }

  private columnsOf(id: number, position: number[], rotor: number[]): Partial<Frame> {
    const n = this.dimension;
    return { ids: [id], positions: padded(position, n), rotors: paddedRotor(rotor, n) };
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

  /** A body keeps its pose object for as long as it moves, so that `shown` shares it. */
  private putBody(definition: Body, geometry?: Geometry): void {
    const { id, position, rotor, layer } = definition;
    const moves = definition.kind !== Body_Kind.STATIC;
    const moved = poseIfMoving(this.bodies.get(id));
    const given = makePose(this.dimension, position, rotor);
    const pose = moves && moved ? moved : this.packer.pack(given);
    this.put("bodies", id, { id, definition, pose, geometry, layer: layer || DEFAULT_NAME });
    if (pose === moved) {
      // For a body of which no snapshot comes.
      this.timeline.schedule(this.tick, () => {
        pose.position.set(given.position);
        pose.orientation.set(given.orientation);
      });
    } else if (moves || moved) {
      this.cut(id, moves ? this.columnsOf(id, position, rotor) : {});
    }
  }

  private setLayer(id: number, layer: string): void {
    const [rigid, soft] = [this.bodies.get(id), this.softBodies.get(id)];
    if (rigid) this.put("bodies", id, Object.assign(rigid, { layer }));
    if (soft) this.put("softBodies", id, Object.assign(soft, { layer }));
  }

  private remove(id: number): void {
    const isSoft = this.softBodies.has(id);
    if (isSoft || poseIfMoving(this.bodies.get(id))) this.cut(id);
    this.put(isSoft ? "softBodies" : "bodies", id, undefined);
    this.teleports.forget(id);
  }

  private changeSoftBody(change: ChangeSoftBody): void {
    const { id } = change;
    const body = this.softBodies.get(id);
    const positions = body && placed(body.definition, change, this.dimension);
    if (positions && this.teleports.note(id, this.tick))
      this.cut(id, { nodes: new Map([[id, positions]]) });
    this.reviseSoftBody(id, (old) => changed(old, change));
  }

  private reviseSoftBody(id: number, revise: (definition: SoftBody) => SoftBody): void {
    const body = this.softBodies.get(id);
    if (!body) return;
    const definition = revise({ ...body.definition, layer: body.layer });
    this.put("softBodies", id, { ...body, definition, layer: definition.layer });
  }

  private releaseFrom(gone: ReadonlySet<number>): void {
    for (const { id, definition } of this.softBodies.values()) {
      if (definition.attachments.some(({ body }) => gone.has(body)))
        this.reviseSoftBody(id, (old) => released(old, gone));
    }
  }

  private putSoftBody(definition: SoftBody): void {
    const { id, nodes, layer } = definition;
    const start = nodes.flatMap(({ position }) => [...padded(position, this.dimension)]);
    const positions = Float64Array.from(start);
    this.put("softBodies", id, { id, definition, positions, layer: layer || DEFAULT_NAME });
    this.cut(id, { nodes: new Map([[id, start]]) });
  }
}
