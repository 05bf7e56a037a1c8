import type { Pose } from "rotorwire";
import { Color, type Vector3 } from "three";
import { turnAll } from "../geometry/linear.ts";
import type { MeshBuffer, PackedColor } from "../geometry/mesh-buffer.ts";
import { Polygon } from "../geometry/polygon.ts";
import { pack } from "./colors.ts";
import { groundUniforms } from "./materials.ts";

/** The part of the slice in which what has no end is drawn. */
export interface Surroundings {
  centre: Vector3;
  reach: number;
}

/** The points p, from the centre of the surroundings, with normal . p <= offset. */
interface HalfSpace {
  normal: [number, number, number];
  offset: number;
  color: PackedColor;
}

/** A half-space whose normal has less than this in the slice runs beside it, and is not drawn. */
const MIN_SLANT = 1e-6;
const GRID = pack(new Color("#6d7cab"), 0);

const polygon = new Polygon();

/** Collects a picture's half-spaces, which can only be drawn together. */
export class Ground {
  private readonly halfSpaces: HalfSpace[] = [];
  private readonly centre: number[];
  private readonly reach: number;

  constructor(
    { centre, reach }: Surroundings,
    private readonly shown: number,
  ) {
    this.centre = centre.toArray();
    this.reach = reach;
    groundUniforms.centre.value.copy(centre);
    groundUniforms.reach.value = reach;
    groundUniforms.spacing.value = 10 ** Math.round(Math.log10(reach / 30));
  }

  /** The pose is in view coordinates. */
  add(ownNormal: Float64Array, pose: Pose, color: PackedColor): void {
    const turned = new Float64Array(ownNormal.length);
    turnAll(ownNormal, pose, turned);
    const slant = Math.hypot(...turned.subarray(0, this.shown));
    if (slant < MIN_SLANT) return;
    const [x, y, z = 0] = turned.subarray(0, this.shown).map((part) => part / slant);
    const level = turned.reduce((sum, part, axis) => sum + part * pose.position[axis], 0) / slant;
    const offset = level - x * this.centre[0] - y * this.centre[1] - z * this.centre[2];
    this.halfSpaces.push({ normal: [x, y, z], offset, color });
  }

  /** In 3D, the faces of the room that the half-spaces leave. From outside they are not seen. */
  drawRoom(out: MeshBuffer): void {
    for (const face of this.halfSpaces) {
      polygon.begin(...face.normal);
      polygon.cover(face.offset, this.reach);
      for (const {
        normal: [x, y, z],
        offset,
      } of this.halfSpaces) {
        polygon.clip(-x, -y, -z, -offset, 1e-9 * this.reach);
      }
      out.face(polygon, this.centre, face.color, false);
    }
  }

  /** In 2D a half-space is seen from outside, and is filled like any other body. */
  drawFilled(out: MeshBuffer): void {
    for (const { normal, offset, color } of this.halfSpaces) {
      polygon.begin(0, 0, 1);
      polygon.cover(0, this.reach);
      polygon.clip(...normal, offset, 0);
      out.face(polygon, this.centre, color);
    }
  }

  /** Behind a 2D world, and at the height `floor` of a 3D one that has no ground of its own. */
  drawGrid(floor: number, out: MeshBuffer): void {
    const isFlat = this.shown === 2;
    if (!isFlat && this.halfSpaces.some(({ normal }) => normal[1] > 0.5)) return;
    polygon.begin(0, isFlat ? 0 : 1, isFlat ? 1 : 0);
    polygon.cover(isFlat ? 0 : floor - this.centre[1], this.reach);
    out.face(polygon, this.centre, GRID, false);
  }
}
