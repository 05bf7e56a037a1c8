// A host with one client, whose commands are answered at once.
import { toBinary } from "@bufbuild/protobuf";
import {
  ClientMessageSchema,
  type Reply,
  type ServerMessage,
  ServerMessageSchema,
  type Welcome,
} from "#proto/index.js";
import { decodeServerMessage } from "../decode.ts";
import { errorIn } from "../errors.ts";
import { fromPlain } from "../plain.ts";
import { Host } from "./host.ts";

export type Kind = NonNullable<ServerMessage["message"]["case"]>;

export const WORLD_NAME = "default";

/** By a message's first byte, which holds the number of its one field. */
const KINDS = new Map(
  ServerMessageSchema.fields.map(({ number, localName }) => [8 * number + 2, localName as Kind]),
);

export class Link {
  /** What has come unasked, and is wanted. */
  readonly unread: ServerMessage["message"][] = [];
  host!: Host;
  private client = 0;
  private seq = 0;
  private reply!: Reply;
  private lastWelcome!: Welcome;

  private constructor(
    private readonly wants: (kind: Kind) => boolean,
    private readonly dimension?: number,
  ) {}

  /** Its world is yet to be created. Flat lists of points are cut by the dimension. */
  static async open(url: URL, wants: (kind: Kind) => boolean, dimension?: number): Promise<Link> {
    const link = new Link(wants, dimension);
    link.host = await Host.open(url, (client, _isJson, bytes) => link.receive(client, bytes));
    link.client = link.host.connect(WORLD_NAME, false, true);
    return link;
  }

  /** Throws a refusal. */
  request(command: object): Reply {
    this.seq = (this.seq % 0xffffffff) + 1;
    const message = fromPlain(ClientMessageSchema, { ...command, seq: this.seq }, this.dimension);
    this.host.send(this.client, toBinary(ClientMessageSchema, message));
    const error = errorIn(this.reply);
    if (error) throw error;
    return this.reply;
  }

  /** Calls `local_NAME` with the host and the client. */
  call(name: string, ...numbers: number[]): number {
    return this.host.call(name, this.client, ...numbers);
  }

  callWithBytes(name: string, bytes: Uint8Array, ...numbers: number[]): string | undefined {
    return this.host.callWithBytes(name, bytes, this.client, ...numbers);
  }

  /** The world's tick and pace, as a newcomer would be told them. */
  welcome(): Welcome {
    this.host.call("disconnect", this.host.connect(WORLD_NAME, false, true));
    return this.lastWelcome;
  }

  private receive(client: number, bytes: Uint8Array): void {
    if (client !== this.client) {
      this.lastWelcome = decodeServerMessage(bytes.slice()).message.value as Welcome;
      return;
    }
    const kind = KINDS.get(bytes[0]);
    if (kind && kind !== "reply" && !this.wants(kind)) return;
    const { message } = decodeServerMessage(bytes.slice());
    if (message.case === "reply") this.reply = message.value;
    else this.unread.push(message);
  }
}
