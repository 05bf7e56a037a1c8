import { Color, type Group, Vector3 } from "three";
import type { PackedColor } from "../geometry/mesh-buffer.ts";
import { Batch } from "./batch.ts";
import { pack } from "./colors.ts";
import { materialsFor } from "./materials.ts";
import type { Stage } from "./stage.ts";

const RING_STEPS = 48;
const DOT_STEPS = 8;

export function ink(css: string, alpha = 1): PackedColor {
  return pack(new Color(css), alpha);
}

/** Arrows, rings and dots in the picture, in one draw call. Widths are in CSS pixels. */
export class Marks {
  readonly object: Group;
  private readonly batch: Batch;
  private readonly right = new Vector3();
  private readonly up = new Vector3();
  private readonly back = new Vector3();
  /** Metres. */
  private pixel = 1;

  /** Bodies hide the cords that are behind them, and no other marks. */
  constructor(kind: "cords" | "marks") {
    this.batch = new Batch({ faces: materialsFor(3)[kind], order: kind === "cords" ? 9 : 10 });
    this.object = this.batch.object;
  }

  begin(stage: Stage): void {
    this.batch.buffer.clear();
    stage.camera.updateMatrixWorld();
    stage.camera.matrixWorld.extractBasis(this.right, this.up, this.back);
    this.pixel = (2 * stage.halfHeight()) / stage.canvas.clientHeight;
  }

  finish(): void {
    this.batch.finish();
  }

  /** A step of so many pixels at right angles to a line, as it is seen. */
  across(from: Vector3, to: Vector3, pixels: number): Vector3 {
    return to
      .clone()
      .sub(from)
      .cross(this.back)
      .setLength(pixels * this.pixel);
  }

  line(from: Vector3, to: Vector3, width: number, color: PackedColor, endWidth = width): void {
    const side = this.across(from, to, 0.5);
    const corner = (end: Vector3, across: number) => end.clone().addScaledVector(side, across);
    this.fan(
      [corner(from, -width), corner(from, width), corner(to, endWidth), corner(to, -endWidth)],
      color,
    );
  }

  arrow(from: Vector3, along: Vector3, width: number, color: PackedColor): void {
    const head = Math.min(1, (5 * width * this.pixel) / along.length());
    const neck = from.clone().addScaledVector(along, 1 - head);
    this.line(from, neck, width, color);
    this.line(neck, from.clone().add(along), 4 * width, color, 0);
  }

  /** `radius` is in metres. */
  ring(centre: Vector3, radius: number, width: number, color: PackedColor): void {
    const points = this.circle(centre, radius + 3 * this.pixel, RING_STEPS);
    points.forEach((point, step) => {
      this.line(point, points[(step + 1) % RING_STEPS], width, color);
    });
  }

  dot(centre: Vector3, width: number, color: PackedColor): void {
    this.fan(this.circle(centre, (width * this.pixel) / 2, DOT_STEPS), color);
  }

  private circle(centre: Vector3, radius: number, steps: number): Vector3[] {
    return Array.from({ length: steps }, (_, step) =>
      centre
        .clone()
        .addScaledVector(this.right, radius * Math.cos((2 * Math.PI * step) / steps))
        .addScaledVector(this.up, radius * Math.sin((2 * Math.PI * step) / steps)),
    );
  }

  private fan(corners: Vector3[], color: PackedColor): void {
    const { buffer } = this.batch;
    const first = buffer.count;
    for (const { x, y, z } of corners) buffer.vertex(x, y, z, 0, color);
    buffer.triangles.fan(first, corners.length);
  }
}
