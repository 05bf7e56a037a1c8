import { create, fromJsonString, toBinary } from "@bufbuild/protobuf";
import {
  type ClientMessage,
  ClientMessageSchema,
  type Reply,
  type ServerMessage,
  ServerMessageSchema,
  type Snapshot,
  SoftBodyStateSchema,
  type Ticket,
} from "#proto/index.js";
import {
  type Addresses,
  type AddressOptions,
  locate,
  newOwnerSecret,
  socketUrl,
} from "./address.ts";
import { CloseCode, isRefusal } from "./close-codes.ts";
import type { Argument, CommandName } from "./commands.ts";
import { type Columns, CompactDecoder, isKeyFrame, wantsAck } from "./compact/decoder.ts";
import { CompactError } from "./compact/reader.ts";
import { Controls, type InputValues } from "./controls.ts";
import { decodeServerMessage } from "./decode.ts";
import { RotorwireError } from "./errors.ts";
import { WithEvents } from "./events.ts";
import { PendingRequests, type Sequence } from "./pending-requests.ts";
import { fromPlain } from "./plain.ts";
import { ReconnectingSocket } from "./reconnecting-socket.ts";
import { World } from "./world.ts";

export interface ClientOptions extends AddressOptions {
  /** Whether a broken connection is made again. Default true. */
  reconnect?: boolean;
  /** After about this long without a word from the server, the connection counts as broken. */
  timeoutMs?: number;
  /** How long commands wait for a new connection to a stored world. Default 30,000; 0 for not at all. */
  resumeMs?: number;
  /**
   * Players who share an invitation, or have none, are the same owner if this is the same. It is 32
   * hexadecimal digits, by default new ones for each client.
   */
  ownerSecret?: string;
  /** In Node: the certificates to trust in place of the usual ones, as the text of a PEM file. */
  ca?: string | Uint8Array;
  /**
   * What reads a world's compact frames, if not a `CompactDecoder` on this thread. Until it gives
   * one, it is asked again at each key frame.
   */
  decoderFor?(world: World): FrameDecoder | undefined;
}

/** Like `CompactDecoder`, but it may answer later, in the order of the frames. */
export interface FrameDecoder {
  read(tick: bigint, frame: Uint8Array): Columns | Promise<Columns>;
}

type Pushed = Exclude<ServerMessage["message"], { case: undefined | "reply" | "ticket" }>;

export interface Disconnection {
  /** May be "". */
  reason: string;
  /** The WebSocket's close code, if there was one. */
  code?: number;
  /** False if the client has given up: it was told to, it is refused, or its world is deleted. */
  willRetry: boolean;
}

export interface SentCommand {
  message: ClientMessage;
  reply: Promise<Reply>;
}

/** Each message that the server sends unasked, "disconnect", and each command as it is "sent". */
export type ClientEvents = { [M in Pushed as M["case"]]: M["value"] } & {
  disconnect: Disconnection;
  sent: SentCommand;
};

const DEFAULT_TIMEOUT_MS = 15_000;
/** Where there is another address to turn to. */
const FAILOVER_TIMEOUT_MS = 2_400;
const DEFAULT_RESUME_MS = 30_000;
const LONGEST_TIMER_MS = 2 ** 31;
/** What a new connection has forgotten, and is told again. */
const SETTING_COMMANDS: readonly CommandName[] = ["setName", "subscribe"];

function withCause(fault: string, cause: string): string {
  return cause ? `${fault}: ${cause}` : fault;
}

/** A connection to one world. It starts to connect at once, and tries until it is closed. */
export class Client extends WithEvents<ClientEvents> {
  /** Of all messages so far. */
  bytesReceived = 0;
  private readonly socket: ReconnectingSocket;
  private readonly pending = new PendingRequests((frame) => this.socket.send(frame));
  private readonly settings = new Map<CommandName, unknown>();
  private readonly controls = new Controls(this, (values) =>
    this.send({ input: { values, tick: this.world.predictor?.inputTick() } }, false),
  );
  private decoder: FrameDecoder = new CompactDecoder();
  private subscriptionsUnderWay = 0;
  private current?: World;
  private state: "connecting" | "open" | "closed" = "connecting";
  /** What has come on this connection before its Welcome. */
  private ticket?: Ticket;
  private resumeTimer?: ReturnType<typeof setTimeout>;
  private readonly resumeMs: number;
  /** Why the last connection ended. */
  private closeReason = "";

