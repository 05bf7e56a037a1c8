// The viewer in front of a cluster.
import assert from "node:assert/strict";
import { test } from "node:test";
import { crash } from "../e2e/support.mjs";
import { Cable } from "../support/cable.mjs";
import { Cluster, startNats } from "../support/cluster.mjs";
import { DESKTOP, eventually, pair, press, RED, rig, seeHue, waitForStatus } from "./support.mjs";

test("the viewer goes on through a failover, and the step that it had sent is taken once", async (t) => {
  const nats = await startNats();
  const cluster = new Cluster(nats, { lease: 1000 });
  t.after(() => cluster.stop().finally(() => nats.stop()));
  const scene = { ...pair(2, { velocity: [0, 60] }), view: "eye=0,0,10&at=0,0,0" };
  const [owner, other] = [await cluster.startNode(scene, "--paused"), await cluster.startNode({})];
  const balancer = await Cable.lay(t, owner.port);
  const page = await rig.open(DESKTOP, balancer.url);
  t.after(() => page.close());
  await waitForStatus(page, "Paused");
  const ball = await seeHue(page, RED);

  const witness = await owner.connect();
  balancer.mute();
  await press(page, "Step one tick");
  await eventually(
    () => witness.state(),
    ({ tick }) => tick === "1",
  );
  await witness.command({ pause: { paused: true } }); // after which the step is durable
  balancer.target = other.port;
  await crash(owner);

  await seeHue(page, RED, ({ y }) => y < ball.y - ball.width / 4);
  await waitForStatus(page, "Paused");
  await page.getByLabel("Speed").selectOption("0.25"); // which comes after the step that is resent
  const late = await eventually(
    () => other.connect(),
    ({ welcome }) => welcome.speed === 0.25,
  );
  assert.equal(late.welcome.tick, "1");
  assert.equal(await page.getByText("Could not").count(), 0);
});
