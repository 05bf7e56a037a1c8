import type { Client, World } from "rotorwire";
import { predict } from "rotorwire/local";
import type { Session } from "../session.ts";
import { isLarge } from "../stream/subscription.ts";

/** Milliseconds of round trip, from which a grab is felt to lag. */
const FELT_LAG = 40;

/** By the page's own downloads, which a busy page does not delay as it would a ping. */
function isFarAway(): boolean {
  const downloads = ["navigation", "resource"]
    .flatMap((type) => performance.getEntriesByType(type) as PerformanceResourceTiming[])
    .filter(({ transferSize }) => transferSize > 0);
  const lags = ({ requestStart, responseStart }: PerformanceResourceTiming) =>
    responseStart - requestStart >= FELT_LAG;
  return downloads.length > 0 && downloads.every(lags);
}

/** Predicts for a tab that has a seat, and for one that can grab from far away. */
export class Predicting {
  private client?: Client;

  constructor(private readonly session: Session) {
    session.welcomed.listen((world) => this.considerGrabs(world));
  }

  /** It lasts as long as the session's client. */
  start(): void {
    const { session } = this;
    const { client } = session;
    if (client === this.client || !client.world.may("follow")) return;
    this.client = client;
    client.on("records", () => session.snapshotReceived.emit());
    predict(client);
  }

  private considerGrabs(world: World): void {
    if (world.may("addJoint") && !isLarge(world) && isFarAway()) this.start();
  }
}
