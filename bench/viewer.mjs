// Usage: [WORLDS=TEXT] npm run bench:viewer    (only the worlds whose names have this text)
// The viewer's own work for a frame: decode, interpolate, slice and fill the buffers. It records what
// the daemon sends to a viewer, and plays that back at a frame a tick, as on a screen of 60 Hz.
// Times are the process's CPU time, so they take in the garbage collector's threads.
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { CompactDecoder, decodeServerMessage, planesOf, World, wantsAck } from "rotorwire";
import { Vector3 } from "three";
import WebSocket from "ws";
import { startDaemon } from "../tests/support/daemon.mjs";
import { seededRandom } from "../tests/web/support.mjs";
import { WorldView } from "../web-client/src/render/world-view.ts";
import { parseViewpoint } from "../web-client/src/settings.ts";
import { isLarge, snapshotRateFor } from "../web-client/src/stream/subscription.ts";
import { medianOf } from "./support.mjs";

const BUDGET_MS = 8;
const BUDGET_KB = 300;
const [WARM_UP, FRAMES] = [90, 150];
/** Metres between the bodies, which are 1 m wide. */
const SPACING = 2.2;
const SHAPES = {
  boxes: () => ({ box: { halfExtents: [0.5] } }),
  balls: () => ({ ball: { radius: 0.5 } }),
  "boxes and balls": (index) => (index % 2 ? SHAPES.boxes() : SHAPES.balls()),
};
/** Dimension, bodies, shapes, and whether the budget applies. */
const CASES = [
  [3, 100, "boxes and balls", false],
  [3, 10_000, "boxes", true],
  [3, 10_000, "balls", true],
  [3, 10_000, "boxes and balls", true],
  [4, 100, "boxes and balls", false],
  [4, 1000, "boxes", true],
  [4, 1000, "boxes and balls", true],
  [2, 10_000, "boxes and balls", false],
  [5, 1000, "boxes and balls", false],
  [6, 1000, "boxes and balls", false],
];

/** A gas in which every body flies, spins and collides. It starts in the slice, and moves along it. */
function gas(dimension, count, shapes) {
  const random = seededRandom(dimension);
  const axes = [...Array(Math.min(dimension, 3)).keys()];
  const side = Math.ceil(count ** (1 / axes.length));
  const bodies = Array.from({ length: count }, (_, index) => ({
    ...SHAPES[shapes](index),
    position: axes.map((axis) => SPACING * (Math.floor(index / side ** axis) % side)),
    velocity: axes.map(() => 2 * random()),
    rotation: planesOf(dimension).map(() => 3 * random()),
    spin: planesOf(dimension).map(() => 2 * random()),
  }));
  const wall = (axis, sign, at) => {
    const along = (length) => [...Array(axis).fill(0), length];
    return { kind: "STATIC", halfSpace: { normal: along(sign) }, position: along(at) };
  };
  const walls = [...Array(dimension).keys()].flatMap((axis) => {
    const [low, high] = axis < 3 ? [-SPACING, SPACING * side] : [-1.1, 1.1];
    return [wall(axis, 1, low), wall(axis, -1, high)];
  });
  const materials = [{ name: "default", restitution: 0.9 }];
  return { dimension, gravity: [0], allowSleep: false, materials, bodies: [...bodies, ...walls] };
}

/** The Welcome, and the bytes of each snapshot by its tick. */
async function record(scene) {
  const daemon = await startDaemon(scene, "--paused");
  const socket = new WebSocket(daemon.socketUrl);
  const send = (command) => socket.send(JSON.stringify(command));
  const recording = { snapshots: [] };
  await new Promise((resolve, reject) => {
    socket.on("close", reject).on("message", (bytes, isBinary) => {
      const { case: kind, value } = isBinary ? decodeServerMessage(bytes).message : {};
      if (kind === "welcome") {
        recording.welcome = value;
        send({ subscribe: { compact: true, rate: snapshotRateFor(new World(value)) } });
        send({ pause: { paused: false } });
      }
      if (kind !== "snapshot" || value.compact.length === 0) return;
      if (wantsAck(value.compact)) send({ ack: String(value.tick) });
      recording.snapshots.push({ tick: Number(value.tick), bytes: Uint8Array.from(bytes) });
      if (value.tick >= WARM_UP + FRAMES) resolve();
    });
  });
  await daemon.stop();
  return recording;
}

