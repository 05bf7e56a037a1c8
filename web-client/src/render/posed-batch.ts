import { makePose, type Pose } from "rotorwire";
import { BufferAttribute, DataTexture, FloatType, RGBAFormat } from "three";
import { grown } from "../geometry/mesh-buffer.ts";
import { cutSolid, type Solid } from "../geometry/solid.ts";
import { Batch, type Finish } from "./batch.ts";
import type { Look } from "./looks.ts";
import { posedDepthMaterial, poseUniforms, SLOTS_A_ROW } from "./materials.ts";

/** Three rows of a matrix with a translation. */
const FLOATS_A_SLOT = 12;
let generations = 0;

/**
 * Bodies that are seen whole, and so never change their form. Their triangles go to the GPU once,
 * and each picture sends only a texture of poses.
 */
export class PosedBatch extends Batch {
  private generation = ++generations;
  private slots = new Float32Array(0);
  private slotCount = 0;
  private usedCount = 0;
  private hasGrown = false;
  private poses = new Float32Array(FLOATS_A_SLOT * SLOTS_A_ROW);
  private texture?: DataTexture;
  private readonly ownFrame: Pose;

  constructor(
    finish: Finish,
    private readonly dimension: number,
  ) {
    super(finish);
    this.ownFrame = makePose(dimension, [], []);
    this.faces.customDepthMaterial = posedDepthMaterial;
  }

  /** A body that is not added again shrinks to nothing. Once most have, their room is taken back. */
  begin(): void {
    if (this.slotCount > 2 * this.usedCount + 32) {
      this.buffer.clear();
      this.slotCount = 0;
      this.generation = ++generations;
      this.hasGrown = true;
    }
    this.poses.fill(0, 0, FLOATS_A_SLOT * this.slotCount);
    this.usedCount = 0;
  }

  add(look: Look, solid: Solid): void {
    if (look.generation !== this.generation) this.admit(look, solid);
    const { poses, dimension: n } = this;
    const { numbers, at } = look.pose;
    for (let row = 0, to = FLOATS_A_SLOT * look.slot; row < n; row++, to += 4) {
      poses[to] = numbers[at + n + row];
      poses[to + 1] = numbers[at + 2 * n + row];
      poses[to + 2] = n > 2 ? numbers[at + 3 * n + row] : 0;
      poses[to + 3] = numbers[at + row];
    }
    this.usedCount++;
  }

  override finish(): void {
    if (this.hasGrown) super.finish();
    this.hasGrown = false;
    if (this.texture?.image.data !== this.poses) {
      this.texture?.dispose();
      const rows = this.poses.length / (FLOATS_A_SLOT * SLOTS_A_ROW);
      this.texture = new DataTexture(this.poses, 3 * SLOTS_A_ROW, rows, RGBAFormat, FloatType);
    }
    this.texture.needsUpdate = true;
    poseUniforms.poses.value = this.texture;
  }

  override dispose(): void {
    super.dispose();
    this.texture?.dispose();
  }

  protected override makeAttributes(): Record<string, BufferAttribute> {
    return { ...super.makeAttributes(), slot: new BufferAttribute(this.slots, 1) };
  }

  private admit(look: Look, solid: Solid): void {
    const { buffer } = this;
    const first = buffer.count;
    cutSolid(solid, this.ownFrame, this.dimension, look.paint, buffer);
    look.slot = this.slotCount++;
    look.generation = this.generation;
    if (this.slots.length < buffer.colors.length)
      this.slots = grown(this.slots, buffer.colors.length);
    this.slots.fill(look.slot, first, buffer.count);
    if (this.poses.length < FLOATS_A_SLOT * this.slotCount) {
      this.poses = grown(this.poses, 2 * this.poses.length);
    }
    this.hasGrown = true;
  }
}
