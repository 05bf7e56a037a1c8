import { create, toBinary } from "@bufbuild/protobuf";
import { type ClientMessage, type Event, type EventFilter, RecordSchema } from "#proto/index.js";
import type { Frame } from "../frame.ts";
import type { Plain } from "../plain.ts";
import { Link } from "./link.ts";
import { hasModule, moduleUrl } from "./modules.ts";
import { readPoses } from "./poses.ts";

/** A copy of a daemon's world, with a mark at the last tick that the daemon has confirmed. */
export class Replica {
  tick = 0;
  private confirmed = { mark: 0, tick: 0 };

  private constructor(private readonly link: Link) {}

  /** It has no world until `load`. */
  static async open(dimension: number, wasmFolder?: string | URL): Promise<Replica> {
    if (!hasModule(dimension)) throw new Error(`there is no engine for ${dimension}D`);
    const url = moduleUrl(dimension, wasmFolder);
    return new Replica(await Link.open(url, (kind) => kind === "events"));
  }

  get simulation(): number {
    return this.link.host.call("simulation_version");
  }

  /** Without a filter, it has no events. */
  load(checkpoint: Uint8Array, events?: Plain<EventFilter>): void {
    const fault = this.link.callWithBytes("follow", checkpoint);
    if (fault) throw new Error(fault);
    this.link.request({ subscribe: { rate: 0, events } });
    this.tick = this.frame().tick;
    this.confirm();
  }

  /** Runs a tick as the daemon did, and gives its events. Records say what became of schedules. */
  step(): Event[] {
    this.link.call("step");
    return this.endTick();
  }

  /** Runs a tick as the daemon is likely to, with the schedules that fall due. */
  stepAhead(): Event[] {
    this.link.call("run", 1);
    return this.endTick();
  }

  /** Applies an encoded Record. Gives the reason if that does not go as it did in the daemon. */
  replay(record: Uint8Array): string | undefined {
    return this.link.callWithBytes("replay", record, 0);
  }

  /** Applies a command of this sender's, unless the world refuses it. */
  guess(command: ClientMessage, sender: number, player: string): void {
    const entry = { case: "command", value: command } as const;
    const record = toBinary(RecordSchema, create(RecordSchema, { sender, player, entry }));
    this.link.callWithBytes("replay", record, 1);
  }

  /** Makes the present the tick that `rewind` goes back to. */
  confirm(): void {
    this.link.call("free_mark", this.confirmed.mark);
    this.confirmed = { mark: this.link.call("mark"), tick: this.tick };
  }

  rewind(): void {
    this.link.call("rewind", this.confirmed.mark);
    this.tick = this.confirmed.tick;
  }

  frame(): Frame {
    const address = this.link.call("read_poses");
    const { softBodies, ...columns } = readPoses(this.link.host.memory, address);
    return { ...columns, revision: 0, nodes: softBodies };
  }

  private endTick(): Event[] {
    this.tick++;
    return this.link.unread
      .splice(0)
      .flatMap((message) => (message.case === "events" ? message.value.events : []));
  }
}
