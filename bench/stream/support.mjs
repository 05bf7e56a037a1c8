// What the streaming benchmarks share: their programs, and cheap clients.
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";
import { connect, wantsAck } from "rotorwire";
import WebSocket from "ws";
import { ClientMessageSchema, ServerMessageSchema, SnapshotSchema } from "#proto/protocol_pb.js";
import { PLAYER, steer } from "./scenes.mjs";

export function program(name) {
  return fileURLToPath(new URL(`../../build/bench/stream/${name}`, import.meta.url));
}

/** Subscribes to the compact stream, and acknowledges and counts its frames without decoding. */
export class Spectator {
  frames = 0;
  keyFrames = 0;
  bytes = 0;
  tick = 0n;

  constructor(url, rate) {
    this.socket = new WebSocket(url, { perMessageDeflate: false });
    this.socket.on("open", () => this.send({ case: "subscribe", value: { rate, compact: true } }));
    this.socket.on("message", (data) => this.#receive(data));
    this.watching = once(this.socket, "frame");
  }

  #receive(data) {
    const reader = new BinaryReader(data);
    const [kind] = reader.tag();
    if (kind === ServerMessageSchema.field.reply.number) {
      this.socket.emit("reply", fromBinary(ServerMessageSchema, data).message.value);
    }
    if (kind !== ServerMessageSchema.field.snapshot.number) return;
    reader.uint32();
    let [number] = reader.tag();
    if (number === SnapshotSchema.field.tick.number) {
      this.tick = reader.uint64();
      [number] = reader.tag();
    }
    if (number !== SnapshotSchema.field.compact.number) return;
    const compact = reader.bytes();
    this.frames++;
    this.keyFrames += compact[0] & 1;
    this.bytes += data.length + (data.length < 126 ? 2 : 4);
    if (wantsAck(compact)) this.send({ case: "ack", value: this.tick });
    this.socket.emit("frame");
  }

  send(command, seq = 0) {
    this.socket.send(toBinary(ClientMessageSchema, create(ClientMessageSchema, { seq, command })));
  }
}

export async function spectators(daemon, count, rate) {
  const all = Array.from({ length: count }, () => new Spectator(daemon.socketUrl, rate));
  await Promise.all(all.map(({ watching }) => watching));
  return all;
}

/** Drives the player of the cubes scene around its circle, until the client is closed. */
export async function drive(daemon) {
  const client = await connect(daemon.url, { quiet: true });
  const mass = 1.5 ** 3;
  await client.subscribe({ rate: 30, interest: { bodies: [PLAYER] } });
  let start;
  let pushedAt = -1;
  client.on("snapshot", ({ tick }) => {
    start ??= tick;
    // Until a snapshot shows the last push, another would correct the same error twice.
    if (Number(tick) < pushedAt + 2) return;
    pushedAt = Infinity;
    const { position, velocity } = client.world.motionOf(PLAYER);
    const linear = steer(Number(tick - start) / 60, mass, position, velocity);
    const note = (reply) => {
      pushedAt = Number(reply.tick);
    };
    client.request("impulse", { body: PLAYER, linear }).then(note, () => {});
  });
  return client;
}
