import { makePose, type PackedPose, padded, type World, type WorldSoftBody } from "rotorwire";
import { Group } from "three";
import { cutSimplices } from "../geometry/cut-simplices.ts";
import {
  type Extent,
  extentOfPoints,
  middleOf,
  mostOf,
  reachOut,
  unionOf,
} from "../geometry/extent.ts";
import { farthest, squareDepth, turnAll } from "../geometry/linear.ts";
import { MeshBuffer, type PackedColor } from "../geometry/mesh-buffer.ts";
import { Slice } from "../geometry/slice.ts";
import { cutSolid, type Solid, spanOf } from "../geometry/solid.ts";
import { dot, type Wall } from "../geometry/walls.ts";
import { flatten, PROJECTED_REACH, project, wireframeOf } from "../geometry/wireframe.ts";
import { BallBatch } from "./ball-batch.ts";
import { Batch } from "./batch.ts";
import { pack, tinted } from "./colors.ts";
import { drawGhosts, fadeOf, type Ghost, intoSlice } from "./ghosts.ts";
import { Ground, type Surroundings } from "./ground.ts";
import { type Coloring, type Look, Looks } from "./looks.ts";
import { materialsFor } from "./materials.ts";
import { PosedBatch } from "./posed-batch.ts";

/** What is drawn, and in which colours. */
export interface Style {
  /** Moving bodies are wireframes, with their cross-sections as glass. */
  projection: boolean;
  ghosts: boolean;
  coloring: Coloring;
  hiddenLayers: readonly string[];
}

/** Metres. A link of a soft body has no thickness to cut, and shows while it is this near. */
const LINK_REACH = 0.05;
/** Further links are hairlines. */
const MAX_WIDE_LINKS = 1000;
/** More bodies than this fill their common box well enough. */
const MAX_FRAMED_BOXES = 1000;

/** A soft body's nodes in view coordinates, as arms from its middle. */
function centred(points: Float64Array, n: number) {
  const extent = extentOfPoints(points, n);
  const centre = middleOf(extent);
  const arms = points.map((value, index) => value - centre[index % n]);
  return { extent, centre, arms, radius: farthest(arms, n) };
}

/** The box that holds a body's wireframe however it turns. */
function projectedExtent(centre: Float64Array, radius: number): Extent {
  const reach = PROJECTED_REACH * radius;
  return Array.from(centre, (middle) => [middle - reach, middle + reach]);
}

/** Turns a world into triangles and lines, in as many draw calls for one body as for a million. */
export class WorldView {
  readonly object = new Group();
  readonly slice: Slice;
  /** The height of the world's underside when the view was made. */
  private readonly floor: number;
  looks: Looks;
  /** Those of the last picture. */
  ghosts: Ghost[] = [];
  /** Its ropes and other links, as lines that are yet to be given a width. */
  readonly links = new MeshBuffer();
  private readonly batches: Record<"grid" | "ground" | "sections" | "glass" | "wires", Batch>;
  private readonly whole: PosedBatch;
  private readonly balls: BallBatch;

  constructor(
    readonly world: World,
    shown: 2 | 3,
  ) {
    const materials = materialsFor(shown);
    this.slice = new Slice(world.dimension, shown);
    this.looks = new Looks(world, "body");
    this.floor = this.measure().whole[1][0];
    this.batches = {
      grid: new Batch({ faces: materials.grid, order: 0 }),
      ground:
        shown === 2
          ? new Batch({ faces: materials.faces, lines: materials.edges, order: 1 })
          : new Batch({ faces: materials.ground, order: 1 }),
      sections: new Batch({ faces: materials.faces, lines: materials.edges, order: 3 }),
      glass: new Batch({ faces: materials.ghosts, lines: materials.wires, order: 5 }),
      wires: new Batch({ lines: materials.wires, order: 6 }),
    };
    this.whole = new PosedBatch(
      { faces: materials.posedFaces, lines: materials.posedEdges, order: 2 },
      shown,
    );
    this.balls = new BallBatch(materials.balls, this.slice, 4);
    this.whole.faces.castShadow = true;
    this.batches.sections.faces.castShadow = true;
    this.object.add(...this.parts().map((part) => part.object));
  }

