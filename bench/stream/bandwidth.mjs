// The compact stream's size and errors, beside plain snapshots with and without zstd.
// Usage: node bench/stream/bandwidth.mjs [--scene NAME] [--seconds S] [--rate 60]
// By default the cubes run for 60 s and the others, which would come to rest, for 5 s.
import { execFileSync } from "node:child_process";
import { readOptions, verdict } from "../support.mjs";
import { cloth, cubes, pile } from "./scenes.mjs";
import { program } from "./support.mjs";

const SCENES = {
  cubes,
  "pile-3d": () => pile(3, 12, 14, 16),
  "pile-4d": () => pile(4, 5, 8, 7),
  cloth,
};

const { scene, seconds, rate } = readOptions({ scene: "", seconds: 0, rate: 60 });
if (scene && !SCENES[scene]) throw new Error(`the scenes are ${Object.keys(SCENES).join(", ")}`);

const rows = {};
for (const name of scene ? [scene] : Object.keys(SCENES)) {
  const args = [seconds || (name === "cubes" ? 60 : 5), rate].map(String);
  const input = JSON.stringify(SCENES[name]());
  const mean = JSON.parse(execFileSync(program("bench_bandwidth"), args, { input }));
  const kilobits = (bytes) => Number(((8 * bytes * rate) / 1000).toFixed(1));
  rows[name] = {
    awake: Math.round(mean.nodes || mean.awake),
    "kbit/s": kilobits(mean.compact),
    "bits each": Number(((8 * mean.compact) / (mean.nodes || mean.awake)).toFixed(2)),
    plain: kilobits(mean.plain),
    zstd: kilobits(mean.zstd),
    "worst error, steps": Math.max(mean.positionError, mean.rotorError),
    "encode µs": Math.round(mean.encodeNs / 1000),
    "decode µs": Math.round(mean.decodeNs / 1000),
  };
}
console.table(rows);
const errors = Object.values(rows).map((row) => row["worst error, steps"]);
verdict(Math.max(...errors) <= 0.5, "every error is at most half a step");
if (rows.cubes && rate === 60) {
  verdict(rows.cubes["kbit/s"] <= 100, "the cubes take at most 100 kbit/s");
  verdict(rows.cubes["bits each"] <= 16, "the cubes take at most 16 bits an awake body");
}
