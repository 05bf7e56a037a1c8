// The daemon's memory, and the rate of its other clients, while many clients never read.
// Usage: node bench/stream/stalled.mjs [--stalled 100] [--readers 20] [--seconds 600]
// Half of the stalled clients take plain snapshots. All send pongs, or the daemon would drop them.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import WebSocket from "ws";
import { startDaemon } from "../../tests/support/daemon.mjs";
import { heapKilobytes, readOptions, verdict } from "../support.mjs";
import { cubes } from "./scenes.mjs";
import { drive, spectators } from "./support.mjs";

const RATE = 20;
const SAMPLES = 10;
/** For the socket buffers to fill, and the player to drive a lap. */
const WARM_UP_SECONDS = 15;
const FLAT_KILOBYTES = 512;

const options = readOptions({ stalled: 100, readers: 20, seconds: 600 });
const daemon = await startDaemon(cubes());
const driver = await drive(daemon);
const readers = await spectators(daemon, options.readers, RATE);
const compact = await spectators(daemon, Math.ceil(options.stalled / 2), RATE);
const plain = Array.from({ length: options.stalled >> 1 }, () => new WebSocket(daemon.socketUrl));
await Promise.all(plain.map((socket) => once(socket, "open")));
const stalled = [...compact.map(({ socket }) => socket), ...plain];
for (const socket of stalled) socket.pause();
const heartbeat = setInterval(() => stalled.map((socket) => socket.pong("?")), 10_000);
await sleep(1000 * WARM_UP_SECONDS);

const start = performance.now();
for (const reader of readers) reader.frames = 0;
const heaps = [heapKilobytes(daemon.process.pid)];
while (heaps.length <= SAMPLES) {
  await sleep((1000 * options.seconds) / SAMPLES);
  heaps.push(heapKilobytes(daemon.process.pid));
}
const fewest = Math.min(...readers.map(({ frames }) => frames));
const rate = (1000 * fewest) / (performance.now() - start);
const { clients, tick } = (await driver.listWorlds()).worlds[0];

const resumed = performance.now();
for (const socket of stalled) socket.resume();
while (compact.some((each) => each.tick < tick) && performance.now() - resumed < 10_000) {
  await sleep(5);
}
const catchingUp = performance.now() - resumed;

console.log(`${options.stalled} stalled clients, ${options.readers} readers, ${options.seconds} s`);
verdict(clients === stalled.length + readers.length + 1, `${clients} clients are still connected`);
verdict(Math.max(...heaps) - heaps[0] <= FLAT_KILOBYTES, `heap in KB: ${heaps.join(" ")}`);
verdict(rate >= 0.98 * RATE, `the slowest reader got ${rate.toFixed(2)} snapshots a second`);
verdict(catchingUp < 1000, `reading again, all saw the present in ${catchingUp.toFixed(0)} ms`);
clearInterval(heartbeat);
driver.close();
await daemon.stop();