  /** Where most of the world is now, in view coordinates: a box for each body, and one about all. */
  measure(projection = false): { boxes: Extent[]; whole: Extent } {
    const { world, slice } = this;
    const swells = projection && slice.cuts;
    const things: Extent[] = [];
    for (const { body, solid, isStatic } of this.looks.all()) {
      if (!solid) continue;
      const pose = slice.place(body.pose);
      if (swells && !isStatic) things.push(projectedExtent(pose.position, solid.radius));
      else things.push(Array.from(pose.position, (_, axis) => spanOf(solid, pose, axis)));
    }
    for (const { positions } of world.shown.softBodies.values()) {
      const { extent, centre, radius } = centred(slice.pointsToView(positions), world.dimension);
      things.push(swells ? projectedExtent(centre, radius) : extent);
    }
    const boxes = mostOf(things, world.dimension);
    for (const { base, onBase, holder } of world.shown.joints.values()) {
      const anchor = slice.pointsToView(padded(onBase?.position ?? [], world.dimension));
      if (!base && !holder) boxes.push(extentOfPoints(anchor, world.dimension));
    }
    const whole = unionOf(boxes);
    for (const { body, normal } of this.looks.all()) {
      if (normal) reachOut(whole, normal, slice.place(body.pose), slice.shown);
    }
    return { boxes, whole };
  }

  /** What the camera should take in: each body, and the way down from it to the floor. */
  boxesToFrame(projection: boolean): Extent[] {
    const { boxes, whole } = this.measure(projection);
    if (boxes.length > MAX_FRAMED_BOXES) return [whole];
    const falls = this.world.scene.gravity.some((pull) => pull !== 0);
    return boxes.map(([xs, ys, ...rest]) => [xs, falls ? [whole[1][0], ys[1]] : ys, ...rest]);
  }

  /** In the world's coordinates. */
  walls(): Wall[] {
    return this.looks.all().flatMap(({ normal: own, pose }) => {
      if (!own) return [];
      const normal = new Float64Array(own.length);
      turnAll(own, pose, normal);
      return [{ normal, level: dot(pose.position, normal) }];
    });
  }

  update(style: Style, surroundings: Surroundings): void {
    const { world, slice, batches } = this;
    if (style.coloring !== this.looks.coloring) this.looks = new Looks(world, style.coloring);
    for (const batch of Object.values(batches)) batch.buffer.clear();
    this.links.clear();
    this.whole.begin();
    this.balls.begin();
    this.ghosts = [];

    const hidden = new Set(style.hiddenLayers);
    const isPlain = !slice.cuts && !style.projection;
    const ground = new Ground(surroundings, slice.shown);
    for (const look of this.looks.all()) {
      if (hidden.size > 0 && hidden.has(look.layer)) continue;
      if (look.solid && isPlain && !look.isSensor) this.addWhole(look, look.solid);
      else if (look.solid) this.addBody(look, look.solid, style);
      else if (look.normal) ground.add(look.normal, slice.place(look.body.pose), look.paint.color);
    }
    for (const body of world.shown.softBodies.values()) {
      if (!hidden.has(body.layer)) this.addSoftBody(body, style);
    }
    this.ghosts = drawGhosts(this.ghosts, batches.glass.buffer);
    if (slice.shown === 2) ground.drawFilled(batches.ground.buffer);
    else ground.drawRoom(batches.ground.buffer);
    ground.drawGrid(this.floor - surroundings.reach / 1000, batches.grid.buffer);
    for (const part of this.parts()) part.finish();
  }

  /** A ball about a rigid or a soft body, in the world. Its radius is 0 for a half-space. */
  boundsOf(id: number): { centre: ArrayLike<number>; radius: number } | undefined {
    const { shown, dimension } = this.world;
    const [body, soft] = [shown.bodies.get(id), shown.softBodies.get(id)];
    if (body) return { centre: body.pose.position, radius: this.looks.of(body).solid?.radius ?? 0 };
    if (!soft) return undefined;
    const extent = extentOfPoints(soft.positions, dimension);
    return {
      centre: middleOf(extent),
      radius: Math.hypot(...extent.map(([low, high]) => (high - low) / 2)),
    };
  }

  /** Adds the cross-section of a soft body whose nodes are at these points in view coordinates. */
  cutSoftBody(
    body: WorldSoftBody,
    points: Float64Array,
    color: PackedColor,
    out: MeshBuffer,
  ): void {
    const { slice } = this;
    const { faces, cells } = this.looks.ofSoft(body).mesh;
    if (faces.vertices.length > 0) cutSimplices(faces, points, slice, color, out);
    if (slice.shown === 2) cutSimplices(cells, points, slice, color, out);
  }

  dispose(): void {
    this.object.removeFromParent();
    for (const part of this.parts()) part.dispose();
  }

  private parts(): (Batch | BallBatch)[] {
    return [...Object.values(this.batches), this.whole, this.balls];
  }

  private addWhole(look: Look, solid: Solid): void {
    if (look.ballRadius > 0) this.balls.add(look.pose, look.ballRadius, look.paint.rgb);
    else this.whole.add(look, solid);
  }

