import { fromBinary } from "@bufbuild/protobuf";
import { type Event, type EventFilter, RecordSchema, type Records } from "#proto/index.js";
import type { Client, SentCommand } from "../client.ts";
import type { CommandName } from "../commands.ts";
import type { Span } from "../frame.ts";
import { callListener } from "../listener.ts";
import { Replica } from "../local/replica.ts";
import type { Plain } from "../plain.ts";
import type { Predictor, World } from "../world.ts";
import { Playhead, secondsNow } from "./playhead.ts";
import { Diverged, Rollback } from "./rollback.ts";

export interface PredictionOptions {
  /** The share of the time that it may compute for, before it gives up. Default 0.5. */
  budget?: number;
  /** What happens in the predicted world, as soon as it does, and once. */
  onEvents?(predicted: { tick: number; events: Event[] }): void;
  /** Narrows those, as in a subscription. */
  events?: Plain<EventFilter>;
  /** By how many metres each body, by its id, was not where it had been shown. */
  onCorrection?(distances: Map<number, number>): void;
  /** It has stopped, for this reason, and the client gets snapshots again. */
  onFallback?(reason: string): void;
  /** The address of a folder with the package's .wasm files, if they are not beside its code. */
  wasmFolder?: string | URL;
}

/** The client's own commands that show at once. The others show when the server has them. */
const GUESSED: readonly (CommandName | undefined)[] = [
  "input",
  "sit",
  "impulse",
  "changeBody",
  "addJoint",
  "changeJoint",
  "removeJoint",
];
/** Seconds of work beyond the budget that are put up with. */
const MAX_DEBT = 0.5;
/** Seconds of the world. With more to catch up on, a new checkpoint is the shorter way. */
const MAX_BACKLOG = 3;
/** It gives up at so many divergences within so many seconds. */
const MAX_DIVERGENCES = 3;
const DIVERGENCE_MEMORY = 10;

/** Keeps a client's world predicted, through resets, reconnections and divergences. */
export class Prediction {
  /** Why it has stopped, or undefined while it has not. */
  fallback?: string;
  /** How often a hash has differed from the server's. */
  divergences = 0;
  private divergedAt: number[] = [];
  private playhead?: Playhead;
  /** What has come since the checkpoint that is awaited or being loaded. */
  private backlog?: Records[];
  /** It has dropped records, and needs a checkpoint once it is shown again. */
  private isBehind = false;
  private attempts = 0;
  private debt = 0;
  private workedAt = 0;
  private readonly stopListening: (() => void)[];

  constructor(
    private readonly client: Client,
    private readonly options: PredictionOptions,
  ) {
    this.stopListening = [
      client.on("welcome", () => this.follow()),
      client.on("records", (records) => this.receive(records)),
      client.on("sent", (sent) => this.noteSent(sent)),
      client.on("disconnect", ({ willRetry }) => willRetry || this.stop()),
    ];
  }

  /** Whether the world's poses are predicted now. */
  get isActive(): boolean {
    return this.playhead !== undefined;
  }

  /** Goes back to snapshots. */
  stop(): void {
    if (this.fallback !== undefined) return;
    this.fallback = "it was stopped";
    this.attempts++;
    for (const stop of this.stopListening) stop();
    this.drop();
    this.client.world.predictor = undefined;
    this.client.follow({ stop: true }).catch(() => {});
  }

  /** Starts from a new checkpoint. Until that has come, the poses stay as they are. */
  async follow(): Promise<void> {
    const attempt = ++this.attempts;
    const { client } = this;
    const { world } = client;
    this.drop();
    try {
      const replica = await Replica.open(world.dimension, this.options.wasmFolder);
      if (attempt !== this.attempts) return;
      this.backlog = [];
      const clientId = await client.follow({ simulation: replica.simulation });
      if (attempt === this.attempts) this.start(world, replica, clientId);
    } catch (error) {
      // The next connection's Welcome starts it again.
      if (attempt === this.attempts && client.isConnected) this.giveUp((error as Error).message);
    }
  }

