import { create, fromJsonString, toBinary } from "@bufbuild/protobuf";
import {
  ClientMessageSchema,
  Error_Code,
  type Reply,
  type ServerMessage,
  ServerMessageSchema,
  type Snapshot,
  SoftBodyStateSchema,
} from "#proto/index.js";
import { type AddressOptions, newOwnerSecret, socketUrl, tokenOf } from "./address.ts";
import { CloseCode, isRefusal } from "./close-codes.ts";
import { type Argument, type CommandName, WithCommands } from "./commands.ts";
import { type Columns, CompactDecoder, wantsAck } from "./compact/decoder.ts";
import { CompactError } from "./compact/reader.ts";
import { decodeServerMessage } from "./decode.ts";
import { type ErrorCode, RotorwireError } from "./errors.ts";
import { Link } from "./link.ts";
import { fromPlain } from "./plain.ts";
import { World } from "./world.ts";

export interface ClientOptions extends AddressOptions {
  /** Whether a broken connection is made again. Default true. */
  reconnect?: boolean;
  /** After about this long without a word from the server, the connection counts as broken. */
  timeoutMs?: number;
  /**
   * Players who share an invitation, or have none, are the same owner if this is the same. It is 32
   * hexadecimal digits, by default new ones for each client.
   */
  ownerSecret?: string;
  /** In Node: the certificates to trust in place of the usual ones, as the text of a PEM file. */
  ca?: string | Uint8Array;
  /** What reads a world's compact frames, if not a `CompactDecoder` on this thread. */
  decoderFor?(world: World): FrameDecoder | undefined;
}

/** Like `CompactDecoder`, but it may answer later, in the order of the frames. */
export interface FrameDecoder {
  read(tick: bigint, frame: Uint8Array): Columns | Promise<Columns>;
}

type Pushed = Exclude<ServerMessage["message"], { case: undefined | "reply" }>;

export interface Disconnection {
  /** May be "". */
  reason: string;
  /** The WebSocket's close code, if there was one. */
  code?: number;
  /** False if the client has given up: it was told to, its token is refused, or its world deleted. */
  willRetry: boolean;
}

/** Each message that the server sends unasked, and "disconnect". */
export type ClientEvents = { [M in Pushed as M["case"]]: M["value"] } & {
  disconnect: Disconnection;
};

interface Waiting {
  resolve(reply: Reply): void;
  reject(error: RotorwireError): void;
}

const DEFAULT_TIMEOUT_MS = 15_000;
/** What a new connection has forgotten, and is told again. */
const STANDING_COMMANDS: readonly CommandName[] = ["setName", "subscribe"];

function withCause(fault: string, cause: string): string {
  return cause ? `${fault}: ${cause}` : fault;
}

/** A connection to one world. It starts to connect at once, and tries until it is closed. */
export class Client extends WithCommands {
  readonly url: URL;
  /** Of all messages so far. */
  bytesReceived = 0;
  private readonly link: Link;
  private readonly listeners = new Map<string, Set<(value: never) => void>>();
  private readonly waiting = new Map<number, Waiting>();
  private readonly standing = new Map<CommandName, Argument<CommandName> | undefined>();
  private decoder: FrameDecoder = new CompactDecoder();
  private subscriptionsUnderWay = 0;
  private current?: World;
  private state: "connecting" | "open" | "closed" = "connecting";
  private lastSeq = 0;
  /** Why the last connection ended. */
  private farewell = "";

  constructor(
    address: string | URL,
    private readonly options: ClientOptions = {},
  ) {
    super();
    this.url = socketUrl(address, options);
    if (!this.url.searchParams.has("quiet")) this.standing.set("subscribe", {});
    const { ca, ownerSecret = newOwnerSecret() } = options;
    const destination = { url: this.url, token: tokenOf(address, options), ownerSecret, ca };
    this.link = new Link(destination, options.timeoutMs ?? DEFAULT_TIMEOUT_MS, {
      received: (frame) => this.receive(frame),
      probe: () => this.probe(),
      lost: (reason, code) => this.lose(reason, code),
    });
  }

  get isConnected(): boolean {
    return this.state === "open";
  }

  /** The client's copy of the world. Each "welcome" replaces it. */
  get world(): World {
    if (!this.current) throw new RotorwireError("UNAVAILABLE", "no world has come yet");
    return this.current;
  }

  /** Gives the function that ends the listening. `world` is up to date when a listener runs. */
  on<Name extends keyof ClientEvents>(
    name: Name,
    listener: (value: ClientEvents[Name]) => void,
  ): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** The next event of this name that passes the test. */
  next<Name extends keyof ClientEvents>(
    name: Name,
    test: (value: ClientEvents[Name]) => unknown = () => true,
  ): Promise<ClientEvents[Name]> {
    return new Promise((resolve) => {
      const stop = this.on(name, (value) => {
        if (!test(value)) return;
        stop();
        resolve(value);
      });
    });
  }

  /** Never sends a command twice: one that was in flight when the connection broke is rejected. */
  override async request<Name extends CommandName>(
    name: Name,
    argument?: Argument<Name>,
  ): Promise<Reply> {
    const subscriptions = name === "subscribe" ? 1 : 0;
    const fields = subscriptions ? { compact: true, ...(argument as object) } : (argument ?? {});
    this.subscriptionsUnderWay += subscriptions;
    let reply: Reply;
    try {
      reply = await this.exchange((seq) =>
        toBinary(ClientMessageSchema, fromPlain(ClientMessageSchema, { seq, [name]: fields })),
      );
    } finally {
      this.subscriptionsUnderWay -= subscriptions;
    }
    if (STANDING_COMMANDS.includes(name)) this.standing.set(name, argument);
    return reply;
  }

