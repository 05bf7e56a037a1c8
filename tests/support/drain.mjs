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

/**
 * Keeps the longest time between two snapshots of rising ticks, and in `lag` how far the world's time
 * is behind the clock by the least delayed of them.
 */
async function watchTicks(client, rate) {
  await client.subscribe({ rate, compact: false });
  const watch = { longestGap: 0, lag: Infinity, tick: 0n, at: performance.now() };
  client.on("snapshot", ({ tick }) => {
    if (tick <= watch.tick) return;
    const now = performance.now();
    watch.lag = Math.min(watch.lag, now - (1000 * Number(tick)) / client.world.tickRate);
    Object.assign(watch, { longestGap: Math.max(watch.longestGap, now - watch.at), tick, at: now });
  });
  return watch;
}

/**
 * Throws if a command is refused, lost or applied twice. Times are in milliseconds, and for each
 * world there is one of `standstills`, the time that it lost, of `gaps` and of `waits`.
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

    const lags = watches.map((watch) => watch.lag);
    const start = performance.now();
    await (bySignal ? drained.stop() : cluster.run("cluster", "drain", drained.name));
    const end = performance.now();
    const before = workers.map((worker) => worker.acknowledged);
    const goesOn = (worker, i) => worker.acknowledged + worker.refused > before[i] + 2;
    await eventually(
      "all go on",
      () => workers.every(goesOn) && watches.every(({ at }) => at > end),
    );
    for (const watch of watches) watch.lag = Infinity;
    await sleep(5000 / snapshotRate);
    await eventually("all have ticked again", () => watches.every(({ lag }) => lag < Infinity));
    const gaps = watches.map((watch) => watch.longestGap);
    const standstills = watches.map((watch, i) => watch.lag - lags[i]);
    await Promise.all(workers.map((worker) => worker.check()));

    assert.equal(sumOf(workers, "refused"), 0);
    assert.ok(
      workers.every((worker) => worker.disconnections > 0),
      "every world has moved",
    );
    const waits = workers.map((worker) => worker.longestWait);
    const acknowledged = sumOf(workers, "acknowledged");
    return { took: end - start, standstills, gaps, waits, acknowledged };
  } finally {
    for (const worker of workers) worker.close();
  }
}
