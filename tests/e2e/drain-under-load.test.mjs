// A small run of what bench/drain.mjs measures, and the commands that a drain must not put in doubt.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { connect } from "rotorwire";
import { Cluster, eventually, startNats } from "../support/cluster.mjs";
import { drainUnderLoad } from "../support/drain.mjs";
import { spreadOf } from "../support/load.mjs";
import { floating } from "./support.mjs";

let nats;
before(async () => {
  nats = await startNats();
});
after(() => nats.stop());

function clusterFor(t) {
  const cluster = new Cluster(nats);
  t.after(() => cluster.stop());
  return cluster;
}

test("a node that is stopped under load loses no command", async (t) => {
  const plan = { worlds: 6, bodies: 3, restMs: 15, snapshotRate: 20, bySignal: true };
  const { gaps, acknowledged } = await drainUnderLoad(clusterFor(t), plan);
  t.diagnostic(`${acknowledged} commands; gaps between snapshots: ${spreadOf(gaps)}`);
});

test("steps, locksteps and messages go on once each while their world moves", async (t) => {
  const cluster = clusterFor(t);
  const nodes = [await cluster.startNode(floating(1), "--paused"), await cluster.startNode({})];
  const client = await connect(nodes[0].url, { quiet: true });
  t.after(() => client.close());
  let [ticks, isMoving] = [0, true];
  const work = async () => {
    while (isMoving) {
      await Promise.all([client.say({ text: "on" }), client.step({ ticks: 2 })]);
      await client.lockstep({ worlds: ["default"], ticks: 1 }).then(() => ticks++, passOverBusy);
      ticks += 2;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  };
  const move = async () => {
    for (const index of [1, 0, 1]) {
      await cluster.move("default", nodes[index]);
      const before = ticks;
      await eventually("the client has followed", () => ticks > before + 3);
    }
    isMoving = false;
  };
  await Promise.all([work(), move()]);
  assert.equal(Number((await client.getState()).tick), ticks);
});

/** A world that is being handed over cannot be borrowed. */
function passOverBusy(error) {
  if (error.code !== "UNAVAILABLE") throw error;
}