  constructor(
    addresses: Addresses,
    private readonly options: ClientOptions = {},
  ) {
    super();
    const { urls, token } = locate(addresses, options);
    if (!options.quiet) this.settings.set("subscribe", {});
    const { ca, ownerSecret = newOwnerSecret(), timeoutMs } = options;
    this.resumeMs = options.reconnect === false ? 0 : (options.resumeMs ?? DEFAULT_RESUME_MS);
    const session = this.resumeMs > 0 ? newOwnerSecret() : "";
    const timeouts = {
      welcome: timeoutMs ?? DEFAULT_TIMEOUT_MS,
      other: timeoutMs ?? (urls.length > 1 ? FAILOVER_TIMEOUT_MS : DEFAULT_TIMEOUT_MS),
    };
    const destinations = urls.map((url) => ({ url, token, ownerSecret, session, ca }));
    this.socket = new ReconnectingSocket(destinations, timeouts, {
      received: (frame) => this.receive(frame),
      probe: () => this.probe(),
      lost: (reason, code) => this.handleClose(reason, code),
    });
  }

  /** Of the socket in use, or of the next to be tried. */
  get url(): URL {
    return this.socket.destination.url;
  }

  get isConnected(): boolean {
    return this.state === "open";
  }

  /** The client's copy of the world. Each "welcome" replaces it. It is up to date when a listener runs. */
  get world(): World {
    if (!this.current) throw new RotorwireError("UNAVAILABLE", "no world has come yet");
    return this.current;
  }

  /** The name of the seat that `sit` has taken, or "". It is taken again after a reconnection. */
  get seat(): string {
    return this.controls.seat;
  }

  /** Holds the seat's inputs at these values until the next call. It may be called every frame. */
  drive(values: InputValues): void {
    this.controls.set(values);
  }

  /**
   * A command applies at most once. If the connection breaks, it is sent again where the world is
   * stored, and is otherwise rejected.
   */
  override request<Name extends CommandName>(
    name: Name,
    argument?: Argument<Name>,
  ): Promise<Reply> {
    return this.perform(name, argument, true);
  }

  /** Commands that are still unanswered are rejected, though the server may apply them. */
  close(): void {
    this.state = "closed";
    this.socket.close();
    this.controls.stop();
    this.rejectAll("the client was closed before the answer");
  }

  private async perform(name: CommandName, argument: unknown, resendable: boolean): Promise<Reply> {
    const subscriptions = name === "subscribe" ? 1 : 0;
    const { quiet } = this.options;
    // A quiet client was never sent the shapes that it would have to keep.
    const defaults = { compact: true, keepsShapes: !quiet, teleports: !quiet };
    const fields = subscriptions ? { ...defaults, ...(argument as object) } : (argument ?? {});
    this.subscriptionsUnderWay += subscriptions;
    let reply: Reply;
    try {
      reply = await this.send({ [name]: fields }, resendable);
    } finally {
      this.subscriptionsUnderWay -= subscriptions;
    }
    if (SETTING_COMMANDS.includes(name)) this.settings.set(name, argument);
    return reply;
  }

  private async send(command: object, resendable: boolean): Promise<Reply> {
    if (!this.isConnected && !this.pending.canResume) {
      throw new RotorwireError(
        "UNAVAILABLE",
        withCause("there is no connection to the server", this.closeReason),
      );
    }
    const message = fromPlain(ClientMessageSchema, command, this.current?.dimension);
    const encode = (sequence: Sequence) =>
      toBinary(ClientMessageSchema, Object.assign(message, sequence));
    const reply = this.pending.add(encode, resendable);
    this.emit("sent", { message, reply });
    return reply;
  }

  private handleClose(reason: string, code?: number): void {
    // A world that is not there yet may come, as when a script makes it again after a restart.
    const isDeleted = code === CloseCode.NOT_FOUND && this.isConnected;
    const mayRetry = this.options.reconnect !== false || (!this.current && this.socket.hasUntried);
    const willRetry = mayRetry && !isDeleted && !isRefusal(code) && code !== CloseCode.BAD_REQUEST;
    const fault = withCause("the connection broke before the answer", reason);
    this.state = "connecting";
    this.closeReason = reason;
    this.ticket = undefined;
    this.pending.interrupt(fault);
    // The replies that were too much for one connection would be so for the next.
    if (!willRetry || code === CloseCode.NOT_FOUND || code === CloseCode.TOO_SLOW) {
      this.rejectAll(fault);
    } else if (this.pending.canResume && this.resumeMs < LONGEST_TIMER_MS) {
      this.resumeTimer ??= setTimeout(() => this.rejectAll(fault), this.resumeMs);
    }
    if (!willRetry) this.close();
    this.emit("disconnect", { reason, code, willRetry });
  }

  private receive(frame: Uint8Array | string): void {
    this.bytesReceived += frame.length;
    const { message } =
      typeof frame === "string"
        ? fromJsonString(ServerMessageSchema, frame, { ignoreUnknownFields: true })
        : decodeServerMessage(frame);
    if (message.case === undefined) return;
    if (message.case === "reply") {
      if (this.pending.settle(message.value)) this.socket.noteProgress();
      return;
    }
    if (message.case === "ticket") {
      this.ticket = message.value;
      return;
    }
    if (message.case === "welcome") {
      this.current = new World(message.value);
      this.decoder = this.options.decoderFor?.(this.current) ?? new CompactDecoder();
      if (!this.isConnected) this.resume();
    } else if (message.case === "snapshot") {
      if (message.value.compact.length > 0) {
        this.decode(message.value);
        return;
      }
      this.world.applySnapshot(message.value);
    } else if (message.case === "changes") {
      this.world.applyChanges(message.value);
    } else if (message.case === "records") {
      this.world.applyProgress(Number(message.value.tick));
    }
    this.emit(message.case, message.value);
  }

