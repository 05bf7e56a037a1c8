// A tap in front of a real NATS server answers as other versions do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Cluster, enter, eventually, startNats } from "../support/cluster.mjs";
import { startTap } from "../support/nats-tap.mjs";
import { assertRefused, ball, fetchFrom, floating, namesOf } from "./support.mjs";

async function startTapped(t) {
  const nats = await startNats();
  const tap = await startTap(nats.servers[0].port);
  const cluster = new Cluster(tap);
  t.after(() => cluster.stop().finally(tap.stop).finally(nats.stop));
  return { tap, cluster };
}

test("a NATS server that is too old to sync is refused, also after a reconnection", async (t) => {
  const { tap, cluster } = await startTapped(t);
  const advice = /older than 2\.10\.23.*upgrade every NATS server.*sync_interval: always/;
  for (tap.version of ["2.9.10", "2.10.22"]) await assert.rejects(cluster.startNode({}), advice);
  assert.match((await cluster.attempt("token", "create", "--role", "admin")).stderr, advice);

  tap.version = "2.10.23";
  const node = await cluster.startNode(floating(1), "--paused");
  const client = await node.connect();
  tap.version = "2.9.10";
  tap.cut();
  await eventually("the log has the advice", () => advice.test(node.stderr));
  await assertRefused(client, { spawn: ball({ name: "refused" }) }, "UNAVAILABLE", advice);
  assert.equal((await fetchFrom(node, "/readyz")).status, 503);

  tap.version = "2.11.0";
  tap.cut();
  await eventually(
    "readiness is back",
    async () => (await fetchFrom(node, "/readyz")).status === 200,
  );
  await client.command({ spawn: ball({ name: "taken" }) });
  assert.deepEqual(await namesOf(client), ["taken"]);
});

test("a write is tried again while NATS has an earlier one in flight", async (t) => {
  const { tap, cluster } = await startTapped(t);
  const client = await (await cluster.startNode(floating(1), "--paused")).connect();
  const names = ["a", "b"];
  for (const [i, code] of [10158, 10164].entries()) {
    tap.refusals = [code, code];
    await client.command({ spawn: ball({ name: names[i] }) });
    assert.deepEqual(tap.refusals, []);
    tap.refusals = [code, code];
    await client.command({ fork: { name: names[i] } });
  }
  assert.deepEqual(await namesOf(await enter(cluster.nodes[0], "b")), names);
});
