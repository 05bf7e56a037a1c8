// The spectators of crowd.mjs, in a process of their own. It answers two messages: the first makes
// them join, and the second asks what they have had since.
import { once } from "node:events";
import { spectators } from "./support.mjs";

const [{ url, count, rate }] = await once(process, "message");
const start = performance.now();
const all = await spectators({ socketUrl: url }, count, rate);
const joined = performance.now();
for (const each of all) Object.assign(each, { frames: 0, keyFrames: 0, bytes: 0 });
process.send((joined - start) / 1000);

await once(process, "message");
const seconds = (performance.now() - joined) / 1000;
const total = (key) => all.reduce((sum, each) => sum + each[key], 0);
process.send({
  seconds,
  leastRate: Math.min(...all.map(({ frames }) => frames)) / seconds,
  keyFrames: total("keyFrames"),
  kilobits: (8 * total("bytes")) / 1000 / count / seconds,
});