  private start(world: World, replica: Replica, clientId: number): void {
    const { client, options } = this;
    const { checkpoint, after } = fromLastCheckpoint(this.backlog ?? []);
    this.backlog = undefined;
    replica.load(checkpoint, options.onEvents && (options.events ?? {}));
    const rollback = new Rollback(replica, {
      stepped: () => this.chargeWork(),
      happened: (tick, events) => callListener(() => options.onEvents?.({ tick, events })),
    });
    const playhead = new Playhead(world, rollback, clientId, {
      ping: () => client.isConnected && client.ping().catch(() => {}),
      corrected: (distances) => callListener(() => options.onCorrection?.(distances)),
    });
    playhead.news.push(...after);
    this.playhead = playhead;
    world.predictor = this.predictorFor(playhead);
  }

  private predictorFor(playhead: Playhead): Predictor {
    const ifCurrent = <Value>(read: () => Value) =>
      playhead === this.playhead ? read() : undefined;
    return {
      shownTick: () => playhead.tick,
      inputTick: () => ifCurrent(() => playhead.inputTick()),
      motionOf: (id) => playhead.motionOf(id),
      advance: (seconds) => {
        if (this.isBehind) this.follow();
        return ifCurrent(() => this.advance(playhead, seconds));
      },
    };
  }

  private advance(playhead: Playhead, seconds: number): Span | undefined {
    const { budget = 0.5 } = this.options;
    const now = secondsNow();
    this.debt = Math.max(0, this.debt - budget * (now - this.workedAt));
    this.workedAt = now;
    try {
      return playhead.advance(seconds);
    } catch (error) {
      if (error instanceof Diverged) this.heal(error.message);
      else this.giveUp((error as Error).message);
      return undefined;
    }
  }

  private chargeWork(): void {
    const { budget = 0.5 } = this.options;
    const now = secondsNow();
    this.debt += Math.max(0, 1 - budget) * (now - this.workedAt);
    this.workedAt = now;
    if (this.debt > MAX_DEBT) throw new Error("this machine cannot keep up with the world");
  }

  private heal(cause: string): void {
    const now = secondsNow();
    this.divergences++;
    this.divergedAt = [...this.divergedAt.filter((time) => time > now - DIVERGENCE_MEMORY), now];
    if (this.divergedAt.length < MAX_DIVERGENCES) this.follow();
    else this.giveUp(`it keeps diverging from the server: ${cause}`);
  }

  private giveUp(reason: string): void {
    this.stop();
    this.fallback = reason;
    callListener(() => this.options.onFallback?.(reason));
  }

  private drop(): void {
    this.playhead = this.backlog = undefined;
    this.isBehind = false;
  }

  private receive(records: Records): void {
    const { playhead } = this;
    (playhead?.news ?? this.backlog)?.push(records);
    if (!playhead) return;
    const backlog = Number(records.tick) - playhead.rollback.confirmedTick;
    if (backlog <= MAX_BACKLOG * this.client.world.tickRate) return;
    // Nobody is looking, as in a hidden tab.
    this.drop();
    this.isBehind = true;
  }

  private noteSent({ message, reply }: SentCommand): void {
    const { playhead } = this;
    const name = message.command.case as CommandName | undefined;
    if (!playhead || !this.client.isConnected) return;
    const [lead, sentAt] = [playhead.currentLead, secondsNow()];
    if (GUESSED.includes(name)) playhead.rollback.guess(message);
    reply.then(
      // Other commands may have waited for their turn.
      ({ tick }) => (name === "ping" || name === "input") && lead.noteArrival(sentAt, Number(tick)),
      () => playhead.rollback.withdraw(message.seq),
    );
  }
}

/** An earlier checkpoint, and all before it, may be of a world that has since been replaced. */
function fromLastCheckpoint(backlog: Records[]): { checkpoint: Uint8Array; after: Records[] } {
  for (let at = backlog.length - 1; at >= 0; at--) {
    const { records } = backlog[at];
    const entry = records.length === 1 ? fromBinary(RecordSchema, records[0]).entry : undefined;
    if (entry?.case === "checkpoint")
      return { checkpoint: entry.value, after: backlog.slice(at + 1) };
  }
  throw new Error("the server sent no checkpoint");
}

/**
 * Has `client.world.advance` show the world as it will be when the client's next command arrives,
 * with that client's own commands applied at once. It never rejects: if it cannot predict, its
 * `fallback` says why, and the client gets snapshots as before.
 */
export async function predict(
  client: Client,
  options: PredictionOptions = {},
): Promise<Prediction> {
  const prediction = new Prediction(client, options);
  if (client.isConnected) await prediction.follow();
  return prediction;
}
