import { fromBinary } from "@bufbuild/protobuf";
import {
  type ClientMessage,
  type Event,
  type Record,
  RecordSchema,
  type Records,
} from "#proto/index.js";
import { areEqual, type Frame } from "../frame.ts";
import type { Replica } from "../local/replica.ts";
import { FiredEvents } from "./fired-events.ts";

/** Ticks by which an event may come later than it was predicted, and still be the same. */
const EVENT_SLACK = 10;

/** A command of the client's own that the server's records have not shown yet. */
interface Guess {
  tick: number;
  message: ClientMessage;
}

export interface RollbackHooks {
  /** After each tick, so that it can throw if that has taken too long. */
  stepped(): void;
  /** Those that have not happened before. */
  happened(tick: number, events: Event[]): void;
}

export class Diverged extends Error {}

/** The bodies that a command puts somewhere. */
function placedBy({ command }: ClientMessage): number[] {
  if (command.case === "batch") return command.value.commands.flatMap(placedBy);
  return command.case === "changeBody" && command.value.position.length > 0
    ? [command.value.id]
    : [];
}

/**
 * Runs a replica ahead of the last tick that the server has confirmed, and goes back to that tick
 * to take in what really happened.
 */
export class Rollback {
  confirmedTick: number;
  /** The poses at the replica's tick, and at the one before. */
  later: Frame;
  earlier: Frame;
  private guesses: Guess[] = [];
  /** How many of the guesses the replica has had since it was rewound. */
  private guessed = 0;
  private hasWrongGuess = false;
  private readonly fired = new FiredEvents();

  /** It takes the replica over. */
  constructor(
    private readonly replica: Replica,
    private readonly hooks: RollbackHooks,
  ) {
    this.confirmedTick = replica.tick;
    this.earlier = this.later = replica.frame();
  }

  get tick(): number {
    return this.replica.tick;
  }

  /** Whether the replica has not gone the way that this news tells of. */
  isContradictedBy(news: Records[], clientId: number): boolean {
    const isForeseen = (bytes: Uint8Array) => {
      const { sender, tick, entry } = fromBinary(RecordSchema, bytes);
      if (sender !== clientId || entry.case !== "command") return false;
      const { command, seq } = entry.value;
      const guess = this.guesses.find(({ message }) => message.seq === seq);
      if (command.case !== "input" || !guess) return false;
      return command.value.tick >= tick && command.value.tick >= guess.tick;
    };
    return this.hasWrongGuess || !news.every(({ records }) => records.every(isForeseen));
  }

  guess(message: ClientMessage): void {
    this.guesses.push({ tick: this.tick, message });
  }

  /** For a command that the server has refused. */
  withdraw(seq: number): void {
    const kept = this.guesses.filter(({ message }) => message.seq !== seq);
    this.hasWrongGuess ||= kept.length < this.guesses.length;
    this.guesses = kept;
  }

  /** Goes to the newest confirmed tick. Gives the bodies that were put somewhere on the way. */
  confirm(news: Records[], clientId: number): number[] {
    const placed: number[] = [];
    this.replica.rewind();
    this.fired.rewind(this.confirmedTick - EVENT_SLACK);
    for (const { records, tick } of news) {
      for (const bytes of records) {
        const record = fromBinary(RecordSchema, bytes);
        this.stepConfirmed(Number(record.tick));
        const fault = this.replica.replay(bytes);
        if (fault) throw new Diverged(`at tick ${record.tick}, ${fault}`);
        if (record.entry.case === "command") placed.push(...placedBy(record.entry.value));
        if (record.sender === clientId) this.dropGuessesUpTo(record);
      }
      this.stepConfirmed(Number(tick));
    }
    this.replica.confirm();
    this.confirmedTick = this.tick;
    this.guessed = 0;
    this.hasWrongGuess = false;
    this.earlier = this.later = this.readFrame();
    return placed;
  }

  /** Runs on to this tick with the client's own commands, if it is not there yet. */
  runTo(target: number, clientId: number, identity: string): void {
    const { replica, guesses } = this;
    while (replica.tick < target) {
      for (; guesses[this.guessed]?.tick <= replica.tick; this.guessed++) {
        replica.guess(guesses[this.guessed].message, clientId, identity);
      }
      this.afterStep(replica.stepAhead(), false);
      if (replica.tick >= target - 1) [this.earlier, this.later] = [this.later, this.readFrame()];
    }
  }

  private stepConfirmed(target: number): void {
    while (this.replica.tick < target) this.afterStep(this.replica.step(), true);
  }

  private afterStep(events: Event[], isConfirmed: boolean): void {
    const news = this.fired.sift(events, this.tick, isConfirmed);
    if (news.length > 0) this.hooks.happened(this.tick, news);
    this.hooks.stepped();
  }

  /** A client's commands apply in their order, so the earlier ones have been refused. */
  private dropGuessesUpTo({ entry }: Record): void {
    if (entry.case !== "command") return;
    this.guesses.splice(
      0,
      1 + this.guesses.findIndex(({ message }) => message.seq === entry.value.seq),
    );
  }

  /** Equal ids stay one array, by which the world finds their poses. */
  private readFrame(): Frame {
    const frame = this.replica.frame();
    return areEqual(frame.ids, this.later.ids) ? { ...frame, ids: this.later.ids } : frame;
  }
}
