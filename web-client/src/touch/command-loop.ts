import type { Client } from "rotorwire";
import type { Drag } from "./gesture.ts";

type Act = (client: Client) => Promise<unknown>;

const PERIOD_MS = 1000 / 60;
/** A predicted world shows commands at once, so after the first they need not wait for answers. */
const MAX_PREDICTED_AHEAD = 30;

/** Sends a gesture's commands over and over, each once the last is answered, so that none queue up. */
export class CommandLoop {
  private readonly timer = setInterval(() => this.tick(), PERIOD_MS);
  private pending?: Promise<unknown>;
  private unanswered = 0;
  private isAnswered = false;
  private hasFailed = false;

  constructor(
    private readonly drag: Drag,
    private readonly purpose: string,
    private readonly step: Act,
  ) {
    this.tick();
  }

  /** Ends with these commands, after those that are under way. */
  async finish(last: Act): Promise<void> {
    clearInterval(this.timer);
    await this.pending;
    await this.send(last);
  }

  private tick(): void {
    const runsAhead = this.isAnswered && this.drag.view.world.predictor;
    if (this.hasFailed || this.unanswered >= (runsAhead ? MAX_PREDICTED_AHEAD : 1)) return;
    this.unanswered++;
    const answered = this.send(this.step).then(() => {
      this.unanswered--;
      this.isAnswered = true;
    });
    if (!runsAhead) this.pending = answered;
  }

  /** After a reset the same ids mean other things, and a body that is gone needs nothing more. */
  private async send(act: Act): Promise<void> {
    const { session, view, id } = this.drag;
    const { client } = session;
    const isGone = !view.world.bodies.has(id) && !view.world.softBodies.has(id);
    if (!client.isConnected || client.world !== view.world || isGone) return;
    // What was under way at a reset or a failover may find its joint gone, which is no fault.
    const leniently = () =>
      act(client).catch((error) => {
        if (client.world === view.world) throw error;
      });
    if (!(await session.attempt(this.purpose, leniently))) this.hasFailed = true;
  }
}
