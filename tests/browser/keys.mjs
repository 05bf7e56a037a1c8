// Who gets a key: the world after a click, and the control after Tab.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click,
  clickOn,
  DESKTOP,
  daemonTest,
  drawn,
  eventually,
  GREEN,
  pair,
  panel,
  press,
  RED,
  resize,
  rig,
  seeHue,
  waitForStatus,
} from "./support.mjs";

/** A menu of these layers has an entry for each letter that is a shortcut. */
const SCENE = {
  ...pair(3),
  view: "slice=2d",
  layers: ["platform", "net", "floor", "quay", "edge"],
};

/** These tests draw many pictures, so they take the smallest window that is not a phone's. */
async function loadSmall(t, scene) {
  await resize(rig.page, { width: 644, height: 484 });
  t.after(() => resize(rig.page, DESKTOP.viewport));
  return rig.load(scene);
}

/** Runs the action, and fails if that operates any control. */
async function sparingControls(page, action) {
  await page.evaluate(() => {
    window.operated = [];
    window.onclick = window.oninput = ({ target }) => window.operated.push(target.outerHTML);
  });
  await action();
  assert.deepEqual(await page.evaluate(() => window.operated), []);
}

/** Each key, and how to read what it changes. */
function shortcutsOf({ page, script }) {
  const attribute = (id, name) => () => page.locator(id).getAttribute(name);
  const slice = () => page.getByLabel("z in metres").inputValue();
  const picture = async () => (await seeHue(page, RED, Boolean)).area;
  const state = () => script.state();
  return [
    ["n", () => page.locator("#inspector:visible #body-name").allTextContents()],
    ["ArrowUp", async () => (await state()).momentum[1]],
    [" ", attribute("#pause", "aria-label")],
    [".", attribute("#pause", "aria-label")],
    ["2", attribute("#flick", "aria-pressed")],
    ["3", attribute("#spin", "aria-pressed")],
    ["1", attribute("#grab", "aria-pressed")],
    ["e", slice],
    ["q", slice],
    ["f", attribute("#follow", "aria-pressed")],
    ["Home", attribute("#follow", "aria-pressed")],
    ["-", picture],
    ["+", picture],
    ["p", picture],
  ];
}

for (const [kind, panelName, find] of [
  ["a button", undefined, (page) => page.getByRole("button", { name: "Stats" })],
  ["a menu", undefined, (page) => page.getByLabel("Layer", { exact: true })],
  ["a checkbox", "View", (page) => page.getByLabel("Contacts")],
  ["a slider", undefined, (page) => page.getByLabel("Slice along z")],
]) {
  test(`after a click on ${kind}, each shortcut acts on the world`, async (t) => {
    const { page } = await loadSmall(t, SCENE);
    await click(page, GREEN);
    await panel(page, panelName);
    for (const [key, read] of shortcutsOf(rig)) {
      await clickOn(find(page));
      await drawn(page);
      const before = String(await read());
      await sparingControls(page, async () => {
        await page.keyboard.press(key);
        await eventually(read, (now) => String(now) !== before);
      });
    }
    await clickOn(find(page));
    await page.keyboard.press("Backspace");
    await page.keyboard.press("n");
    await clickOn(find(page));
    await page.keyboard.press("Delete");
    await rig.body("box", (box) => !box);
    assert.ok(await rig.body("ball"), "Backspace deletes nothing");
  });
}

test("after a click on any control, Space pauses or resumes and does nothing else", async (t) => {
  const { page } = await loadSmall(t, {
    ...pair(3, { locked: { axes: [0, 1, 2] } }),
    view: "slice=2d",
  });
  const pause = page.locator("#pause");
  const tryAll = async (part, except = "#none") => {
    const selector = `:is(button, select, [type=checkbox], [type=range]):not(${except}):visible`;
    await drawn(page);
    const controls = page.locator(part).locator(selector);
    assert.ok((await controls.count()) > 0, part);
    // Counted each time, since a switch may hide others.
    for (let index = 0; index < (await controls.count()); index++) {
      await clickOn(controls.nth(index));
      const before = await pause.getAttribute("aria-label");
      await sparingControls(page, async () => {
        await page.keyboard.press(" ");
        await pause.and(page.getByLabel(before === "Pause" ? "Resume" : "Pause")).waitFor();
      });
    }
  };
  await click(page, RED);
  await tryAll("#inspector", "#deselect, #disable, #delete");
  await press(page, "Deselect");
  for (const [name, part] of [
    ["View", "#look"],
    ["Layers", "#tables"],
  ]) {
    await panel(page, name);
    await tryAll(part, "[type=submit]");
  }
  await tryAll("header, #slice", "#pause, #step, #reset");
  // Last, since what it adds goes on moving.
  await panel(page, "Add");
  await tryAll("#add");
});

test("a control that was reached by Tab keeps its keys", async () => {
  const { page } = await rig.load(pair(4));
  await click(page, GREEN);
  const tabTo = async (control) => {
    await eventually(async () => {
      await page.keyboard.press("Tab");
      return control.evaluate((each) => each === document.activeElement);
    }, Boolean);
  };
  await page.getByRole("button", { name: "Help" }).focus();
  await tabTo(page.getByRole("button", { name: "Follow" }));
  await page.keyboard.press(" ");
  await page.getByRole("button", { name: "Follow", pressed: true }).waitFor();
  await tabTo(page.getByLabel("Spin in xy"));
  await page.keyboard.press("Delete");
  await page.keyboard.press("ArrowRight");
  const { velocity } = await rig.body("box", ({ spin }) => spin[0] > 0);
  assert.deepEqual(velocity, [0, 0, 0, 0]);
  await waitForStatus(page, "Paused");
});

daemonTest("the arrows move the camera before anything has been clicked", async () => {
  const { page } = await rig.load(pair(2));
  await page.reload();
  const ball = await seeHue(page, RED);
  await page.keyboard.press("ArrowRight");
  await seeHue(page, RED, ({ x }) => x < ball.x - 5);
});
