// Drains a node whose worlds are all being changed, through itself and through the other nodes.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "rotorwire";
import { eventually } from "./cluster.mjs";
import { EMPTY_SPACE, sumOf, Worker } from "./load.mjs";

function sceneWith(bodies) {
  const drifting = (_, i) => ({ ball: { radius: 0.5 }, position: [2 * i, 9], velocity: [0, 0.1] });
  return { ...EMPTY_SPACE, bodies: Array.from({ length: bodies }, drifting) };
}

/** While there is no other node, they all come to this one. */
async function createWorlds(node, names, scene) {
  const founder = await connect(node.url, { quiet: true });
  await Promise.all(names.map((name) => founder.createWorld({ name, scene }))).finally(() =>
    founder.close(),
  );
}

/** Keeps the longest time between two snapshots of rising ticks. */
async function watchTicks(client, rate) {
  await client.subscribe({ rate, compact: false });
  const watch = { longestGap: 0, tick: 0n, at: performance.now() };
  client.on("snapshot", ({ tick }) => {
    if (tick <= watch.tick) return;
    const now = performance.now();
    Object.assign(watch, { longestGap: Math.max(watch.longestGap, now - watch.at), tick, at: now });
  });
  return watch;
}

/**
 * Throws if a command is refused, lost or applied twice. Times are in milliseconds, and `pauses` and
 * `waits` have one for each world.
 * @param {import("./cluster.mjs").Cluster} cluster with no nodes yet
 * @param {{worlds: number, bodies: number, restMs: number, snapshotRate: number, bySignal: boolean}} plan
 */
export async function drainUnderLoad(cluster, { worlds, bodies, restMs, snapshotRate, bySignal }) {
  const names = Array.from({ length: worlds }, (_, i) => `world-${i}`);
  const drained = await cluster.startNode(EMPTY_SPACE);
  await createWorlds(drained, names, sceneWith(bodies));
  const nodes = [drained, await cluster.startNode({}), await cluster.startNode({})];
  const addressesFrom = (index) => nodes.map((_, i) => nodes[(index + i) % 3].url);
  const [workers, watches] = [[], []];
  try {
    for (const [index, world] of names.entries()) {
      workers.push(await Worker.hire("w", addressesFrom(index), { world }));
      watches.push(await watchTicks(workers[index].client, snapshotRate));
    }
    for (const worker of workers) worker.start(2, restMs);
    await sleep(5 * restMs);
    for (const worker of workers) worker.longestWait = 0;
    for (const watch of watches) watch.longestGap = 0;

    const start = performance.now();
    await (bySignal ? drained.stop() : cluster.run("cluster", "drain", drained.name));
    const end = performance.now();
    const before = workers.map((worker) => worker.acknowledged);
    const goesOn = (worker, i) => worker.acknowledged + worker.refused > before[i] + 2;
    await eventually(
      "all go on",
      () => workers.every(goesOn) && watches.every(({ at }) => at > end),
    );
    const pauses = watches.map((watch) => watch.longestGap);
    await Promise.all(workers.map((worker) => worker.check()));

    assert.equal(sumOf(workers, "refused"), 0);
    assert.ok(
      workers.every((worker) => worker.disconnections > 0),
      "every world has moved",
    );
    const waits = workers.map((worker) => worker.longestWait);
    return { took: end - start, pauses, waits, acknowledged: sumOf(workers, "acknowledged") };
  } finally {
    for (const worker of workers) worker.close();
  }
}
