// The daemon's processor time a client and frame, against a bare `write` loop, and its heap a client.
// Usage: node bench/stream/fan-out.mjs [--clients 1000] [--seconds 2] [--rounds 5]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../../tests/support/daemon.mjs";
import { heapKilobytes, medianOf, processorSeconds, readOptions, verdict } from "../support.mjs";
import { snapshotOf } from "./scenes.mjs";
import { program } from "./support.mjs";

const RATE = 20;
const { clients, seconds, rounds } = readOptions({ clients: 1000, seconds: 2, rounds: 5 });
const scratch = Buffer.alloc(1 << 18);

const upgrade = (port) =>
  `GET /ws HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n` +
  "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n";

/** Both servers get the same readers, which only count bytes. Gives microseconds a frame. */
async function measure(pid, port, frameSize) {
  let bytes = 0;
  const callback = (size) => {
    bytes += size;
  };
  const onread = { buffer: scratch, callback };
  const heapBefore = heapKilobytes(pid);
  const sockets = [];
  for (let i = 0; i < clients; i++) {
    sockets.push(connect({ port, host: "127.0.0.1", onread }));
    await once(sockets[i], "connect");
    sockets[i].write(upgrade(port));
  }
  await sleep(1000);
  const [bytesBefore, timeBefore] = [bytes, processorSeconds(pid)];
  await sleep(1000 * seconds);
  const frames = (bytes - bytesBefore) / frameSize;
  const cost = (1e6 * (processorSeconds(pid) - timeBefore)) / frames;
  const heap = (heapKilobytes(pid) - heapBefore) / clients;
  for (const socket of sockets) socket.destroy();
  return { cost, heap };
}

async function measureDaemon(size) {
  const daemon = await startDaemon(snapshotOf(size), "--paused");
  const probe = await daemon.connect();
  await probe.next("snapshot");
  const frameSize = (await once(probe.socket, "message"))[0].length + 4;
  probe.close();
  const result = await measure(daemon.process.pid, daemon.port, frameSize);
  await daemon.stop();
  return { ...result, frameSize };
}

async function measureBare(frameSize) {
  const bare = spawn(program("bench_bare_write"), [clients, frameSize, RATE].map(String));
  const [port] = await once(bare.stdout, "data");
  const result = await measure(bare.pid, Number(port), frameSize);
  bare.kill();
  return result;
}

for (const size of [1 << 10, 16 << 10]) {
  const runs = [];
  for (let round = 0; round < rounds; round++) {
    const { cost, heap, frameSize } = await measureDaemon(size);
    const bare = (await measureBare(frameSize)).cost;
    runs.push({ cost, bare, ratio: cost / bare, heap, frameSize });
  }
  const median = (key) => medianOf(runs, key);
  const [cost, bare, heap] = ["cost", "bare", "heap"].map((key) => median(key).toFixed(1));
  verdict(
    median("ratio") <= 2.5,
    `${median("frameSize")} bytes: ${cost} µs against ${bare} µs, ratio ${median("ratio").toFixed(2)}`,
  );
  verdict(heap <= 32, `${heap} KB of heap a connection`);
}
