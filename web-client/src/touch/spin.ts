import type { Client, proto } from "rotorwire";
import { CommandLoop } from "./command-loop.ts";
import type { Drag, Gesture } from "./gesture.ts";

const PIXELS_FOR_A_RADIAN_A_SECOND = 40;

/** Keeps the body still while a sideways drag sets its spin in one plane. */
export class Spin implements Gesture {
  private readonly loop: CommandLoop;
  /** What it had in the other planes stays, so that two drags make a double rotation. */
  private before?: proto.BodyState;

  constructor(
    private readonly drag: Drag,
    private readonly plane: number,
  ) {
    this.loop = new CommandLoop(drag, "spin the body", (client) => this.turn(client));
  }

  release(): void {
    this.loop.finish((client) => this.turn(client));
  }

  cancel(): void {
    this.loop.finish((client) => {
      const { spin, velocity } = this.before ?? {};
      return client.changeBody({ id: this.drag.id, spin, velocity });
    });
  }

  private async turn(client: Client): Promise<void> {
    const { id } = this.drag;
    this.before ??= (await client.inspect({ body: id })).body;
    const rate = this.drag.pixelsRight() / PIXELS_FOR_A_RADIAN_A_SECOND;
    const spin = this.before?.spin.map((old, plane) => (plane === this.plane ? rate : old));
    await client.changeBody({ id, spin, velocity: [0] });
  }
}
