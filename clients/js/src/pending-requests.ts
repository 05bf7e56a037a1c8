import type { Reply, Ticket } from "#proto/index.js";
import { errorIn, RotorwireError } from "./errors.ts";

export type Frame = Uint8Array<ArrayBuffer>;

/** The fields of a ClientMessage that are not its command. */
export interface Sequence {
  seq: number;
  answered?: number;
}

interface PendingRequest {
  resolve(reply: Reply): void;
  reject(error: RotorwireError): void;
  /** Kept if it is for the next connection too. */
  frame?: Frame;
  /** Of the connection on which it was first sent, if it has been. */
  sentUnder?: Ticket;
}

const LAST_SEQ = 0xffffffff;

/** The commands that have no reply yet. With a ticket from the world, they outlast a connection. */
export class PendingRequests {
  private readonly waiting = new Map<number, PendingRequest>();
  private lastSeq = 0;
  private ticket?: Ticket;
  private isOpen = false;

  constructor(private readonly send: (frame: Frame) => void) {}

  get size(): number {
    return this.waiting.size;
  }

  get canResume(): boolean {
    return this.ticket !== undefined;
  }

  /** One that is not `resendable` ends with its connection. */
  add(encode: (sequence: Sequence) => Frame, resendable: boolean): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const seq = (this.lastSeq % LAST_SEQ) + 1;
      const frame = encode(this.ticket ? { seq, answered: this.oldest(seq) - 1 } : { seq });
      this.lastSeq = seq;
      this.waiting.set(seq, {
        resolve,
        reject,
        frame: resendable && this.ticket ? frame : undefined,
        sentUnder: this.isOpen ? this.ticket : undefined,
      });
      if (this.isOpen) this.send(frame);
    });
  }

  /** Whether it was for a command that would have been sent again. */
  settle(reply: Reply): boolean {
    const waiting = this.waiting.get(reply.seq);
    this.waiting.delete(reply.seq);
    const error = errorIn(reply);
    if (error) waiting?.reject(error);
    else waiting?.resolve(reply);
    return waiting?.frame !== undefined;
  }

  /** The connection has broken. What cannot be sent again is rejected. */
  interrupt(reason: string): void {
    this.isOpen = false;
    for (const [seq, { frame, reject }] of this.waiting) {
      if (frame) continue;
      this.waiting.delete(seq);
      reject(new RotorwireError("UNAVAILABLE", reason));
    }
  }

  /** Rejects all, and keeps no more until the next ticket. */
  rejectAll(reason: string): void {
    this.ticket = undefined;
    for (const { reject } of this.waiting.values()) {
      reject(new RotorwireError("UNAVAILABLE", reason));
    }
    this.waiting.clear();
  }

  /**
   * Goes on with a new connection, and its ticket if it has one. `prepare` is to add what must come
   * before the commands that have waited, and is told which of those have been sent before.
   */
  reopen(
    ticket: Ticket | undefined,
    prepare: (resend?: { ticket: Ticket; lastSeq: number }) => void,
  ): void {
    if (ticket?.history !== this.ticket?.history) {
      this.rejectAll("the connection broke before the answer, and the world is another since");
    }
    this.ticket = ticket;
    this.isOpen = true;
    const backlog = [...this.waiting];
    const sent = backlog.filter(([, { sentUnder }]) => sentUnder);
    const oldest = sent[0]?.[1].sentUnder;
    prepare(oldest && { ticket: oldest, lastSeq: sent[sent.length - 1][0] });
    for (const [, each] of backlog) {
      each.sentUnder ??= ticket;
      if (each.frame) this.send(each.frame);
    }
  }

  private oldest(otherwise: number): number {
    return this.waiting.keys().next().value ?? otherwise;
  }
}
