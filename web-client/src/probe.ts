import type { proto, RotorwireError } from "rotorwire";
import { Emitter } from "./emitter.ts";
import type { Viewer } from "./viewer.ts";

export interface Reading {
  tick: number;
  inspection: proto.Inspection;
  roundTripMs: number;
}

const PAUSE_MS = 100;
const MAX_PAUSE_MS = 1000;

/** Asks the daemon for what snapshots do not hold, while anything on the screen shows it. */
export class Probe {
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
    let pauseMs = PAUSE_MS;
    if ((body || contacts || this.wantsTotals()) && !document.hidden) {
      const asked = performance.now();
      const reply = await session.client.request("inspect", { body, contacts }).catch(this.excuse);
      // Finding the contacts takes the world's own time, of which this leaves it nine tenths.
      if (contacts) pauseMs = Math.max(PAUSE_MS, 9 * (performance.now() - asked));
      if (reply?.result.case === "inspection") {
        const roundTripMs = performance.now() - asked;
        this.latest = { tick: Number(reply.tick), inspection: reply.result.value, roundTripMs };
        this.read.emit(this.latest);
      }
    }
    setTimeout(() => this.poll(), Math.min(pauseMs, MAX_PAUSE_MS));
  }

  /** The bar shows a broken connection, and the next round asks again. */
  private readonly excuse = ({ code, message }: RotorwireError): undefined => {
    if (code !== "LIMIT") return;
    const { session, settings } = this.viewer;
    session.failed.emit(`Could not show the contacts: ${message}`);
    this.viewer.set({ overlays: settings.overlays.filter((name) => name !== "contacts") });
  };
}
