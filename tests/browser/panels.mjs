// Layers, materials, the palette, and the ways of understanding a world.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  alerted,
  click,
  eventually,
  GREEN,
  isGone,
  isThere,
  MAGENTA,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
  seeValue,
} from "./support.mjs";

/** Of the second colour of the palette. */
const SKY_BLUE = 205;

test("the layer table is edited live, from both ends", async () => {
  const { page, script } = await rig.load(pair(2));
  const name = "<b>orb</b> & co";
  await panel(page, "Layers");
  await page.getByLabel("Name of a new layer").fill(name);
  await press(page, "Add the layer");
  const rule = page.getByLabel(`${name} collides with default`);
  await rule.uncheck();
  await eventually(
    () => rig.scene(),
    ({ layerRules }) => layerRules?.length === 1 && !layerRules[0].collide,
  );
  await script.command({ setLayerRule: { a: "default", b: name, collide: true } });
  await eventually(() => rule.isChecked(), Boolean);
  assert.equal(await page.locator("#layer-table td.pair").count(), 3);
  assert.equal(await page.locator("#tables b").count(), 0);
});

test("a layer can be hidden and coloured by, and found among a thousand", async () => {
  const layers = Array.from({ length: 1000 }, (_, k) => `team${k}`);
  const { page } = await rig.load({ ...pair(2, { layer: "team0" }), layers });
  await panel(page, "Layers");
  await page.getByLabel("Show team0").uncheck();
  await seeHue(page, RED, isGone);
  await page.getByLabel("Show team0").check();
  const ball = await seeHue(page, RED);
  await page.getByLabel("Find layers").fill("default team999");
  await page.getByLabel("team999 collides with default").waitFor();

  await panel(page, "View");
  await page.getByLabel("Colour by").selectOption("layer");
  await seeHue(page, SKY_BLUE, ({ x }) => Math.abs(x - ball.x) < 3);
});

test("the material table sets materials and pairs, and a body takes one", async () => {
  const { page } = await rig.load(pair(2));
  const type = async (label, text) => {
    await page.getByLabel(label).fill(text);
    await page.keyboard.press("Enter");
  };
  await click(page, GREEN);
  await panel(page, "Layers");
  await type("Name of a new material", "rubber");
  await type("friction of rubber", "2");
  await page
    .getByLabel("friction between rubber and default")
    .and(page.getByPlaceholder("1", { exact: true }))
    .waitFor();
  await type("restitution between rubber and default", "0.75");
  await page.getByLabel("Material", { exact: true }).selectOption("rubber");
  const scene = await eventually(
    () => rig.scene(),
    ({ bodies }) => bodies[1].material === "rubber",
  );
  assert.equal(scene.materials.find(({ name }) => name === "rubber").friction, 2);
  assert.deepEqual(
    scene.materialPairs.map(({ friction, restitution }) => [friction, restitution]),
    [[undefined, 0.75]],
  );
});

test("a refusal is shown without the protocol's words, and the table goes back to the truth", async () => {
  const { page } = await rig.load(pair(2));
  await panel(page, "Layers");
  const field = page.getByLabel("restitution of default");
  await field.fill("7");
  await field.blur();
  await alerted(page, "Could not change the material: restitution must be at most 1, but is 7.");
  await seeValue(field, "0");

  await panel(page, "Worlds");
  await page.getByLabel("Your name").fill("名".repeat(24));
  await page.keyboard.press("Enter");
  await alerted(page, "Could not change your name: that is too long.");
  await seeValue(page.getByLabel("Your name"), "");
});

test("a material that is added to a full table is shown", async () => {
  const materials = [..."abcde"].map((name) => ({ name }));
  const { page } = await rig.load({ ...pair(2), materials });
  await panel(page, "Layers");
  await page.getByLabel("Name of a new material").fill("seventh");
  await press(page, "Add the material");
  await page.getByLabel("friction of seventh").waitFor();
  await page.getByText("6 of 7 are shown.").waitFor();
});

test("the inspector shows the rotor and the spin plane by plane, and sets a spin", async () => {
  const box = { rotation: [0, 0, Math.PI / 2], spin: [0, 0, 0, 0, 1.5], velocity: [1, 0, 0, -2] };
  const { page } = await rig.load(pair(4, {}, box));
  await click(page, GREEN);
  for (const text of ["0.71 − 0.71 yz", "1.00, 0.00, 0.00, -2.00", "box · 6.554 kg · id 2"]) {
    await page.getByText(text).waitFor();
  }
  await seeValue(page.getByLabel("yw in radians a second"), "1.50");
  await page.getByLabel("Spin in xz").fill("-3");
  await rig.body(
    "box",
    ({ spin }) => spin.map((rate) => rate.toFixed(2)).join() === "0.00,-3.00,0.00,0.00,1.50,0.00",
  );
});

test("every shape of the palette can be added, is drawn, and can be deleted", async () => {
  for (const dimension of [3, 4]) {
    const { page, script } = await rig.load({ dimension });
    await panel(page, "Add");
    await page.getByRole("button", { name: "Plank" }).waitFor();
    const shapes = await page.locator("#palette button").all();
    for (const shape of shapes) {
      await shape.click();
      // The first colour of the palette, in all the shades of its cells.
      await seeHue(page, 12, undefined, { spread: 50 });
      await script.command({ remove: { body: (await script.state()).bodies[0].id } });
      await seeHue(page, 12, isGone, { spread: 50 });
    }
  }
  const { page } = await rig.load(pair(3));
  await click(page, RED);
  await press(page, "Delete");
  await rig.body("ball", (ball) => !ball);
  await page.locator("#inspector").waitFor({ state: "hidden" });
});

test("the statistics have the energy, its plot, the tick time and the bandwidth", async () => {
  const { page } = await rig.load(pair(3, { mass: 4, velocity: [0, 0.5] }), { paused: false });
  await panel(page, "Stats");
  await page.locator("#kinetic").getByText("0.5 J").waitFor();
  await seeHue(page, 205, ({ width }) => width > 10, { selector: "#energy", minAlpha: 100 });
  for (const id of ["#tick-time", "#bandwidth"]) {
    await eventually(
      () => page.locator(id).textContent(),
      (text) => Number.parseFloat(text) > 0,
    );
  }
});

test("overlays show a velocity, a contact and a joint", async () => {
  const ARROW = 143;
  const { page, script } = await rig.load(pair(2, { velocity: [0, 6] }));
  await script.command({ spawn: { position: [2, -1.1], ball: { radius: 0.3 }, color: "#ffffff" } });
  await panel(page, "View");
  await page.getByLabel("Velocities").check();
  await script.command({ step: { ticks: 1 } });
  const [arrow, ball] = [await seeHue(page, ARROW, isThere), await seeHue(page, RED)];
  assert.ok(Math.abs(arrow.x - ball.x) < 3 && arrow.y < ball.y - ball.width / 4);

  await page.getByLabel("Contacts").check();
  const [contact, box] = [
    await seeHue(page, MAGENTA, ({ area }) => area > 20),
    await seeHue(page, GREEN),
  ];
  assert.ok(Math.hypot(contact.x - box.x, contact.y - box.y - box.width / 2) < 6);

  await script.command({ addJoint: { body: 2, anchor: [2, 0.8] } });
  await page.getByLabel("Joints").check();
  const anchor = await seeHue(page, 50, ({ area }) => area > 20, { spread: 3 });
  assert.ok(Math.hypot(anchor.x - box.x, anchor.y - box.y + box.width / 2) < 6);
});
