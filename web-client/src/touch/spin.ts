import type { Gesture, Grip } from "./gesture.ts";
import { Servo } from "./servo.ts";

const PIXELS_FOR_A_RADIAN_A_SECOND = 40;

/** Holds the body in its place while a sideways drag sets its spin in one plane. */
export class Spin implements Gesture {
  private readonly servo: Servo;
  /** What it had in the other planes stays, so that two drags make a double rotation. */
  private readonly before: Promise<unknown>;
  private spin?: number[];

  constructor(
    private readonly grip: Grip,
    private readonly plane: number,
  ) {
    this.before = grip.session.attempt("spin the body", async (client) => {
      this.spin = (await client.inspect({ body: grip.id })).body?.spin;
    });
    this.servo = new Servo(grip, () => ({ position: grip.origin, spin: this.wanted() }));
  }

  async release(): Promise<void> {
    await this.before;
    this.servo.stop({ spin: this.wanted() });
  }

  cancel(): void {
    this.servo.stop(this.spin && { spin: this.spin });
  }

  private wanted(): number[] | undefined {
    const rate = this.grip.pixelsRight() / PIXELS_FOR_A_RADIAN_A_SECOND;
    return this.spin?.map((old, plane) => (plane === this.plane ? rate : old));
  }
}
