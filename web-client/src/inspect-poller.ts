import type { proto } from "rotorwire";
import { Emitter } from "./emitter.ts";
import type { Viewer } from "./viewer.ts";

export interface Reading {
  tick: number;
  inspection: proto.Inspection;
  roundTripMs: number;
}

const PAUSE_MS = 100;

/** Asks the daemon for what snapshots do not hold, while anything on the screen shows it. */
export class InspectPoller {
  readonly read = new Emitter<Reading>();
  latest?: Reading;
  /** Whether the totals are shown. */
  wantsTotals = () => false;

  constructor(private readonly viewer: Viewer) {
    viewer.session.welcomed.listen(() => {
      this.latest = undefined;
    });
    this.poll();
  }

  private async poll(): Promise<void> {
    const { selectedId: body, settings, session } = this.viewer;
    const contacts = settings.overlays.includes("contacts");
    if ((body || contacts || this.wantsTotals()) && !document.hidden) {
      const asked = performance.now();
      // The bar shows a broken connection, and the next round asks again.
      const reply = await session.client.request("inspect", { body, contacts }).catch(() => {});
      if (reply?.result.case === "inspection") {
        const roundTripMs = performance.now() - asked;
        this.latest = { tick: Number(reply.tick), inspection: reply.result.value, roundTripMs };
        this.read.emit(this.latest);
      }
    }
    setTimeout(() => this.poll(), PAUSE_MS);
  }
}
