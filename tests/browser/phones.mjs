// The whole world, and all the controls, on a small screen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, GREEN, PHONE, pair, panel, RED, resize, rig, seeHue } from "./support.mjs";

const SIDEWAYS = { width: PHONE.viewport.height, height: PHONE.viewport.width };

/** Waits until the ball and the box are both whole, which makes the ball as wide as it is high. */
async function seePair(page) {
  const isRound = ({ width, top, bottom }) => width > 20 && Math.abs(width - (bottom - top)) <= 4;
  const ball = await seeHue(page, RED, isRound);
  await seeHue(page, GREEN, ({ area }) => area > 0.7 * ball.area);
}

test("a desktop's link shows all that it saw on a phone, also when that is turned", async () => {
  const { page } = await rig.load(pair(2));
  await drag(page, { x: 480, y: 80 }, 10, 0);
  await page.waitForURL(/eye=/);
  const phone = await rig.phone();
  await phone.goto(page.url());
  await phone.waitForURL(/eye=/);
  await seePair(phone);

  await resize(phone, SIDEWAYS);
  await phone.locator("#view").press("Home");
  await phone.keyboard.press("+");
  await seeHue(phone, RED, ({ width }) => width > 150);
  await resize(phone, PHONE.viewport);
  await seeHue(phone, RED, ({ width }) => width < 130);
  await seePair(phone);
});

test("on a phone no panel covers the world, and every control suits a finger", async () => {
  await rig.load({ ...pair(3), view: "slice=2d" });
  const phone = await rig.phone();
  const { x, y } = await seeHue(phone, GREEN);
  await phone.touchscreen.tap(x, y);
  await phone.locator("#inspector").waitFor();
  for (const [size, name] of [[PHONE.viewport], [PHONE.viewport, "View"], [SIDEWAYS, "Help"]]) {
    await resize(phone, size);
    await panel(phone, name);
    await seePair(phone);
    const [view, sheet] = await Promise.all(
      ["#view", "#sheets > :visible"].map((part) => phone.locator(part).boundingBox()),
    );
    assert.ok(view.y + view.height <= sheet.y + 1 || view.x + view.width <= sheet.x + 1, name);
    const heights = await phone
      .locator(":is(button, select, [type=range], label:has(input)):visible")
      .evaluateAll((controls) => controls.map(({ offsetHeight }) => offsetHeight));
    assert.ok(Math.min(...heights) >= 44, `${name}: ${heights}`);
  }
  assert.doesNotMatch(await phone.locator("#help").innerText(), /Shift|Escape|scroll|wheel/);
});
