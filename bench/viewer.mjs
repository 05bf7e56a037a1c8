// Usage: npm run bench:viewer
// The viewer's own work for a frame: decode, interpolate, slice and fill the buffers. It is the worst
// case, in which every frame has a snapshot to decode, and every body moves, turns and is in the slice.
// Times are medians of the process's CPU time, so other programs on the machine disturb them little.
import { gzipSync } from "node:zlib";
import { create, fromJson, toBinary } from "@bufbuild/protobuf";
import { buildSync } from "esbuild";
import { decodeServerMessage, proto, World } from "rotorwire";
import { Vector3 } from "three";
import { randomTurns, rotorOfTurns, seededRandom } from "../tests/web/support.mjs";
import { WorldView } from "../web-client/src/render/world-view.ts";
import { parseViewpoint } from "../web-client/src/settings.ts";

const BUDGET_MS = 8;
const BUDGET_KB = 300;
const [WARM_UP, FRAMES] = [100, 200];
const SHAPES = {
  boxes: () => ({ box: { halfExtents: [0.5] } }),
  balls: () => ({ ball: { radius: 0.5 } }),
  "boxes and balls": (id) => (id % 2 ? SHAPES.boxes() : SHAPES.balls()),
};
/** Dimension, bodies, shapes, and whether the budget applies. */
const CASES = [
  [3, 100, "boxes and balls", false],
  [3, 10_000, "boxes and balls", true],
  [3, 10_000, "boxes", true],
  [3, 10_000, "balls", true],
  [4, 100, "boxes and balls", false],
  [4, 1000, "boxes and balls", true],
  [4, 1000, "boxes", true],
  [2, 10_000, "boxes and balls", false],
  [5, 1000, "boxes and balls", false],
  [6, 1000, "boxes and balls", false],
];

function encodeSnapshot(n, ids, random) {
  const rotors = Array.from({ length: 64 }, () => rotorOfTurns(n, randomTurns(n, random)));
  const place = () => Array.from({ length: n }, (_, axis) => random() * (axis < 3 ? 20 : 0.25));
  const value = {
    ids,
    positions: ids.flatMap(place),
    rotors: ids.flatMap((id) => rotors[id % 64]),
  };
  const message = create(proto.ServerMessageSchema, { message: { case: "snapshot", value } });
  return toBinary(proto.ServerMessageSchema, message);
}

function drawCallsOf(view) {
  let calls = 0;
  view.object.traverseVisible((object) => {
    if (object.material) calls += object.castShadow && view.slice.shown > 2 ? 2 : 1;
  });
  return calls;
}

function measure(n, count, shapes) {
  const ids = Array.from({ length: count }, (_, row) => row + 1);
  const ground = { id: count + 1, kind: "STATIC", halfSpace: {} };
  const scene = {
    dimension: n,
    bodies: [...ids.map((id) => ({ id, ...SHAPES[shapes](id) })), ground],
  };
  const world = new World(fromJson(proto.WelcomeSchema, { scene }));
  const view = new WorldView(world, Math.min(n, 3));
  const { settings } = parseViewpoint("", n);
  const random = seededRandom(n);
  const snapshots = [0, 1, 2].map(() => encodeSnapshot(n, ids, random));

  const stages = [
    (frame) => {
      const { value } = decodeServerMessage(snapshots[frame % snapshots.length]).message;
      world.applySnapshot({ ...value, tick: BigInt(frame) });
    },
    () => world.advance(1 / 60),
    () => view.update(settings, { centre: new Vector3(), reach: 100 }),
  ];
  const rows = Array.from({ length: WARM_UP + FRAMES }, (_, frame) => {
    const times = stages.map((stage) => {
      const started = process.cpuUsage();
      stage(frame);
      const { user, system } = process.cpuUsage(started);
      return (user + system) / 1000;
    });
    return [...times, times.reduce((sum, time) => sum + time)];
  }).slice(WARM_UP);
  const median = (column) => rows.map((row) => row[column]).sort((a, b) => a - b)[FRAMES / 2];
  return { medians: [0, 1, 2, 3].map(median), drawCalls: drawCallsOf(view) };
}

function bundleKilobytes() {
  const { outputFiles } = buildSync({
    entryPoints: ["src/main.ts", "style/viewer.css", "index.html"].map(
      (path) => `web-client/${path}`,
    ),
    loader: { ".html": "copy" },
    ...{ bundle: true, minify: true, format: "esm", write: false, outdir: "unused" },
  });
  return outputFiles.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0) / 1000;
}

console.log("| World | Decode | Interpolate | Slice and fill | All, ms | Draw calls |");
console.log("|---|---|---|---|---|---|");
const misses = [];
for (const [n, count, shapes, isBudgeted] of CASES) {
  const { medians, drawCalls } = measure(n, count, shapes);
  const name = `${count.toLocaleString("en")} ${shapes} in ${n}D`;
  console.log(`| ${name} | ${medians.map((ms) => ms.toFixed(2)).join(" | ")} | ${drawCalls} |`);
  if (isBudgeted && medians[3] > BUDGET_MS) misses.push(`${name} take more than ${BUDGET_MS} ms`);
}
const kilobytes = bundleKilobytes();
console.log(`\nThe page, its script and its style are ${kilobytes.toFixed(0)} KB with gzip.`);
if (kilobytes > BUDGET_KB) misses.push(`The bundle is larger than ${BUDGET_KB} KB`);
for (const miss of misses) console.error(miss);
process.exitCode = misses.length > 0 ? 1 : 0;
