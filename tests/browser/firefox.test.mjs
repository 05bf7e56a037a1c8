// The main tests again, in Firefox, over TLS behind a proxy's sub-path, and in a cluster whose world
// moves to the other node after each of them.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { certify } from "../support/certificates.mjs";
import { Cluster, enter, startNats } from "../support/cluster.mjs";
import { startProxy } from "./proxy.mjs";
import {
  click,
  DESKTOP,
  drag,
  GREEN,
  isGone,
  launchFirefox,
  pair,
  press,
  RED,
  rig,
  seeHue,
} from "./support.mjs";

let nats, cluster, proxy;
let moves = 0;

async function moveWorld() {
  await cluster.move("default", cluster.nodes[++moves % 2]);
  rig.script.close();
  rig.script = await enter(rig.daemon);
}

before(async () => {
  [rig.browser, nats] = await Promise.all([launchFirefox(), startNats()]);
  cluster = new Cluster(nats);
  const access = ["--paused", "--anonymous=admin", "--trusted-proxy=127.0.0.1"];
  rig.daemon = await cluster.startNode({}, ...access);
  await cluster.startNode({}, ...access);
  rig.script = await enter(rig.daemon);
  proxy = await startProxy(rig.daemon.port, certify("proxy"));
  rig.page = await rig.open({ ...DESKTOP, ignoreHTTPSErrors: true }, proxy.url);
});
afterEach(async () => {
  assert.deepEqual(rig.errors.splice(0), []);
  await moveWorld();
});
after(async () => {
  await rig.browser?.close();
  proxy?.close();
  await cluster?.stop().finally(nats.stop);
});

test("the view and the way back from a delete outlast a move of the world", async () => {
  const { page } = await rig.load(pair(4));
  await drag(page, { x: 480, y: 100 }, 60, 20);
  await click(page, GREEN);
  await press(page, "Delete");
  await seeHue(page, GREEN, isGone);
  const ball = await seeHue(page, RED);
  await moveWorld();
  await rig.script.command({ spawn: { ball: { radius: 0.01 } } });
  await page.getByText("2 bodies").waitFor({ state: "attached" });
  await press(page, "Undo");
  await seeHue(page, GREEN);
  await seeHue(page, RED, ({ x, y }) => Math.hypot(x - ball.x, y - ball.y) < 2);
});

for (const topic of ["touching", "fields", "undo"]) {
  await import(`./${topic}.mjs`);
}