function cpuMsOf(work) {
  const started = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(started);
  return (user + system) / 1000;
}

function drawCallsOf(view) {
  let calls = 0;
  view.object.traverseVisible((object) => {
    if (object.material) calls += object.castShadow && view.slice.shown > 2 ? 2 : 1;
  });
  return calls;
}

function play({ welcome, snapshots }) {
  const world = new World({ ...welcome, paused: false });
  const view = new WorldView(world, Math.min(world.dimension, 3));
  const { settings } = parseViewpoint("", world.dimension);
  const decoder = new CompactDecoder();
  const hasWorker = isLarge(world);
  const frames = Array.from({ length: WARM_UP + FRAMES }, (_, frame) => {
    let [decode, receive] = [0, 0];
    for (const { bytes } of snapshots.filter(({ tick }) => tick === frame)) {
      let snapshot;
      receive += cpuMsOf(() => (snapshot = decodeServerMessage(bytes).message.value));
      decode += cpuMsOf(() =>
        Object.assign(snapshot, decoder.read(snapshot.tick, snapshot.compact)),
      );
      receive += cpuMsOf(() => world.applySnapshot(snapshot));
    }
    const blend = receive + cpuMsOf(() => world.advance(1 / world.tickRate));
    const fill = cpuMsOf(() => view.update(settings, { centre: new Vector3(), reach: 100 }));
    const all = decode + blend + fill;
    return { decode, blend, fill, page: hasWorker ? all - decode : all, all };
  });
  return { frames: frames.slice(WARM_UP), drawCalls: drawCallsOf(view) };
}

function bundleKilobytes() {
  const { outputFiles } = buildSync({
    entryPoints: ["src/main.ts", "src/stream/worker.ts", "style/viewer.css", "index.html"].map(
      (path) => `web-client/${path}`,
    ),
    loader: { ".html": "copy" },
    ...{ bundle: true, minify: true, format: "esm", write: false, outdir: "unused" },
  });
  return outputFiles.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0) / 1000;
}

console.log(
  "| World | Decode | Interpolate | Slice and fill | Page, at a snapshot | Mean frame | Draw calls |",
);
console.log("|---|---|---|---|---|---|---|");
const misses = [];
for (const [n, count, shapes, isBudgeted] of CASES) {
  const name = `${count.toLocaleString("en")} ${shapes} in ${n}D`;
  if (!name.includes(process.env.WORLDS ?? "")) continue;
  const { frames, drawCalls } = play(await record(gas(n, count, shapes)));
  const heavy = frames.filter(({ decode }) => decode > 0);
  const mean = frames.reduce((sum, { all }) => sum + all, 0) / FRAMES;
  const times = [...["decode", "blend", "fill", "page"].map((key) => medianOf(heavy, key)), mean];
  console.log(`| ${name} | ${times.map((ms) => ms.toFixed(1)).join(" | ")} | ${drawCalls} |`);
  if (isBudgeted && Math.max(medianOf(heavy, "page"), mean) > BUDGET_MS) {
    misses.push(`${name} take more than ${BUDGET_MS} ms`);
  }
}
const kilobytes = bundleKilobytes();
console.log(`\nThe page, its scripts and its style are ${kilobytes.toFixed(0)} KB with gzip.`);
if (kilobytes > BUDGET_KB) misses.push(`The bundle is larger than ${BUDGET_KB} KB`);
for (const miss of misses) console.error(miss);
process.exitCode = misses.length > 0 ? 1 : 0;
