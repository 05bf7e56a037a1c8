import { create, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  ClientMessageSchema,
  Error_Code,
  type Reply,
  type ServerMessage,
  ServerMessageSchema,
} from "#proto/protocol_pb.js";
import { World } from "./world.ts";

export type Command = NonNullable<MessageInitShape<typeof ClientMessageSchema>["command"]>;

export interface ConnectionListener {
  /** After each connection, and whenever the server replaces the world. */
  welcomed(world: World): void;
  /** Bodies, layers or the pause changed. */
  changed(world: World): void;
  /** The connection broke or could not be made, and will be tried again. `reason` may be "". */
  lost(reason: string): void;
}

/** The server refused a command, or the connection broke before its answer. */
export class CommandError extends Error {
  constructor(
    readonly code: Error_Code,
    message: string,
  ) {
    super(message);
  }
}

interface Waiting {
  resolve(reply: Reply): void;
  reject(error: CommandError): void;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

/** The socket that belongs to a viewer's address, also under a proxy's sub-path. */
export function socketUrl(pageUrl: string): URL {
  const page = new URL(pageUrl);
  const url = new URL("ws", page);
  url.protocol = page.protocol === "https:" ? "wss:" : "ws:";
  for (const name of ["world", "token"]) {
    const value = page.searchParams.get(name);
    if (value !== null) url.searchParams.set(name, value);
  }
  return url;
}

/** Keeps a socket to the daemon open and a World current. */
export class Connection {
  private socket: WebSocket;
  private world?: World;
  private readonly waiting = new Map<number, Waiting>();
  private lastSeq = 0;
  private retryMs = FIRST_RETRY_MS;

  constructor(
    private readonly url: URL,
    private readonly listener: ConnectionListener,
  ) {
    this.socket = this.open();
  }

  /** Never sends a command twice: one that was in flight when the connection broke is rejected. */
  send(command: Command): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.socket.readyState !== WebSocket.OPEN) {
        throw new CommandError(Error_Code.UNAVAILABLE, "there is no connection to the server");
      }
      const message = create(ClientMessageSchema, { seq: ++this.lastSeq, command });
      this.socket.send(toBinary(ClientMessageSchema, message));
      this.waiting.set(message.seq, { resolve, reject });
    });
  }

  private open(): WebSocket {
    const socket = new WebSocket(this.url);
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) =>
      this.receive(fromBinary(ServerMessageSchema, new Uint8Array(data)));
    socket.onclose = ({ reason }) => this.retry(reason);
    return socket;
  }

  private receive({ message }: ServerMessage): void {
    if (message.case === "welcome") {
      this.retryMs = FIRST_RETRY_MS;
      this.world = new World(message.value);
      this.listener.welcomed(this.world);
    } else if (message.case === "reply") {
      this.settle(message.value);
    } else if (message.case === "snapshot") {
      this.world?.applySnapshot(message.value);
    } else if (message.case === "changes" && this.world) {
      this.world.applyChanges(message.value);
      this.listener.changed(this.world);
    }
  }

  private settle(reply: Reply): void {
    const waiting = this.waiting.get(reply.seq);
    this.waiting.delete(reply.seq);
    const { result } = reply;
    if (result.case !== "error") waiting?.resolve(reply);
    else waiting?.reject(new CommandError(result.value.code, result.value.message));
  }

  private retry(reason: string): void {
    for (const { reject } of this.waiting.values()) {
      reject(new CommandError(Error_Code.UNAVAILABLE, "the connection broke before the answer"));
    }
    this.waiting.clear();
    // The jitter keeps a room full of viewers from coming back in the same instant.
    const delayMs = this.retryMs * (0.5 + Math.random() / 2);
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    setTimeout(() => {
      this.socket = this.open();
    }, delayMs);
    this.listener.lost(reason);
  }
}
