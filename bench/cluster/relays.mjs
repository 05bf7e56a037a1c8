// What spectators behind relays cost a world's owner, what they cost the relays, and the delay that
// a relay adds. The owner has a core of this machine to itself, and all else shares the others.
// Usage: node bench/cluster/relays.mjs [--few 10] [--many 1000] [--relays 2] [--seconds 2] [--rounds 5]
import { execFileSync, fork, spawn } from "node:child_process";
import { availableParallelism, setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { bodyOf, eventually, metric } from "../../tests/e2e/support.mjs";
import { Cluster, startNats } from "../../tests/support/cluster.mjs";
import { cubes, PLAYER, steer } from "../stream/scenes.mjs";
import { Spectator } from "../stream/support.mjs";
import {
  ask,
  heapKilobytes,
  medianOf,
  processorSeconds,
  quantile,
  readOptions,
  verdict,
} from "../support.mjs";

const RATE = 20;
const TICKS_A_PUSH = 6;
const SPECTATORS_NICENESS = 10;
/** Until the journal of the round before has been pruned, which a few spectators would not outwait. */
const SETTLING_MS = 4500;

const options = readOptions({ few: 10, many: 1000, relays: 2, seconds: 2, rounds: 5 });
const sum = (values) => values.reduce((total, value) => total + value, 0);
const pidOf = (program) => program.process.pid;
const urlOf = (node, role) => `${node.socketUrl}?role=${role}&quiet=true`;

function pin(pid, cores) {
  execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", cores, String(pid)]);
}

/** Waking a virtual core costs the waker, so the owner would pay more beside a few than a crowd. */
function keepAwake(core) {
  const loop = `while kill -0 ${process.pid}; do :; done`;
  const words = ["--cpu-list", String(core), "chrt", "--idle", "0", "sh", "-c", loop];
  spawn("taskset", words, { stdio: "ignore" }).unref();
}

/** The spectators stand for other machines, so they give way to all but the idle loop. */
async function startSpectators(url, count) {
  const child = fork(new URL("../stream/spectators.mjs", import.meta.url));
  setPriority(child.pid, SPECTATORS_NICENESS);
  await ask(child, { url, count, rate: RATE });
  return child;
}

/** Notes when each snapshot comes. It joins before the crowd, and so is served after it. */
async function probe(url) {
  const spectator = new Spectator(url, RATE);
  const times = new Map();
  spectator.socket.on("frame", () => times.set(spectator.tick, performance.now()));
  await spectator.watching;
  return { socket: spectator.socket, times };
}

async function readCounters() {
  return {
    time: performance.now() / 1000,
    owner: processorSeconds(pidOf(owner)),
    relays: sum(relays.map((relay) => processorSeconds(pidOf(relay)))),
    nats: processorSeconds(pidOf(nats.servers[0])),
    sent: await metric(owner, "peer_sent_bytes_total"),
  };
}

const heapOfRelays = () => sum(relays.map((relay) => heapKilobytes(pidOf(relay))));

/** Schedules that drive the player around its circle, so that every round has the same physics. */
async function recordPushes() {
  const schedules = [];
  for (let tick = 0; tick < 60 * (options.seconds + 1); tick += TICKS_A_PUSH) {
    const { position, velocity } = bodyOf(await script.state(), PLAYER);
    const impulse = { body: PLAYER, linear: steer(tick / 60, 1.5 ** 3, position, velocity) };
    schedules.push({ tick, commands: [{ impulse }] });
    await script.command({ impulse });
    await script.command({ step: { ticks: TICKS_A_PUSH } });
  }
  return schedules;
}

/** Each counter's rise a second. */
async function play(near) {
  await Promise.all(pushes.map((schedule) => script.command({ schedule })));
  await script.command({ pause: { paused: false } });
  await sleep(700);
  near.times.clear();
  const before = await readCounters();
  await sleep(1000 * options.seconds);
  const after = await readCounters();
  await script.command({ pause: { paused: true } });
  const rateOf = (key) => [key, (after[key] - before[key]) / (after.time - before.time)];
  return Object.fromEntries(Object.keys(after).map(rateOf));
}

async function measure({ count, nodes, role, how }) {
  await script.command({ reset: { paused: true } });
  const settled = sleep(SETTLING_MS);
  const [near, far] = [await probe(urlOf(owner, role)), await probe(urlOf(nodes[0], role))];
  const crowd = await Promise.all(
    nodes.map((each) => startSpectators(urlOf(each, role), count / nodes.length)),
  );
  await settled;
  const rates = await play(near);
  const heap = heapOfRelays();
  console.log(`${count} ${how}: the owner uses ${(100 * rates.owner).toFixed(2)}% of a core`);
  const seen = await Promise.all(crowd.map((child) => ask(child, {})));
  for (const child of crowd) child.kill();
  for (const { socket } of [near, far]) socket.close();
  await eventually(
    async () => (await script.command({ listWorlds: {} })).worlds.worlds[0].clients === 1,
  );
  const delays = [...near.times].map(([tick, time]) => far.times.get(tick) - time);
  const slowest = Math.min(...seen.map(({ leastRate }) => leastRate));
  return { ...rates, heap, slowest, delays: delays.filter(Number.isFinite) };
}

const cores = availableParallelism();
if (cores < 2) throw new Error("this needs two cores");
pin(process.pid, `1-${cores - 1}`);
for (let core = 1; core < cores; core++) keepAwake(core);
const nats = await startNats();
const cluster = new Cluster(nats);
const owner = await cluster.startNode(cubes(), "--paused");
pin(pidOf(owner), "0");
const relays = [];
while (relays.length < options.relays) relays.push(await cluster.startNode(cubes(), "--paused"));
const script = await owner.connect({ json: true, query: { quiet: true } });
const pushes = await recordPushes();

const [idleSince, idleBefore, idleHeap] = [performance.now(), await readCounters(), heapOfRelays()];
await sleep(1000);
const idle =
  (1000 * ((await readCounters()).relays - idleBefore.relays)) / (performance.now() - idleSince);

const cases = {
  few: { count: options.few, nodes: relays, role: "viewer", how: "behind relays", runs: [] },
  many: { count: options.many, nodes: relays, role: "viewer", how: "behind relays", runs: [] },
  direct: { count: options.many, nodes: [owner], role: "viewer", how: "on the owner", runs: [] },
  tunnelled: { count: options.many, nodes: relays, role: "player", how: "in tunnels", runs: [] },
};
const { few, many, direct, tunnelled } = cases;
for (let round = 0; round < options.rounds; round++) {
  for (const each of round % 2 ? [many, few] : [few, many]) each.runs.push(await measure(each));
}
for (const each of [direct, tunnelled]) {
  await eventually(async () => (await metric(owner, "feeds")) === 0);
  each.runs.push(await measure(each));
}

const median = (of, key) => medianOf(of.runs, key);
const rounded = (value, digits = 1) => Number(value.toFixed(digits));
const delay = (of, share) =>
  rounded(
    quantile(
      of.runs.flatMap(({ delays }) => delays),
      share,
    ),
    2,
  );
const rowOf = (each) => ({
  "owner, % of a core": rounded(100 * median(each, "owner")),
  "other nodes": rounded(100 * median(each, "relays")),
  NATS: rounded(100 * median(each, "nats")),
  "to NATS, kB/s": rounded(median(each, "sent") / 1000),
  "delay, ms": each === direct ? "" : delay(each, 0.5),
  "99th": each === direct ? "" : delay(each, 0.99),
  "slowest, a second": rounded(Math.min(...each.runs.map(({ slowest }) => slowest))),
});
console.table(
  Object.fromEntries(
    Object.values(cases).map((each) => [`${each.count} ${each.how}`, rowOf(each)]),
  ),
);

// Memory is taken from the first round, since a process keeps what it has once used.
const added = options.many - options.few;
const spectatorTime = (median(many, "relays") - median(few, "relays")) / added;
const spectatorHeap = (many.runs[0].heap - few.runs[0].heap) / added;
const replicaTime = (median(few, "relays") - idle - options.few * spectatorTime) / options.relays;
const replicaHeap = (few.runs[0].heap - idleHeap - options.few * spectatorHeap) / options.relays;
const spread = (of) => of.runs.map((run) => rounded(100 * run.owner)).join(" ");
console.log(`the owner in each round: ${spread(few)} and ${spread(many)}
a spectator costs its relay ${rounded(1e6 * spectatorTime)} µs a second and ${rounded(spectatorHeap)} KiB
a replica costs ${rounded(100 * replicaTime)}% of a core and ${rounded(replicaHeap / 1024)} MiB
a feed takes ${rounded(median(many, "sent") / options.relays / 1000)} kB/s`);
// The two runs of a round are neighbours in time, so a machine that drifts affects both.
const ratio = quantile(
  many.runs.map((run, i) => run.owner / few.runs[i].owner),
  0.5,
);
verdict(
  Math.abs(ratio - 1) <= 0.1,
  `${options.many} spectators cost the owner ${ratio.toFixed(3)} times what ${options.few} do`,
);
verdict(median(many, "slowest") >= 0.9 * RATE, "every spectator behind a relay got its snapshots");

await cluster.stop();
await nats.stop();