  /** Commands that are still unanswered are rejected, though the server may apply them. */
  close(): void {
    this.state = "closed";
    this.link.close();
    this.abandon("the client was closed before the answer");
  }

  private lose(reason: string, code?: number): void {
    // A world that is not there yet may come, as when a script makes it again after a restart.
    const isDeleted = code === CloseCode.NOT_FOUND && this.isConnected;
    const willRetry = this.options.reconnect !== false && !isDeleted && !isRefusal(code);
    this.state = "connecting";
    this.farewell = reason;
    this.abandon(withCause("the connection broke before the answer", reason));
    if (!willRetry) this.close();
    this.emit("disconnect", { reason, code, willRetry });
  }

  private exchange(encode: (seq: number) => Uint8Array<ArrayBuffer>): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (!this.isConnected) {
        throw new RotorwireError(
          "UNAVAILABLE",
          withCause("there is no connection to the server", this.farewell),
        );
      }
      this.lastSeq = (this.lastSeq % 0xffffffff) + 1;
      this.link.send(encode(this.lastSeq));
      this.waiting.set(this.lastSeq, { resolve, reject });
    });
  }

  private receive(frame: Uint8Array | string): void {
    this.bytesReceived += frame.length;
    const { message } =
      typeof frame === "string"
        ? fromJsonString(ServerMessageSchema, frame, { ignoreUnknownFields: true })
        : decodeServerMessage(frame);
    if (message.case === undefined) return;
    if (message.case === "reply") {
      this.settle(message.value);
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
    }
    this.emit(message.case, message.value);
  }

  private decode(snapshot: Snapshot): void {
    const { world } = this;
    let columns: Columns | Promise<Columns>;
    try {
      columns = this.decoder.read(snapshot.tick, snapshot.compact);
    } catch (error) {
      if (!(error instanceof CompactError)) throw error;
      this.askForKeyFrame(error);
      return;
    }
    if (!(columns instanceof Promise)) {
      this.expand(snapshot, columns);
      return;
    }
    const isCurrent = () => this.isConnected && this.world === world;
    columns.then(
      (late) => isCurrent() && this.expand(snapshot, late),
      (error) => isCurrent() && this.askForKeyFrame(error),
    );
  }

  /** Goes on with a compact snapshot as if it had come with these columns. */
  private expand(snapshot: Snapshot, { softBodies, ...columns }: Columns): void {
    Object.assign(snapshot, columns);
    snapshot.softBodies = softBodies.map((body) =>
      Object.assign(create(SoftBodyStateSchema), body),
    );
    if (wantsAck(snapshot.compact)) {
      const command = { case: "ack", value: snapshot.tick } as const;
      this.link.send(toBinary(ClientMessageSchema, create(ClientMessageSchema, { command })));
    }
    this.world.applySnapshot(snapshot);
    this.emit("snapshot", snapshot);
  }

  private askForKeyFrame(refusal: Error): void {
    if (this.subscriptionsUnderWay > 0) return;
    // If the world has changed so that the subscription no longer holds, it is time to start over.
    this.request("subscribe", this.standing.get("subscribe") as Argument<"subscribe">).catch(
      () => this.isConnected && this.link.drop(refusal.message),
    );
  }

  private resume(): void {
    this.state = "open";
    this.farewell = "";
    for (const name of STANDING_COMMANDS.filter((each) => this.standing.has(each))) {
      this.request(name, this.standing.get(name)).catch(() => {});
    }
  }

  /** A long step may hold up every answer, so silence proves nothing to a client of no snapshots. */
  private probe(): boolean {
    if (!this.isConnected) return true;
    const subscription = this.standing.get("subscribe") as Argument<"subscribe"> | undefined;
    const isQuiet = subscription ? subscription.rate === 0 : this.url.searchParams.has("quiet");
    if (isQuiet && this.waiting.size > 0) return false;
    // Any answer will do, a refusal too.
    this.listWorlds().catch(() => {});
    return true;
  }

  private settle(reply: Reply): void {
    const waiting = this.waiting.get(reply.seq);
    this.waiting.delete(reply.seq);
    if (reply.result.case !== "error") {
      waiting?.resolve(reply);
      return;
    }
    const { code, message } = reply.result.value;
    waiting?.reject(new RotorwireError((Error_Code[code] ?? "UNKNOWN") as ErrorCode, message));
  }

  private abandon(reason: string): void {
    for (const { reject } of this.waiting.values()) {
      reject(new RotorwireError("UNAVAILABLE", reason));
    }
    this.waiting.clear();
  }

  private emit(name: keyof ClientEvents, value: unknown): void {
    for (const listener of [...(this.listeners.get(name) ?? [])]) {
      try {
        listener(value as never);
      } catch (error) {
        // The listener's own fault: reported as uncaught, while the connection carries on.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

/** Gives a client that has its world, or rejects if the first attempt to connect fails. */
export async function connect(
  address: string | URL = "127.0.0.1:8080",
  options: ClientOptions = {},
): Promise<Client> {
  const client = new Client(address, options);
  const outcome = await Promise.race([client.next("welcome"), client.next("disconnect")]);
  if (!("reason" in outcome)) return client;
  client.close();
  const world = client.url.searchParams.get("world");
  const target = `${world ? `the world "${world}" at ` : ""}${client.url.host}`;
  const code = isRefusal(outcome.code) ? "FORBIDDEN" : "UNAVAILABLE";
  const cause = `${outcome.reason}${outcome.code ? ` (close code ${outcome.code})` : ""}`;
  throw new RotorwireError(code, withCause(`cannot connect to ${target}`, cause.trim()));
}
