// What a cluster costs for each world and each command, beside a daemon alone, and how long a dead
// node's worlds take to run again.
// Usage: node bench/cluster/worlds.mjs [--worlds 100] [--seconds 5]
import { setTimeout as sleep } from "node:timers/promises";
import { Cluster, eventually, startNats } from "../../tests/support/cluster.mjs";
import { scratchFile, startDaemon } from "../../tests/support/daemon.mjs";
import { streamInfo } from "../../tests/support/nats-client.mjs";
import { heapKilobytes, processorSeconds, quantile, readOptions } from "../support.mjs";

const { worlds, seconds } = readOptions({ worlds: 100, seconds: 5 });
const COMMANDS = 1000;

/** Boxes that spin apart from each other: they never sleep, and cost the engine little. */
const scene = {
  dimension: 3,
  gravity: [0],
  bodies: Array.from({ length: 20 }, (_, i) => ({
    box: { halfExtents: [0.5] },
    position: [3 * i],
    spin: [1],
  })),
};
// So that the measurement holds one checkpoint of each world.
const args = ["--checkpoint-interval", String(seconds)];

const total = (measure, servers) =>
  servers.reduce((sum, { process }) => sum + measure(process.pid), 0);

/** The processor time that `work` takes of the daemon and of all NATS servers, for each of `units`. */
async function microseconds(daemon, servers, units, work) {
  const read = () => [[daemon], servers].map((each) => total(processorSeconds, each));
  const before = read();
  await work();
  return read().map((time, i) => Math.round((1e6 * (time - before[i])) / units));
}

async function measureCommands(daemon, servers) {
  const client = await daemon.connect({ query: { quiet: "true" } });
  const delays = [];
  const [node, nats] = await microseconds(daemon, servers, COMMANDS, async () => {
    for (let i = 0; i < COMMANDS; i++) {
      const start = performance.now();
      await client.command({ impulse: { body: 1, linear: [0.001] } });
      delays.push(performance.now() - start);
    }
  });
  const [median, worst] = [0.5, 0.99].map((share) => quantile(delays, share).toFixed(2));
  return `a command: ${median} ms (99%: ${worst}), ${node} µs of the node, ${nats} µs of NATS`;
}

async function measureWorlds(daemon, servers) {
  const client = await daemon.connect({ query: { quiet: "true" } });
  const memory = total(heapKilobytes, [daemon]);
  const start = performance.now();
  for (let i = 0; i < worlds; i++) await client.command({ createWorld: { name: `w${i}`, scene } });
  const creation = ((performance.now() - start) / worlds).toFixed(1);
  const [node, nats] = await microseconds(daemon, servers, worlds * seconds, () =>
    sleep(1000 * seconds),
  );
  const kilobytes = Math.round((total(heapKilobytes, [daemon]) - memory) / worlds);
  return `a world: made in ${creation} ms, ${kilobytes} KiB, each second ${node} µs of the node and ${nats} µs of NATS`;
}

async function measure(title, daemon, servers = []) {
  console.log(title);
  console.log(`  ${await measureCommands(daemon, servers)}`);
  console.log(`  ${await measureWorlds(daemon, servers)}`);
}

async function runningWorlds(node) {
  const text = await (await fetch(`${node.url}/metrics`)).text();
  return Number(/^rotorwire_worlds (\d+)/m.exec(text)[1]);
}

for (const [title, ...storage] of [["alone"], ["with --data", "--data", scratchFile("data")]]) {
  const daemon = await startDaemon(scene, ...args, ...storage);
  await measure(title, daemon);
  await daemon.stop();
}

const nats = await startNats({ servers: 3 });
const cluster = new Cluster(nats);
const first = await cluster.startNode(scene, ...args);
await measure("on three NATS servers", first, nats.servers);
const volumes = await Promise.all(cluster.volumes.map((name) => streamInfo(nats.servers[0], name)));
const stored = volumes.reduce((sum, { state }) => sum + state.bytes, 0);
console.log(`  stored: ${(stored / worlds / 1024).toFixed(1)} KiB a world, on each server`);
const resident = total(heapKilobytes, nats.servers) / nats.servers.length / 1024;
console.log(`  a NATS server's memory: ${Math.round(resident)} MiB`);

const successor = await cluster.startNode(scene, ...args);
first.process.kill("SIGKILL");
const death = performance.now();
for (const count of [1, worlds + 1]) {
  await eventually("the worlds run again", async () => (await runningWorlds(successor)) >= count);
  const elapsed = ((performance.now() - death) / 1000).toFixed(2);
  console.log(
    `  after kill -9, ${count} of ${worlds + 1} worlds run on one other node in ${elapsed} s`,
  );
}
await cluster.stop();
await nats.stop();
