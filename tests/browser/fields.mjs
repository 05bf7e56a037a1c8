// A field or a menu commits only what the user meant.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  alerted,
  click,
  clickOn,
  eventually,
  GREEN,
  pair,
  panel,
  rig,
  seeHue,
  seeValue,
  waitForStatus,
} from "./support.mjs";

async function type(field, text, key) {
  await field.fill(text);
  await field.press(key);
}

test("a material takes a whole number or none, and its arrows make small steps", async () => {
  const materials = [{ name: "default", restitution: 0.5 }];
  const { page } = await rig.load({ ...pair(2), materials });
  const hasRestitution = (value) =>
    eventually(
      () => rig.scene(),
      ({ materials }) => Math.abs(materials[0].restitution - value) < 1e-6,
    );
  await panel(page, "Layers");
  const field = page.getByLabel("restitution of default");
  await type(field, "0.2", "Escape");
  await seeValue(field, "0.5");
  await type(field, "0.9-", "Enter");
  await alerted(page, '"0.9-" is not a number.');
  await seeValue(field, "0.5");
  await field.press("ArrowUp");
  await hasRestitution(0.55);
  await type(field, "0,7", "Enter");
  await hasRestitution(0.7);
  await seeValue(field, "0.7");
  await page.keyboard.press(" ");
  await waitForStatus(page, "Live");
});

test("a letter that follows a choice by pointer is a shortcut, and no second choice", async () => {
  const { page } = await rig.load({ ...pair(3), layers: ["ghost", "platform"] });
  await click(page, GREEN);
  const menu = page.getByLabel("Layer", { exact: true });
  await clickOn(menu);
  await menu.selectOption("ghost");
  await rig.body("box", ({ layer }) => layer === "ghost");
  await page.keyboard.press("p");
  await seeHue(page, GREEN, ({ area }) => area < 5000);
  await page.keyboard.press("ArrowUp");
  assert.equal((await rig.body("box", ({ velocity }) => velocity[1] > 1)).layer, "ghost");
});

test("a box that has the focus stays up to date, and Escape takes back what was typed", async () => {
  const { page, script } = await rig.load(pair(4));
  await click(page, GREEN);
  const spin = page.getByLabel("xy in radians a second");
  await spin.click();
  await script.command({ changeBody: { id: 2, spin: [3] } });
  await seeValue(spin, "3.00");
  await type(spin, "5", "Escape");
  await seeValue(spin, "3.00");
  await type(page.getByLabel("xz in radians a second"), "-1", "Enter");
  assert.equal((await rig.body("box", ({ spin }) => spin[1] < -0.9)).spin[0].toFixed(2), "3.00");

  const slice = page.getByLabel("w in metres");
  await type(slice, "0.4", "Escape");
  await seeValue(slice, "0.00");
  await slice.fill("0.3");
  await page.evaluate(() => location.assign("#w=0.6"));
  await seeValue(slice, "0.60");
});
