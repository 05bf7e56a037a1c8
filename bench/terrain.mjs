// Measures what commands cost with ten times the triangles under the same bodies.
// Usage: node bench/terrain.mjs [--cells 80] [--rounds 200]
import { once } from "node:events";
import { fromBinary, fromJson, toBinary } from "@bufbuild/protobuf";
import WebSocket from "ws";
import { ClientMessageSchema, ServerMessageSchema } from "#proto/protocol_pb.js";
import { startDaemon } from "../tests/support/daemon.mjs";
import { terrain } from "../tests/support/terrain.mjs";
import { medianOf, processorSeconds, readOptions, verdict } from "./support.mjs";

const MOST = 1.5;
const TURNS = 5;

const { cells, rounds } = readOptions({ cells: 80, rounds: 200 });

const color = (/** @type {number} */ i) => ({
  changeBody: { id: 1, color: i % 2 ? "#008000" : "#804000" },
});
const push = { impulse: { body: 2, linear: [0] } };

/** @type {Record<string, {command: (i: number) => object, most?: number, share?: number}>} */
const actions = {
  step: { command: () => ({ step: { ticks: 1 } }), most: MOST },
  "change of colour": { command: color, most: MOST },
  batch: { command: () => ({ batch: { commands: [push, push] } }) },
  save: { command: () => ({ save: {} }), share: 0.05 },
};

/** A paused daemon with one ball on a terrain, and a client that counts the bytes that it gets. */
async function start(/** @type {number} */ side) {
  const ball = { position: [0, 1], ball: { radius: 0.5 } };
  const daemon = await startDaemon(
    { allowSleep: false, bodies: [terrain(side), ball] },
    "--paused",
  );
  const socket = new WebSocket(`${daemon.socketUrl}?quiet=true`, { maxPayload: 0 });
  await once(socket, "message");
  let bytes = 0;
  const ask = (/** @type {any} */ command) =>
    new Promise((resolve, reject) => {
      socket.removeAllListeners("message").on("message", (data) => {
        bytes += data.length;
        const { message } = fromBinary(ServerMessageSchema, data);
        if (message.case !== "reply") return;
        const { result } = message.value;
        if (result.case === "error") reject(new Error(result.value.message));
        else resolve(undefined);
      });
      socket.send(toBinary(ClientMessageSchema, fromJson(ClientMessageSchema, command)));
    });
  await ask({ subscribe: { rate: 0, keepsShapes: true } });
  await ask({ step: { ticks: 60 } });

  /** The daemon's processor time in milliseconds, and the bytes, for each command. */
  async function measure({ command, share = 1 }) {
    const count = Math.ceil(rounds * share);
    const before = processorSeconds(daemon.process.pid);
    bytes = 0;
    for (let i = 0; i < count; i++) await ask(command(i));
    const ms = (1000 * (processorSeconds(daemon.process.pid) - before)) / count;
    return { ms, bytes: Math.round(bytes / count) };
  }
  return { daemon, measure };
}

const worlds = [await start(cells), await start(Math.ceil(cells * Math.sqrt(10)))];
for (const [name, action] of Object.entries(actions)) {
  const samples = worlds.map(() => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [i, world] of worlds.entries()) samples[i].push(await world.measure(action));
  }
  const [few, many] = samples.map((all) => medianOf(all, "ms"));
  const sent = samples.map((all) => medianOf(all, "bytes")).join(" to ");
  const times = `${few.toFixed(3)} to ${many.toFixed(3)} ms, ${sent} bytes`;
  const text = `a ${name} costs ${(many / few).toFixed(2)} times as much, ${times}`;
  if (action.most) verdict(many / few <= action.most, text);
  else console.log(`       ${text}`);
}
await Promise.all(worlds.map(({ daemon }) => daemon.stop()));