  private addBody(look: Look, solid: Solid, style: Style): void {
    const { slice, batches } = this;
    const pose = slice.place(look.pose);
    const { rgb } = look.paint;
    if (style.projection && !look.isStatic) {
      const wireframe = wireframeOf(solid, slice.dimension);
      const paint = (depth: number) => tinted(rgb, 2 * depth, 1);
      project(wireframe, solid.radius, pose, slice.shown, paint, batches.wires.buffer);
      cutSolid(solid, pose, slice.shown, { color: pack(rgb, 0.35) }, batches.glass.buffer);
    } else if (look.isSensor) {
      cutSolid(solid, pose, slice.shown, { color: pack(rgb, 0.8) }, batches.glass.buffer);
    } else if (!slice.cuts) {
      this.addWhole(look, solid);
    } else {
      const isCut = this.addSection(look, solid, pose);
      if (style.ghosts && !look.isStatic) this.addGhost(look, solid, pose, isCut);
    }
  }

  private addGhost(look: Look, solid: Solid, pose: PackedPose, isCut: boolean): void {
    const { slice } = this;
    const spanAlong = (axis: number) => spanOf(solid, pose, axis);
    const fade = fadeOf(pose.position, solid.radius, spanAlong, slice.shown, isCut);
    if (!fade) return;
    const cut: Ghost["cut"] = (color, out) =>
      cutSolid(solid, intoSlice(slice.place(look.pose), slice.shown), slice.shown, { color }, out);
    this.ghosts.push({ id: look.body.id, paint: look.paint, cut, ...fade });
  }

  /** False if the slice misses it. */
  private addSection(look: Look, solid: Solid, pose: PackedPose): boolean {
    const { shown } = this.slice;
    if (look.ballRadius > 0) {
      const square = look.ballRadius ** 2 - squareDepth(pose.position, shown);
      if (square > 0) this.balls.add(pose, Math.sqrt(square), look.paint.rgb);
      return square > 0;
    }
    const { buffer } = this.batches.sections;
    const before = buffer.count;
    cutSolid(solid, pose, shown, look.paint, buffer);
    return buffer.count > before;
  }

  private addSoftBody(body: WorldSoftBody, { projection, ghosts }: Style): void {
    const { mesh, paint } = this.looks.ofSoft(body);
    const points = this.slice.pointsToView(body.positions);
    if (projection) {
      this.addSoftWireframe(body, points);
    } else if (mesh.faces.vertices.length === 0) {
      this.addLinks(body, points, ghosts);
    } else {
      const { buffer } = this.batches.sections;
      const before = buffer.count;
      this.cutSoftBody(body, points, paint.color, buffer);
      if (ghosts && this.slice.cuts) this.addSoftGhost(body, points, buffer.count > before);
    }
  }

  /** A rope or a cloth has no perspective, which would take it away from what holds it. */
  private addSoftWireframe(body: WorldSoftBody, points: Float64Array): void {
    const { dimension: n, shown } = this.slice;
    const { mesh, paint } = this.looks.ofSoft(body);
    const { wires, glass } = this.batches;
    if (mesh.outline) {
      const { centre, arms, radius } = centred(points, n);
      const wireframe = { vertices: arms, edges: mesh.outline() };
      const tint = (depth: number) => tinted(paint.rgb, 2 * depth, 1);
      project(wireframe, radius, makePose(n, centre, []), shown, tint, wires.buffer);
    } else {
      flatten({ vertices: points, edges: mesh.edges }, n, shown, paint.color, wires.buffer);
    }
    this.cutSoftBody(body, points, pack(paint.rgb, 0.35), glass.buffer);
  }

  private addSoftGhost(body: WorldSoftBody, points: Float64Array, isCut: boolean): void {
    const { dimension: n, shown } = this.slice;
    const { extent, centre, arms, radius } = centred(points, n);
    const fade = fadeOf(centre, radius, (axis) => extent[axis], shown, isCut);
    if (!fade) return;
    const moved = points.map((value, index) => (index % n < shown ? value : arms[index]));
    const cut: Ghost["cut"] = (color, out) => this.cutSoftBody(body, moved, color, out);
    this.ghosts.push({ id: body.id, paint: this.looks.ofSoft(body).paint, cut, ...fade });
  }

  private addLinks(body: WorldSoftBody, vertices: Float64Array, ghosts: boolean): void {
    const { dimension: n, shown } = this.slice;
    const { mesh, paint } = this.looks.ofSoft(body);
    const { buffer } = this.batches.wires;
    const reach = Math.max(LINK_REACH, body.definition.nodeRadius ?? 0);
    const isNear = (node: number) =>
      squareDepth(vertices.subarray(node * n, (node + 1) * n), shown) <= reach * reach;
    const edges = mesh.edges.filter((node, at) => isNear(node) && isNear(mesh.edges[at ^ 1]));
    const isWide = this.links.lines.count + edges.length <= 2 * MAX_WIDE_LINKS;
    flatten({ vertices, edges }, n, shown, paint.color, isWide ? this.links : buffer);
    if (ghosts && n > shown) {
      flatten({ vertices, edges: mesh.edges }, n, shown, pack(paint.rgb, 0.25), buffer);
    }
  }
}
