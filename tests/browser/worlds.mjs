// Worlds, time, files and links, and what happens when things break.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { rotorwire, startDaemon } from "../support/daemon.mjs";
import { startProxy } from "./proxy.mjs";
import {
  alerted,
  DESKTOP,
  daemonTest,
  drag,
  eventually,
  GREEN,
  isGone,
  launchChromium,
  pair,
  panel,
  press,
  RED,
  resize,
  rig,
  seeHue,
  seeValue,
  titled,
  waitForStatus,
  YELLOW,
} from "./support.mjs";

async function dropFile(page, name, text) {
  const dataTransfer = await page.evaluateHandle(
    ([name, text]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name));
      return transfer;
    },
    [name, text],
  );
  await page.dispatchEvent("#view", "drop", { dataTransfer });
}

test("step, slow motion, resume and reset act on the daemon's world", async () => {
  const { page, script } = await rig.load(pair(2, { velocity: [0, 0.1] }));
  const tick = async () => Number((await script.state()).tick ?? 0);
  await press(page, "Step one tick");
  await eventually(tick, (now) => now === 1);
  const slowed = script.next("changes", ({ speed }) => speed);
  await page.getByLabel("Speed").selectOption("0.25");
  await press(page, "Resume");
  await waitForStatus(page, "Live");
  assert.equal((await slowed).speed, 0.25);
  await eventually(tick, (now) => now > 3);
  await press(page, "Pause");
  await press(page, "Reset");
  await eventually(tick, (now) => now === 0);
  await script.command({ setSpeed: { speed: 1 } });
});

test("the gallery has twenty scenes in 2D to 6D, and opens one as a world beside the others", async () => {
  const { page } = await rig.load({ ...pair(3), name: "Home" });
  await panel(page, "Worlds");
  const cards = await eventually(
    () => page.locator("#gallery li").allTextContents(),
    (all) => all.length >= 20,
  );
  for (const n of [2, 3, 4, 5, 6]) assert.ok(cards.some((text) => text.includes(` ${n}D `)));
  await page.getByRole("button", { name: /^A tesseract, corner first/ }).click();
  await titled(page, "A tesseract, corner first");
  assert.equal(new URL(page.url()).search, "?world=corner-first");
  assert.equal(await page.getByLabel("w in metres").inputValue(), "1.10");

  await panel(page, "Worlds");
  await page.getByRole("button", { name: /^Home 3D default · 2 bodies/ }).click();
  await titled(page, "Home");
  await page.goBack();
  await titled(page, "A tesseract, corner first");
  await rig.script.command({ deleteWorld: { name: "corner-first" } });
  await alerted(page, 'The world "corner-first" was deleted.');
  await titled(page, "Home");
});

test("a dropped file opens as people type it, a wrong one is refused, and a download runs", async () => {
  const { page } = await rig.load(pair(2));
  await dropFile(page, "wrong.json", '{"bodies": [{"ball": {"radius": -1}}]}');
  await alerted(page, /^Could not open wrong\.json: bodies\[0\]\.ball\.radius/);
  await dropFile(page, "cat.png", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
  await alerted(page, "Could not open cat.png: it is not a scene file");

  const typed =
    '\ufeff{ // mine\r\n "name": "<b>Mine</b>", "gravity": [0],\r\n "bodies": [{"box": {"half_extents": [0.1],}, "color": "#ffff00"}]}';
  await dropFile(page, "My scène (1).json", typed);
  await titled(page, "<b>Mine</b>");
  await seeHue(page, YELLOW);
  await panel(page, "Worlds");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Download this world"),
  ]);
  const run = rotorwire("run", await download.path(), "--ticks", "0");
  assert.equal(run.status, 0, run.stderr);
  assert.equal(JSON.parse(run.stdout).bodies[0].mass.toFixed(5), "0.00800");
  await page.goBack();
  await seeHue(page, RED);
});

