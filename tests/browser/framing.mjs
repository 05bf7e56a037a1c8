// The viewer inside another site's page, as in a notebook.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { eventually, pair, press, RED, rig, seeHue, waitForStatus } from "./support.mjs";

const KEY = "0123456789abcdef";

/** Opens a page of another origin, and gives the frame in it. */
async function framed(t, address) {
  const site = createServer((_, response) => {
    response.setHeader("Content-Type", "text/html");
    response.end(`<link rel="icon" href="data:,"><iframe src="${address}" width=900 height=500>`);
  }).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  await once(site, "listening");
  await rig.page.goto(`http://localhost:${site.address().port}`);
  return rig.page.frames()[1];
}

test("a page that knows the frame key shows the live viewer, and no other page does", async (t) => {
  const daemon = await serve(t, pair(4), "--paused", "--frame-key", KEY);
  const frame = await framed(t, `${daemon.url}/?frame=${KEY}`);
  await seeHue(frame, RED);
  await waitForStatus(frame, "Paused");
  await press(frame, "Step one tick");
  const script = await daemon.connect();
  await eventually(
    () => script.state(),
    ({ tick }) => tick > 0,
  );

  for (const address of [daemon.url, `${daemon.url}/?frame=${KEY}0`, `${rig.daemon.url}/?frame=`]) {
    const refused = await framed(t, address);
    await eventually(
      () => rig.errors.splice(0).join(),
      (errors) => errors.includes("frame-ancestors"),
    );
    assert.equal(await refused.locator("#view").count(), 0);
  }
});
