// Measures whether a daemon holds its tick rate for many clients, one of which never reads.
// Usage: node bench/tick-rate.mjs [--clients 100] [--seconds 20] [--bodies 500] [--worlds 0]
// --worlds adds that many overloaded worlds beside the one that is measured.
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { startDaemon } from "../tests/support/daemon.mjs";
import { readOptions, residentKilobytes } from "./support.mjs";

const TICK_RATE = 60;
const TOLERANCE = 0.005;

const { clients, seconds, bodies, worlds } = readOptions({
  clients: 100,
  seconds: 20,
  bodies: 500,
  worlds: 0,
});

/**
 * Columns of five boxes that never sleep.
 * @param {number} count
 */
function columns(count) {
  const boxes = Array.from({ length: count }, (_, i) => ({
    position: [2 * (Math.floor(i / 5) % 30), 0.5 + (i % 5), 2 * Math.floor(i / 150)],
    box: { halfExtents: [0.5] },
  }));
  return { allowSleep: false, bodies: [{ kind: "STATIC", halfSpace: {} }, ...boxes] };
}

/**
 * A client that counts its messages without decoding them.
 * @param {string} url
 */
async function spectate(url) {
  const spectator = { socket: new WebSocket(url), messages: 0 };
  spectator.socket.on("message", () => spectator.messages++);
  await new Promise((resolve) => spectator.socket.once("message", resolve));
  return spectator;
}

/**
 * The slope of the least-squares line.
 * @param {[number, number][]} points
 */
function slope(points) {
  const mean = (/** @type {(point: [number, number]) => number} */ of) =>
    points.reduce((sum, point) => sum + of(point), 0) / points.length;
  const [x0, y0] = [mean(([x]) => x), mean(([, y]) => y)];
  return mean(([x, y]) => (x - x0) * (y - y0)) / mean(([x]) => (x - x0) ** 2);
}

const daemon = await startDaemon(columns(bodies));
const probe = await daemon.connect({ query: { quiet: true } });
for (let i = 0; i < worlds; i++) {
  await probe.command({
    createWorld: { name: `heavy-${i}`, scene: { ...columns(5000), substeps: 64 } },
  });
}
const [deaf, ...readers] = await Promise.all(
  Array.from({ length: clients - 1 }, () => spectate(daemon.socketUrl)),
);
deaf.socket.pause();
await sleep(2000);

for (const reader of readers) reader.messages = 0;
const memoryBefore = residentKilobytes(daemon.process.pid) / 1024;
const start = performance.now();
/** @type {[number, number][]} */
const ticks = [];
const waits = [];
while (performance.now() - start < 1000 * seconds) {
  const asked = performance.now();
  const { tick } = await probe.command({ subscribe: { rate: 0 } });
  ticks.push([performance.now() / 1000, Number(tick)]);
  waits.push(performance.now() - asked);
  await sleep(20);
}
const elapsed = (performance.now() - start) / 1000;
const fewest = Math.min(...readers.map((reader) => reader.messages));
const memoryAfter = residentKilobytes(daemon.process.pid) / 1024;
deaf.socket.terminate();
await daemon.stop();

const rate = slope(ticks);
const error = rate / TICK_RATE - 1;
waits.sort((a, b) => a - b);
const wait = (/** @type {number} */ share) => waits[Math.floor(share * waits.length)].toFixed(2);
console.log(`${clients} clients, ${bodies} boxes, ${worlds} overloaded worlds, ${seconds} s
ticks a second      ${rate.toFixed(3)} (${(100 * error).toFixed(3)}% from ${TICK_RATE})
snapshots a second  ${(fewest / elapsed).toFixed(2)} for the reader that got fewest
reply time          ${wait(0.5)} ms median, ${wait(0.99)} ms at the 99th percentile
daemon's memory     ${memoryBefore.toFixed(1)} MB, then ${memoryAfter.toFixed(1)} MB`);
process.exitCode = Math.abs(error) <= TOLERANCE ? 0 : 1;
