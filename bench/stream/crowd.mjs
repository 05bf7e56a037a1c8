// The load generator: spectators join the cubes scene all at once, while players send commands.
// Usage: node bench/stream/crowd.mjs [--spectators 1000] [--players 32] [--seconds 30]
import { execFile, execFileSync, fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { connect } from "rotorwire";
import { startDaemon } from "../../tests/support/daemon.mjs";
import { ask, processorSeconds, quantile, readOptions, verdict } from "../support.mjs";
import { cubes } from "./scenes.mjs";
import { drive, program, Spectator } from "./support.mjs";

const TICK_RATE = 60;
const RATE = 20;
const COMMAND_RATE = 30;
/** Milliseconds: the upper ends of the classes of WorldInfo.tick_lateness. */
const LATENESS = [0.125, 0.25, 0.5, 1, 2, 4, 8, 16, Infinity];
/** Metres that a command moves its player's marker: a step of the default grid. */
const STRIDE = 1 / 512;

const options = readOptions({ spectators: 1000, players: 32, seconds: 30 });

/** Each command moves the player's own marker on, so that its snapshots tell which have shown. */
class Player extends Spectator {
  sentAt = [];
  replies = 0;
  arrivals = [];

  constructor(url, marker) {
    super(url, RATE);
    this.marker = marker;
    this.socket.on("frame", () => this.arrivals.push([this.tick, performance.now()]));
    this.socket.on("reply", ({ seq, result }) => {
      if (seq > 0 && result.case !== "error") this.replies++;
    });
  }

  async play(signal) {
    const start = performance.now() + (1000 * Math.random()) / COMMAND_RATE;
    for (let count = 1; !signal.aborted; count++) {
      await sleep(Math.max(0, start + (1000 * count) / COMMAND_RATE - performance.now()));
      this.sentAt.push(performance.now());
      const value = { id: this.marker.id, position: placeOf(this.marker.index, count) };
      this.send({ case: "changeBody", value }, count);
    }
  }

  /** `shown` has, for each tick, how far each marker had come. */
  delays(shown) {
    const delays = [];
    for (const [tick, time] of this.arrivals) {
      const count = shown.get(tick)?.[this.marker.index] ?? 0;
      while (delays.length < count) delays.push(time - this.sentAt[delays.length]);
    }
    return delays;
  }
}

function placeOf(index, count) {
  return [count * STRIDE, 10, 2 * index];
}

/** All get the same frames, so one client decodes them for all, and spares the daemon's cores. */
async function placeMarkers(daemon) {
  const client = await connect(daemon.url);
  const markers = [];
  for (let index = 0; index < options.players; index++) {
    const marker = { kind: "KINEMATIC", position: placeOf(index, 0), ball: { radius: 0.2 } };
    markers.push({ index, id: await client.spawn(marker) });
  }
  const shown = new Map();
  client.on("snapshot", ({ tick, ids, positions }) => {
    const countOf = ({ id }) => Math.round(positions[3 * ids.lastIndexOf(id)] / STRIDE);
    shown.set(tick, markers.map(countOf));
  });
  return { judge: client, markers, shown };
}

async function lateTicks(client) {
  return (await client.listWorlds()).worlds[0].tickLateness;
}

function describeLateness(before, after) {
  const counts = after.map((count, i) => count - before[i]);
  const bounds = counts.flatMap((count, i) => Array(count).fill(LATENESS[i]));
  const [median, p99, worst] = [0.5, 0.99, 1].map((share) => quantile(bounds, share));
  const late = bounds.filter((bound) => bound > 2).length;
  const text = `median < ${median} ms, 99th percentile < ${p99} ms, worst < ${worst} ms`;
  return [p99 <= 2, `${text}; ${late} of ${bounds.length} ticks are 2 ms late or more`];
}

/** What the machine itself adds, as a virtual one does whose host is busy. */
async function sleepBeside(seconds) {
  const args = [TICK_RATE, seconds].map(String);
  const { stdout } = await promisify(execFile)(program("bench_bare_sleep"), args);
  const lateness = stdout.trim().split("\n").map(Number);
  return `${lateness.filter((each) => each >= 2).length} of ${lateness.length}`;
}

const daemon = await startDaemon(cubes());
const driver = await drive(daemon);
const { judge, markers, shown } = await placeMarkers(daemon);
const players = markers.map((marker) => new Player(daemon.socketUrl, marker));
await Promise.all(players.map(({ watching }) => watching));
// The spectators stand for other machines, so they run only on a core that would be idle.
const child = fork(new URL("spectators.mjs", import.meta.url));
execFileSync("chrt", ["--idle", "--all-tasks", "--pid", "0", String(child.pid)]);
await sleep(1000);

const atStart = await lateTicks(driver);
const stopPlayers = new AbortController();
const playing = Promise.all(players.map((player) => player.play(stopPlayers.signal)));
const joinSeconds = await ask(child, {
  url: daemon.socketUrl,
  count: options.spectators,
  rate: RATE,
});
const afterJoining = await lateTicks(driver);
const processorBefore = processorSeconds(daemon.process.pid);
const bareLateness = await sleepBeside(options.seconds);
stopPlayers.abort();
await playing;
const seen = await ask(child, {});
const load = (processorSeconds(daemon.process.pid) - processorBefore) / seen.seconds;
const atEnd = await lateTicks(driver);
await sleep(1000);

const sum = (of) => players.reduce((total, player) => total + of(player), 0);
const [sent, replies] = [sum((each) => each.sentAt.length), sum((each) => each.replies)];
const delays = players.flatMap((player) => player.delays(shown));
const [median, p99, worst] = [0.5, 0.99, 1].map((share) => quantile(delays, share)?.toFixed(1));
console.log(`${options.spectators} spectators, ${options.players} players, ${options.seconds} s
all spectators had a snapshot after ${joinSeconds.toFixed(2)} s
ticks meanwhile: ${describeLateness(atStart, afterJoining)[1]}
each then took ${seen.kilobits.toFixed(1)} kbit/s, and ${seen.keyFrames} key frames went to stragglers
ticks after that: ${describeLateness(afterJoining, atEnd)[1]}
a thread that only sleeps was as late in ${bareLateness}
the daemon used ${(100 * load).toFixed(0)}% of a core`);
const [punctual, lateness] = describeLateness(atStart, atEnd);
verdict(punctual, `ticks, joining included: ${lateness}`);
verdict(seen.leastRate >= 0.98 * RATE, `the slowest got ${seen.leastRate.toFixed(2)} a second`);
verdict(
  delays.length === sent && p99 <= 2000 / RATE,
  `commands showed after ${median} ms (median), ${p99} ms (99th percentile), ${worst} ms (worst)`,
);
verdict(replies === sent, `${replies} replies to ${sent} commands`);

child.kill();
for (const client of [driver, judge, ...players.map(({ socket }) => socket)]) client.close();
await daemon.stop();
