// A newcomer's first minutes, with a friend on a phone.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  assertAccessible,
  click,
  drag,
  drawn,
  eventually,
  GREEN,
  hold,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
  swipe,
  waitForStatus,
} from "./support.mjs";

const DEMO = JSON.parse(readFileSync(new URL("../../scenes/demo.json", import.meta.url)));
const TESSERACT_HUE = 9;

test("a newcomer kicks the tesseract and drops it through the platform, and all see it", async () => {
  const { page, script } = await rig.load(DEMO);
  const phone = await rig.phone();
  const platformHeight = (await rig.body("platform")).position[1];
  const inTheAir = await seeHue(page, TESSERACT_HUE);
  await script.command({ step: { ticks: 240 } });
  await page.getByText(DEMO.description).filter({ visible: true }).waitFor();

  const onPlatform = await seeHue(page, TESSERACT_HUE, ({ y }) => y > inTheAir.y + 15);
  await press(page, "Flick");
  await drag(page, onPlatform, 0, -30);
  await rig.body("tesseract", ({ velocity }) => velocity[1] > 1);
  await script.command({ step: { ticks: 120 } });
  assert.ok((await rig.body("tesseract")).position[1] > platformHeight, "it lands there again");

  await press(page, "Grab");
  await click(page, TESSERACT_HUE);
  // A slow phone may still be showing an earlier tick.
  const tap = async () => {
    const seen = await seeHue(phone, TESSERACT_HUE);
    await phone.touchscreen.tap(seen.x, seen.y);
    await drawn(phone);
    return phone.locator("#body-name").textContent();
  };
  await eventually(tap, (name) => name === "tesseract");
  await page.getByLabel("Layer", { exact: true }).selectOption("ghost");
  await phone.getByText("Passes through platform.").waitFor();
  assert.equal(await phone.getByLabel("Layer", { exact: true }).inputValue(), "ghost");
  const before = await seeHue(phone, TESSERACT_HUE);

  await press(page, "Resume");
  await rig.body("tesseract", ({ position }) => position[1] < platformHeight / 2);
  await script.command({ pause: { paused: true } });
  await waitForStatus(page, "Paused");
  await seeHue(page, TESSERACT_HUE, ({ y }) => y > onPlatform.y + 40);
  await seeHue(phone, TESSERACT_HUE, ({ y }) => y > before.y + 20);
});

test("two browsers see each other's names on what they hold, also from before one came, and each other's throws", async () => {
  const { page, script } = await rig.load(pair(4));
  const name = "<i>Ada</i>";
  await panel(page, "Worlds");
  await page.getByLabel("Your name").fill(name);
  await panel(page);
  await hold(page, await seeHue(page, RED), 0, 10);
  const phone = await rig.phone();
  await phone.locator("#tags").getByText(name).waitFor();
  await page.mouse.up();
  await phone.locator("#tags").getByText(name).waitFor({ state: "detached" });

  for (const [thrower, device, watcher, hue, body] of [
    [page, "mouse", phone, RED, "ball"],
    [phone, "touch", page, GREEN, "box"],
  ]) {
    const seen = await seeHue(thrower, hue);
    await swipe(thrower, seen, 0, -seen.width / 7, device);
    const { velocity } = await rig.body(body, ({ velocity }) => velocity[1] > 1);
    assert.ok(Math.abs(velocity[0]) < velocity[1] / 4, "it flies the way that it was thrown");
    const before = await seeHue(watcher, hue);
    await script.command({ step: { ticks: 20 } });
    await seeHue(watcher, hue, ({ y }) => y < before.y - before.width / 5);
  }
});

test("every panel passes axe-core and fits the screen, on a desktop and on a phone", async () => {
  const { page } = await rig.load({ ...DEMO, name: "Panels" });
  for (const viewer of [page, await rig.phone()]) {
    await viewer.getByRole("heading", { name: "Panels" }).waitFor();
    await viewer.locator("#view").press("n");
    for (const name of [undefined, "Worlds", "Add", "View", "Layers", "Stats", "Help"]) {
      await panel(viewer, name);
      if (name === "Worlds") await viewer.getByRole("button", { name: /Flatland/ }).waitFor();
      // The first round takes in the whole page. A panel changes only itself and its button.
      await assertAccessible(viewer, name && "nav, #sheets > :not(#inspector)");
      const { width, height } = viewer.viewportSize();
      const boxes = await viewer
        .locator("header > *, .panel")
        .filter({ visible: true })
        .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
      assert.ok(boxes.length > 4);
      for (const { left, right, bottom } of boxes) {
        assert.ok(left >= 0 && right <= width && bottom <= height, name);
      }
    }
  }
  await page.keyboard.press("Escape");
});
