import type { Client } from "rotorwire";
import type { Gesture, Grip } from "./gesture.ts";
import { Pacer } from "./pacer.ts";

const PIXELS_FOR_A_RADIAN_A_SECOND = 40;

/** Keeps the body still while a sideways drag sets its spin in one plane. */
export class Spin implements Gesture {
  private readonly pacer: Pacer;
  /** What it had in the other planes stays, so that two drags make a double rotation. */
  private before?: number[];

  constructor(
    private readonly grip: Grip,
    private readonly plane: number,
  ) {
    this.pacer = new Pacer(grip, "spin the body", (client) => this.turn(client));
  }

  release(): void {
    this.pacer.finish((client) => this.turn(client));
  }

  cancel(): void {
    this.pacer.finish((client) => client.changeBody({ id: this.grip.id, spin: this.before }));
  }

  private async turn(client: Client): Promise<void> {
    const { id } = this.grip;
    this.before ??= (await client.inspect({ body: id })).body?.spin;
    const rate = this.grip.pixelsRight() / PIXELS_FOR_A_RADIAN_A_SECOND;
    const spin = this.before?.map((old, plane) => (plane === this.plane ? rate : old));
    await client.changeBody({ id, spin, velocity: [0] });
  }
}