daemonTest(
  "a link shares the view, also through a proxy's sub-path, and nothing else is loaded",
  async (t) => {
    const { page } = await rig.load(pair(4));
    await drag(page, { x: 200, y: 100 }, 90, 20);
    await page.getByLabel("w in metres").fill("0.9");
    await page.waitForURL(/#w=0\.9&eye=/);
    await seeHue(page, GREEN, isGone);
    const ball = await seeHue(page, RED);

    const { url: proxied, close } = await startProxy(rig.daemon.port);
    t.after(close);
    const friend = await rig.open(DESKTOP, proxied + new URL(page.url()).hash);
    await seeHue(
      friend,
      RED,
      ({ x, y, area }) => Math.hypot(x - ball.x, y - ball.y, area / ball.area - 1) < 0.5,
    );
    await friend.goto(`${proxied}?world=flatland`);
    await titled(friend, "Flatland");
    const loaded = await friend.evaluate(() =>
      performance.getEntriesByType("resource").map(({ name }) => name),
    );
    assert.ok(loaded.length >= 3 && loaded.every((url) => url.startsWith(proxied)), String(loaded));
    await friend.goto(`${proxied}?world=nowhere`);
    await alerted(friend, 'Could not open "nowhere": there is no world of that name');
    await friend.close();
  },
);

daemonTest(
  "the list of worlds has their titles, and keeps the focus while people come",
  async () => {
    const { page, script } = await rig.load(pair(2));
    await script.command({
      createWorld: { name: "lab", scene: { name: "Our lab" }, paused: true },
    });
    await panel(page, "Worlds");
    const row = (clients) =>
      page.getByRole("button", { name: `Our lab 3D lab · 0 bodies · ${clients}` });
    await row("0 clients").focus();
    const visitor = await rig.daemon.connect({ query: { world: "lab" } });
    await row("1 client").and(page.locator(":focus")).waitFor();
    visitor.close();
    await script.command({ deleteWorld: { name: "lab" } });
  },
);

test("a world is deleted from within and without a complaint, and Back does not make it again", async () => {
  const { page, script } = await rig.load({ ...pair(2), name: "Home" });
  const enter = async (title) => {
    await panel(page, "Worlds");
    await page.getByRole("button", { name: title }).first().click();
    await titled(page, title);
  };
  for (const title of ["Flatland", "Home", "Flatland"]) await enter(title);
  await panel(page, "Worlds");
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete flatland");
  await titled(page, "Home");
  await page.getByRole("button", { name: "Delete flatland" }).waitFor({ state: "detached" });
  assert.equal(await page.locator("#error").textContent(), 'The world "flatland" was deleted.');

  await page.evaluate(() => history.go(-2));
  await alerted(page, 'The world "flatland" is no longer there.');
  const { worlds } = (await script.command({ listWorlds: {} })).worlds;
  assert.ok(worlds.every(({ name }) => name !== "flatland"));
});

test("a file with the name of a gallery's scene does not take its place", async () => {
  const { page, script } = await rig.load({ ...pair(2), name: "Base" });
  await dropFile(page, "stack.json", JSON.stringify({ ...pair(2), name: "My stack" }));
  await titled(page, "My stack");
  await panel(page, "Worlds");
  await page.locator("#gallery").getByText("A stack of ten boxes").click();
  await titled(page, "A stack of ten boxes");
  for (const name of ["stack-2", "stack"]) await script.command({ deleteWorld: { name } });
  await titled(page, "Base");
});

daemonTest("a link changes only what it names of the scene's own view", async () => {
  const { page } = await rig.load({ ...pair(3), view: "slice=2d&z=0.9&color=layer" });
  await page.evaluate(() => location.assign("#z=0"));
  await seeValue(page.getByLabel("z in metres"), "0.00");
  // In one task, so that no frame comes between.
  const coloring = await page.getByRole("button", { name: "View" }).evaluate((button) => {
    button.click();
    return document.querySelector("#coloring").value;
  });
  assert.equal(coloring, "layer");
  await page.getByLabel("2D slice", { exact: true }).uncheck();
  await page.waitForURL(/#slice=&z=$/);
  await page.reload();
  await seeHue(page, 12);
  assert.equal(await page.getByRole("slider").count(), 0);
});

test("a hidden tab takes no snapshots, and comes back to the present", async () => {
  const { page, script } = await rig.load({
    ...pair(2, { velocity: [0, 0.025] }),
    allowSleep: false,
  });
  const ball = await seeHue(page, RED);
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await setHidden(true);
  // The page's commands are answered in order, so by then it has unsubscribed.
  await press(page, "Step one tick");
  await rig.body("ball", ({ position }) => position[1] > 0);
  await script.command({ step: { ticks: 600 } });
  await sleep(300);
  assert.ok((await seeHue(page, RED)).y > ball.y - 2);
  await setHidden(false);
  await seeHue(page, RED, ({ y }) => Math.abs(ball.y - y - ball.width / 8) < 4);
});

test("the picture comes back after the WebGL context is lost", async () => {
  const { page } = await rig.load(pair(3));
  const { area } = await seeHue(page, GREEN);
  const loser = await page.evaluateHandle(() =>
    document.querySelector("#view").getContext("webgl2").getExtension("WEBGL_lose_context"),
  );
  await loser.evaluate((extension) => extension.loseContext());
  await waitForStatus(page, "The graphics were reset");
  await loser.evaluate((extension) => extension.restoreContext());
  await waitForStatus(page, "Paused");
  await seeHue(page, GREEN, (box) => box.area === area);
});

daemonTest("without WebGL the page says so, and shows no dead controls", async (t) => {
  const browser = await launchChromium("--disable-3d-apis");
  t.after(() => browser.close());
  const page = await rig.open(DESKTOP, rig.daemon.url, browser);
  await page.getByRole("alert").filter({ hasText: "needs WebGL 2" }).waitFor();
  assert.equal(await page.getByRole("button").count(), 0);
});

daemonTest(
  "the viewer says when the daemon is gone, and makes its world again in the next one",
  async (t) => {
    const { page } = await rig.load(pair(3));
    const mine = JSON.stringify({ ...pair(5, { color: "#ffff00" }), name: "Mine" });
    await dropFile(page, "mine.json", mine);
    await titled(page, "Mine");
    await page.getByLabel("v in metres").fill("0.5");
    await page.waitForURL(/v=0\.5/);
    await page.reload();
    await titled(page, "Mine");
    // It has never seen the file, and waits for the tab that has.
    const friend = await rig.open(DESKTOP, page.url());
    t.after(() => friend.close());
    await titled(friend, "Mine");

    await resize(page, { width: 900, height: 540 });
    await rig.daemon.stop();
    await waitForStatus(page, "No connection: the server is shutting down");
    const [reason, tools] = await Promise.all(
      ["#connection", "#tools"].map((id) => page.locator(id).boundingBox()),
    );
    assert.ok(reason.x + reason.width <= tools.x, "the reason is not under the tools");
    await resize(page, DESKTOP.viewport);
    await panel(page, "Worlds");

    rig.daemon = await startDaemon({}, "--listen", `127.0.0.1:${rig.daemon.port}`);
    await page.locator("#gallery").getByText("Flatland").waitFor();
    await panel(page);
    await waitForStatus(page, "Live");
    await seeHue(page, YELLOW);
    assert.equal(await page.getByLabel("v in metres").inputValue(), "0.50");
    await press(page, "Pause");
    for (const each of [page, friend]) await waitForStatus(each, "Paused");
  },
);
