// Drains a node of a cluster under load, and fails if a command is lost or a world pauses for 1 s.
// Usage: node bench/drain.mjs [--worlds 100] [--bodies 20] [--rest-ms 200] [--nats 3] [--by-command]
import { readdirSync } from "node:fs";
import { setPriority } from "node:os";
import { parseArgs } from "node:util";
import { Cluster, startNats } from "../tests/support/cluster.mjs";
import { drainUnderLoad } from "../tests/support/drain.mjs";
import { spreadOf } from "../tests/support/load.mjs";

const TARGET_MS = 1000;
const SNAPSHOT_RATE = 10;
const SERVERS_NICENESS = 15;

const { values } = parseArgs({
  options: {
    worlds: { type: "string", default: "100" },
    bodies: { type: "string", default: "20" },
    "rest-ms": { type: "string", default: "200" },
    nats: { type: "string", default: "3" },
    "by-command": { type: "boolean", default: false },
  },
});

/**
 * All clients share one thread, and stand for other machines. Among the servers' dozens of threads
 * it would wait for a core, and that would be measured as their delay.
 */
function yieldToClients(server) {
  for (const thread of readdirSync(`/proc/${server.process.pid}/task`))
    setPriority(Number(thread), SERVERS_NICENESS);
  return server;
}

class YieldingCluster extends Cluster {
  async startNode(...args) {
    return yieldToClients(await super.startNode(...args));
  }
}

const nats = await startNats({ servers: Number(values.nats) });
nats.servers.forEach(yieldToClients);
const cluster = new YieldingCluster(nats);
try {
  const { took, standstills, gaps, waits, acknowledged } = await drainUnderLoad(cluster, {
    worlds: Number(values.worlds),
    bodies: Number(values.bodies),
    restMs: Number(values["rest-ms"]),
    snapshotRate: SNAPSHOT_RATE,
    bySignal: !values["by-command"],
  });
  console.log(`${values.worlds} worlds were handed over in ${Math.round(took)} ms`);
  console.log(`${acknowledged} commands were acknowledged, each applied once, and none refused`);
  console.log(`a world stood still, by its ticks: ${spreadOf(standstills)}`);
  console.log(`a world's longest gap, at ${SNAPSHOT_RATE} snapshots a second: ${spreadOf(gaps)}`);
  console.log(`a world's slowest reply: ${spreadOf(waits)}`);
  if (Math.max(...standstills, ...gaps, ...waits) >= TARGET_MS) {
    for (const node of cluster.nodes) process.stderr.write(node.stderr);
    process.exitCode = 1;
  }
} finally {
  for (const node of cluster.nodes) node.process.kill("SIGKILL");
  await nats.stop();
}
