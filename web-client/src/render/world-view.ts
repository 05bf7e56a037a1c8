import { Group, type Raycaster, Vector3 } from "three";
import type { Pose } from "../client/pose.ts";
import type { World, WorldBody } from "../client/world.ts";
import { type Extent, extentOf, type Placed } from "../geometry/extent.ts";
import { Polyhedron } from "../geometry/polyhedron.ts";
import { Slice } from "../geometry/slice.ts";
import type { Ball, HalfSpace, Polytope } from "../geometry/solid.ts";
import { BallBatch } from "./balls.ts";
import { EdgeBatch, FaceBatch } from "./faces.ts";
import { lookOf, shadeOf } from "./looks.ts";
import { faceMaterial, groundMaterial, groundUniforms } from "./materials.ts";

export interface Hit {
  body: WorldBody;
  point: Vector3;
}

/** The part of the slice in which half-spaces are drawn. */
export interface Surroundings {
  centre: Vector3;
  reach: number;
}

/** A half-space whose normal has less than this in the slice runs beside it, and is not drawn. */
const MIN_SLANT = 1e-6;

const place = new Vector3();
const plane = new Float64Array(4);

export function placeOf({ position }: Pose, out: Vector3): Vector3 {
  return out.set(position[0], position[1], position.length > 2 ? position[2] : 0);
}

/** Turns a world's cross-section into triangles: four draw calls, whatever the body count. */
export class WorldView {
  readonly object = new Group();
  readonly slice: Slice;
  readonly extent: Extent;
  private readonly balls: BallBatch;
  private readonly faces = new FaceBatch(faceMaterial);
  private readonly edges = new EdgeBatch();
  private readonly ground = new FaceBatch(groundMaterial);
  private readonly section = new Polyhedron();
  /** What the half-spaces leave free. Its faces are tagged with their ids. */
  private readonly room = new Polyhedron();

  constructor(readonly world: World) {
    const bounded: Placed[] = [];
    for (const body of world.bodies.values()) {
      const { solid } = lookOf(body);
      if (solid && solid.kind !== "halfSpace") bounded.push({ solid, pose: body.pose });
    }
    this.extent = extentOf(bounded, world.dimension);
    this.slice = new Slice(world.dimension);
    const { min, max } = this.extent;
    this.slice.halfThickness = Math.hypot(max[0] - min[0], max[1] - min[1]) / 80;
    this.balls = new BallBatch(this.slice);
    this.faces.object.castShadow = true;
    this.object.add(this.balls.object, this.faces.object, this.edges.object, this.ground.object);
  }

  update(surroundings: Surroundings): void {
    const batches = [this.balls, this.faces, this.edges, this.ground];
    for (const batch of batches) batch.clear(this.world.bodies.size);
    this.room.reset(surroundings.reach);
    for (const body of this.world.bodies.values()) {
      const { solid } = lookOf(body);
      if (solid?.kind === "ball") this.addBall(body, solid);
      else if (solid?.kind === "polytope") this.addPolytope(body, solid);
      else if (solid?.kind === "halfSpace") this.addHalfSpace(body, solid, surroundings);
    }
    this.addRoom(surroundings);
    for (const batch of batches) batch.finish();
  }

  /** The nearest body on a ray, half-spaces aside. */
  pick(ray: Raycaster): Hit | undefined {
    const [hit] = ray.intersectObjects([this.balls.object, this.faces.object]);
    if (!hit) return undefined;
    const batch = hit.object === this.faces.object ? this.faces : this.balls;
    const body = this.world.bodies.get(batch.ownerOf(hit));
    return body && { body, point: hit.point };
  }

  dispose(): void {
    this.object.removeFromParent();
    this.balls.dispose();
    for (const batch of [this.faces, this.edges, this.ground]) batch.object.geometry.dispose();
  }

  private addBall(body: WorldBody, ball: Ball): void {
    const { pose, definition } = body;
    const radius = this.slice.ballRadius(ball.radius, pose);
    if (radius === 0) return;
    this.balls.add(pose, placeOf(pose, place), radius, lookOf(body).color, definition.id);
  }

  private addPolytope(body: WorldBody, polytope: Polytope): void {
    if (!this.slice.cutPolytope(polytope, body.pose, this.section)) return;
    this.addSection(body, placeOf(body.pose, place), body.definition.id);
  }

  private addSection(body: WorldBody, shift: Vector3, owner: number): void {
    const look = lookOf(body);
    this.section.eachFace((face) => {
      this.faces.add(face, shift, shadeOf(look, face.tag), owner);
      this.edges.add(face, shift, look.edgeColor);
    });
  }

  private addHalfSpace(body: WorldBody, { normal }: HalfSpace, { centre, reach }: Surroundings) {
    this.slice.restrict(normal, 0, body.pose, plane);
    const [x, y, z, constant] = plane;
    if (Math.hypot(x, y, z) < MIN_SLANT * Math.hypot(...normal)) return;
    placeOf(body.pose, place).sub(centre);
    const offset = x * place.x + y * place.y + z * place.z - constant;
    if (this.slice.dimension > 2) {
      this.room.add(-x, -y, -z, -offset, body.definition.id);
      return;
    }
    // A 2D world is seen from outside, so its half-spaces are solid like any other body.
    this.slice.begin(reach, this.section);
    this.section.add(x, y, z, offset, 0);
    this.addSection(body, place.copy(centre).setZ(0), 0);
  }

  private addRoom({ centre, reach }: Surroundings): void {
    groundUniforms.centre.value.copy(centre);
    groundUniforms.reach.value = reach;
    groundUniforms.spacing.value = 10 ** Math.round(Math.log10(reach / 30));
    this.room.eachFace((face) => {
      const body = this.world.bodies.get(face.tag);
      if (body) this.ground.add(face, centre, lookOf(body).color, face.tag);
    });
  }
}
