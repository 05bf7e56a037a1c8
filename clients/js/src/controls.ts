import type { Seat } from "#proto/index.js";
import type { Client, SentCommand } from "./client.ts";
import { RotorwireError } from "./errors.ts";
import { areEqual } from "./frame.ts";

/** In the order of the seat's inputs, or by their names. Those that are left out are 0. */
export type InputValues = ArrayLike<number> | Readonly<Record<string, number>>;

/** The least time between two inputs: for a key, and for a stick that drifts. */
const URGENT_MS = 8;
const GRADUAL_MS = 100;
/** The share of an input's range from which a change is urgent. */
const URGENT_CHANGE = 0.25;
const DEFAULT_TIMEOUT_SECONDS = 2;

function inOrder({ name, inputs }: Seat, values: InputValues): number[] {
  const names = inputs.map((input) => input.name);
  const isList = Array.isArray(values) || ArrayBuffer.isView(values);
  const ordered = inputs.map(() => 0);
  for (const [key, value] of Object.entries(values)) {
    const index = isList ? Number(key) : names.indexOf(key);
    if (!inputs[index]) {
      const known = `its inputs are ${names.map((each, at) => each || at).join(", ") || "none"}`;
      throw new RotorwireError("INVALID", `the seat "${name}" has no input ${key} (${known})`);
    }
    if (!Number.isFinite(value)) {
      throw new RotorwireError("INVALID", `the input ${key} must be finite, but is ${value}`);
    }
    const { min = -1, max = 1 } = inputs[index];
    ordered[index] = Math.fround(Math.min(Math.max(value, min), max));
  }
  while (ordered.at(-1) === 0) ordered.pop();
  return ordered;
}

/** Keeps a client in its seat, and the seat at the values that it wants, with few messages. */
export class Controls {
  /** The name of the seat that the client has, or is about to get back, or "". */
  seat = "";
  private clientId = 0;
  private sitsUnderWay = 0;
  private wanted: number[] = [];
  private sent: number[] = [];
  private sentAt = -Infinity;
  private timer?: ReturnType<typeof setTimeout>;

  /** `send` does not repeat an input on a later connection, where it would be stale. */
  constructor(
    private readonly client: Client,
    private readonly send: (values: number[]) => Promise<unknown>,
  ) {
    client.on("sent", (sent) => this.noteSit(sent));
    client.on("welcome", () => this.seat && client.sit(this.seat).catch(() => {}));
    client.on("changes", () => this.checkSeat());
  }

  set(values: InputValues): void {
    if (!this.seat)
      throw new RotorwireError("FORBIDDEN", "this client has no seat; call sit first");
    const seat = this.client.world.seats.get(this.seat);
    if (seat) this.wanted = inOrder(seat, values);
    this.update();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private async noteSit({ message: { command }, reply }: SentCommand): Promise<void> {
    if (command.case !== "sit") return;
    this.sitsUnderWay++;
    try {
      this.clientId = (await reply).result.value as number;
      if (command.value !== this.seat) this.wanted = [];
      this.seat = command.value;
      this.sent = [];
    } catch {
      // Whoever sent it is told.
    }
    this.sitsUnderWay--;
    this.checkSeat();
    this.update();
  }

  private checkSeat(): void {
    if (this.sitsUnderWay > 0 || !this.client.isConnected) return;
    if (this.client.world.seats.get(this.seat)?.driver !== this.clientId) this.seat = "";
  }

  /** How long after the last input the next is due. */
  private interval({ inputs, timeout = DEFAULT_TIMEOUT_SECONDS }: Seat): number {
    const { wanted, sent } = this;
    if (areEqual(wanted, sent)) return wanted.length > 0 && timeout > 0 ? timeout * 250 : Infinity;
    const isUrgent = inputs.some(({ min = -1, max = 1 }, at) => {
      const [before = 0, after = 0] = [sent[at], wanted[at]];
      return !before !== !after || Math.abs(after - before) >= URGENT_CHANGE * (max - min);
    });
    return isUrgent ? URGENT_MS : GRADUAL_MS;
  }

  private update(): void {
    this.stop();
    const seat = this.client.isConnected && this.client.world.seats.get(this.seat);
    if (!seat || this.sitsUnderWay > 0) return;
    const now = performance.now();
    if (now >= this.sentAt + Math.max(URGENT_MS, this.interval(seat))) {
      [this.sent, this.sentAt] = [this.wanted, now];
      // A lost input is soon repeated, or else the seat's timeout ends the one before it.
      this.send(this.sent).catch(() => {});
    }
    const wait = this.sentAt + this.interval(seat) - now;
    if (wait < Infinity) this.timer = setTimeout(() => this.update(), wait);
  }
}