  private decode(snapshot: Snapshot): void {
    const { world } = this;
    const { revision } = world;
    if (this.decoder instanceof CompactDecoder && isKeyFrame(snapshot.compact)) {
      this.decoder = this.options.decoderFor?.(world) ?? this.decoder;
    }
    let columns: Columns | Promise<Columns>;
    try {
      columns = this.decoder.read(snapshot.tick, snapshot.compact);
    } catch (error) {
      if (!(error instanceof CompactError)) throw error;
      this.askForKeyFrame(error);
      return;
    }
    if (!(columns instanceof Promise)) {
      this.expand(snapshot, columns, revision);
      return;
    }
    const isCurrent = () => this.isConnected && this.world === world;
    columns.then(
      (late) => isCurrent() && this.expand(snapshot, late, revision),
      (error) => isCurrent() && this.askForKeyFrame(error),
    );
  }

  /** Goes on with a compact snapshot as if it had come with these columns. */
  private expand(snapshot: Snapshot, { softBodies, ...columns }: Columns, revision: number): void {
    Object.assign(snapshot, columns);
    snapshot.softBodies = softBodies.map((body) =>
      Object.assign(create(SoftBodyStateSchema), body),
    );
    if (wantsAck(snapshot.compact)) {
      const command = { case: "ack", value: snapshot.tick } as const;
      this.socket.send(toBinary(ClientMessageSchema, create(ClientMessageSchema, { command })));
    }
    this.world.applySnapshot(snapshot, revision);
    this.emit("snapshot", snapshot);
  }

  private askForKeyFrame(refusal: Error): void {
    if (this.subscriptionsUnderWay > 0) return;
    // If the world has changed so that the subscription no longer holds, it is time to start over.
    this.request("subscribe", this.settings.get("subscribe") as Argument<"subscribe">).catch(
      () => this.isConnected && this.socket.drop(refusal.message),
    );
  }

  private resume(): void {
    this.state = "open";
    this.closeReason = "";
    this.stopWaiting();
    this.socket.expectReplies();
    this.pending.reopen(this.ticket, (resend) => {
      if (resend) this.send({ resend }, false).catch(() => {});
      for (const name of SETTING_COMMANDS.filter((each) => this.settings.has(each))) {
        this.perform(name, this.settings.get(name), false).catch(() => {});
      }
    });
  }

  /**
   * A long step may hold up every answer, so silence proves nothing to a client of no snapshots. One
   * that can resume loses little by a false alarm, and asks by a ping, which no step holds up.
   */
  private probe(): boolean {
    if (!this.isConnected || (this.pending.canResume && this.socket.ping())) return true;
    const subscription = this.settings.get("subscribe") as Argument<"subscribe"> | undefined;
    const isQuiet = subscription ? subscription.rate === 0 : this.options.quiet;
    if (isQuiet && this.pending.size > 0) return false;
    // Any answer will do, a refusal too.
    this.send({ listWorlds: {} }, false).catch(() => {});
    return true;
  }

  private stopWaiting(): void {
    clearTimeout(this.resumeTimer);
    this.resumeTimer = undefined;
  }

  private rejectAll(reason: string): void {
    this.stopWaiting();
    this.pending.rejectAll(reason);
  }
}

/** Gives a client that has its world, or rejects if the first attempt fails at every address. */
export async function connect(
  addresses: Addresses = "127.0.0.1:8080",
  options: ClientOptions = {},
): Promise<Client> {
  const client = new Client(addresses, options);
  const all = [addresses].flat();
  let failures = 0;
  const failed = client.next("disconnect", (end) => !end.willRetry || ++failures >= all.length);
  const outcome = await Promise.race([client.next("welcome"), failed]);
  if (!("reason" in outcome)) return client;
  client.close();
  const world = client.url.searchParams.get("world");
  const hosts = all.map((each) => socketUrl(each).host);
  const target = `${world ? `the world "${world}" at ` : ""}${hosts.join(" or ")}`;
  const unlessInvalid = isRefusal(outcome.code) ? "FORBIDDEN" : "UNAVAILABLE";
  const code = outcome.code === CloseCode.BAD_REQUEST ? "INVALID" : unlessInvalid;
  const cause = `${outcome.reason}${outcome.code ? ` (close code ${outcome.code})` : ""}`;
  throw new RotorwireError(code, withCause(`cannot connect to ${target}`, cause.trim()));
}
