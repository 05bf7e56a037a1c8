// Draws a body at 60 pictures a second through a proxy that adds delay and jitter, each way.
// Usage: node bench/stream/jitter.mjs [--seconds 30] [--delay 150] [--jitter 50] [--dimension 4]
// A jump is a picture in which the body moves or turns 25% more or less than it should.
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "rotorwire";
import { startDaemon } from "../../tests/support/daemon.mjs";
import { startProxy } from "../../tests/support/proxy.mjs";
import { quantile, readOptions, verdict } from "../support.mjs";

const SPEED = 10;
const SPIN = 6;
const TOLERANCE = 0.25;
/** For playback to begin, and to fall back to its delay. */
const WARM_UP_SECONDS = 2;

const options = readOptions({ seconds: 30, delay: 150, jitter: 50, dimension: 4 });
const { seconds, delay, jitter, dimension } = options;
const body = { ball: { radius: 1 }, velocity: [SPEED], spin: [SPIN] };
const daemon = await startDaemon({ dimension, gravity: [0], bodies: [body] });
const proxy = await startProxy(daemon.port, () => delay + jitter * (2 * Math.random() - 1));
const client = await connect(`127.0.0.1:${proxy.address().port}`);
const { world } = client;

const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));
const [paces, turns, lags] = [[], [], []];
const start = performance.now();
for (let before = start; before - start < 1000 * (WARM_UP_SECONDS + seconds); ) {
  await sleep(1000 / 60);
  const now = performance.now();
  const elapsed = (now - before) / 1000;
  const { position, orientation } = world.bodies.get(1).pose;
  const [place, axis] = [position.slice(), orientation.slice(0, dimension)];
  world.advance(elapsed);
  before = now;
  if (now - start < 1000 * WARM_UP_SECONDS) continue;
  paces.push(distance(place, position) / (SPEED * elapsed));
  turns.push((2 * Math.asin(distance(axis, orientation) / 2)) / (SPIN * elapsed));
  lags.push((1000 * (world.tick - world.shownTick)) / world.tickRate);
}
client.close();
proxy.close();
await daemon.stop();

console.log(`${delay} ± ${jitter} ms each way, ${dimension}D, ${paces.length} pictures
playback trails the newest snapshot by ${quantile(lags, 0.5).toFixed(0)} ms (median)`);
for (const [name, ratios] of Object.entries({ moves: paces, turns })) {
  const jumps = ratios.filter((ratio) => !(Math.abs(ratio - 1) <= TOLERANCE)).length;
  const [least, most] = [0, 1].map((share) => quantile(ratios, share).toFixed(3));
  verdict(jumps === 0, `${jumps} jumps: it ${name} at ${least} to ${most} of its true rate`);
}
