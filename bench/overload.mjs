// Measures for how long one player can keep a world below half its tick rate, under default limits.
// Usage: node bench/overload.mjs [--seconds 8] [NAME ...]
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startDaemon } from "../tests/support/daemon.mjs";
import { bystanders, OVERLOADS, quietScene } from "../tests/support/overloads.mjs";

const HALF_RATE = 30;
const LIMIT_SECONDS = 2;

const { values, positionals } = parseArgs({
  options: { seconds: { type: "string", default: "8" } },
  allowPositionals: true,
});

/**
 * The longest stretch in which the world is behind a clock of half its rate at every moment.
 * @param {{time: number, tick: number}[]} samples
 */
function longestSlowStretch(samples) {
  let longest = 0;
  let start = samples[0];
  for (const [i, sample] of samples.entries()) {
    const isSlow = sample.tick - start.tick < HALF_RATE * (sample.time - start.time);
    const earlier = samples.findLast(({ time }, k) => k < i && time <= sample.time - 0.25);
    const hasRecovered = earlier && earlier.time > start.time && isAtPace(earlier, sample);
    if (isSlow && !hasRecovered) longest = Math.max(longest, sample.time - start.time);
    else start = sample;
  }
  return longest;
}

/** @type {(from: {time: number, tick: number}, to: {time: number, tick: number}) => boolean} */
const isAtPace = (from, to) => to.tick - from.tick >= HALF_RATE * (to.time - from.time);

/** @param {string} name */
async function measure(name) {
  const { dimension, command } = OVERLOADS[name];
  const daemon = await startDaemon(quietScene(dimension), "--anonymous=player");
  const quiet = { json: true, query: { quiet: true } };
  const [witness, culprit] = [await daemon.connect(quiet), await daemon.connect(quiet)];
  await witness.command(bystanders);
  // Decoding what is announced would take the time that is being measured.
  for (const client of [witness, culprit]) {
    const [decode] = client.socket.listeners("message");
    client.socket.removeAllListeners("message").on("message", (data, isBinary) => {
      if (/** @type {Buffer} */ (data).subarray(0, 12).includes("reply")) decode(data, isBinary);
    });
  }
  const sample = async () => {
    const { tick = 0 } = await witness.command({ subscribe: { rate: 0 } });
    return { time: performance.now() / 1000, tick: Number(tick) };
  };
  const samples = [await sample()];
  const end = performance.now() + 1000 * Number(values.seconds);
  let accepted = 0;
  const overloading = (async () => {
    for (let round = 0; performance.now() < end; round++) {
      if ((await culprit.request(command(round))).error) await sleep(200);
      else accepted++;
    }
  })();
  while (performance.now() < end) {
    await sleep(50);
    samples.push(await sample());
  }
  await overloading;
  await daemon.stop();
  const [first, last] = [samples[0], samples[samples.length - 1]];
  const rate = (last.tick - first.tick) / (last.time - first.time);
  const slow = longestSlowStretch(samples);
  const disabled = daemon.stderr.match(/are disabled/g)?.length ?? 0;
  console.log(`| ${name} | ${accepted} | ${disabled} | ${rate.toFixed(1)} | ${slow.toFixed(2)} |`);
  return slow;
}

console.log("| Overload | Accepted | Times disabled | Ticks a second | Longest slow stretch, s |");
console.log("|---|---|---|---|---|");
for (const name of positionals.length > 0 ? positionals : Object.keys(OVERLOADS)) {
  if ((await measure(name)) > LIMIT_SECONDS) process.exitCode = 1;
}
