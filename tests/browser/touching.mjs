import assert from "node:assert/strict";
import { test } from "node:test";
import { assertNear } from "../e2e/support.mjs";
import {
  click,
  daemonTest,
  drag,
  eventually,
  GREEN,
  hold,
  isGone,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
  swipe,
} from "./support.mjs";

const stateOnce = (test) => eventually(() => rig.script.state(), test);

test("a held body goes with the pointer against gravity, and falls when it is let go", async () => {
  const scene = { ...pair(2), gravity: [0, -9.81] };
  scene.bodies.push({ kind: "STATIC", position: [0, -1], halfSpace: {} });
  const { page } = await rig.load(scene, { paused: false });
  const ball = await seeHue(page, RED);
  await hold(page, ball, 0, -ball.width / 2);
  await rig.body(
    "ball",
    ({ position: [x, y], velocity }) => Math.hypot(x + 2, y - 1, ...velocity) < 0.3,
  );
  await page.mouse.up();
  await rig.body("ball", ({ position }) => position[1] < 0.05);
});

test("the wheel carries a held body along w, and the slice with it", async () => {
  const { page } = await rig.load(pair(4), { paused: false });
  await hold(page, await seeHue(page, RED), 0, 0);
  await page.mouse.wheel(0, -2500);
  const w = await eventually(
    async () => Number(await page.getByLabel("w in metres").inputValue()),
    (w) => w > 1,
  );
  await rig.body("ball", ({ position }) => Math.abs(position[3] - w) < 0.05);
  await page.mouse.up();
  await seeHue(page, GREEN, isGone);
  await stateOnce(({ joints }) => !joints?.length);
});

test("a flick gives a heavy body the speed of a light one, along w too", async () => {
  const { page } = await rig.load(pair(4, { mass: 0.01 }, { density: 5000 }));
  await page.keyboard.down("Shift");
  for (const hue of [RED, GREEN]) await drag(page, await seeHue(page, hue), 0, -60);
  await page.keyboard.up("Shift");
  const box = await rig.body("box", ({ velocity }) => velocity[1] > 0.5);
  assert.ok(Math.abs((await rig.body("ball")).velocity[1] / box.velocity[1] - 1) < 0.25);

  await press(page, "Flick");
  await hold(page, await seeHue(page, RED), 0, 0);
  for (let k = 0; k < 5; k++) await page.keyboard.press("e");
  await page.mouse.up();
  await rig.body("ball", ({ velocity }) => velocity[3] > 0.2);
});

test("two drags with the spin tool make a double rotation", async () => {
  const { page } = await rig.load(pair(4));
  await press(page, "Spin");
  const box = await seeHue(page, GREEN);
  await drag(page, box, 80, 0);
  await rig.body("box", ({ spin }) => Math.abs(spin[3] - 2) < 0.01);
  await page.getByLabel("Plane of the spin").selectOption("yz");
  await drag(page, box, -40, 0);
  await rig.body(
    "box",
    ({ spin }) => spin.map((rate) => Math.round(100 * rate) / 100).join() === "0,0,-1,2,0,0",
  );
  await press(page, "Grab");
});

test("a slow click with the spin tool selects a body, and leaves its motion alone", async () => {
  const { page, script } = await rig.load(pair(2, { velocity: [1], spin: [2] }));
  const [{ hash }, ball] = [await script.state(), await seeHue(page, RED)];
  await press(page, "Spin");
  await hold(page, ball, 0, 0);
  // Timers fire in order, so this one comes after any that the press has set for a slow click.
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 500)));
  await page.mouse.up();
  await page.locator("#velocity").getByText("1.00, 0.00").waitFor();
  assert.equal((await script.state()).hash, hash);
  await press(page, "Grab");
});

test("what is added from far away fits between the walls", async () => {
  const wall = (w) => ({
    kind: "STATIC",
    position: [0, 0, 0, w],
    halfSpace: { normal: [0, 0, 0, -w] },
  });
  const view = "eye=0,0,300&at=0,0,0&w=0.9";
  const { page } = await rig.load({ dimension: 4, bodies: [wall(-1), wall(1)], view });
  await panel(page, "Add");
  await press(page, "Tesseract");
  await rig.body("tesseract", Boolean);
  const { position, box } = (await rig.scene()).bodies[2];
  assert.ok(Math.abs(position[3]) + 2 * box.halfExtents[0] <= 1, "however it is turned");
});

test("the keyboard alone selects, pushes, steps and deletes", async () => {
  const { page, script } = await rig.load(pair(4));
  await page.locator("#view").focus();
  for (const key of ["n", "n", "ArrowUp", "Shift+ArrowRight", "."]) await page.keyboard.press(key);
  await rig.body(
    "box",
    ({ position }) => position.map((x) => x.toFixed(2)).join() === "2.00,0.05,0.00,0.05",
  );
  await page.keyboard.press("Delete");
  await seeHue(page, GREEN, isGone);
  assert.deepEqual(
    (await script.state()).bodies.map(({ name }) => name),
    ["ball"],
  );
});

test("a jelly is cut by the slice, and is flicked and inspected", async () => {
  const jelly = { name: "jelly", block: { halfExtents: [1], counts: [2] }, color: "#ff0000" };
  const { page, script } = await rig.load({ dimension: 4, gravity: [0], softBodies: [jelly] });
  await press(page, "Flick");
  await drag(page, await seeHue(page, RED), 0, -60);
  await press(page, "Grab");
  await eventually(
    () => script.state(),
    ({ softBodies }) => softBodies[0].velocities[1] > 0.5,
  );
  await click(page, RED);
  await page.getByText("soft body · 1 kg").waitFor();
  await page.getByLabel("w in metres").fill("1.1");
  await seeHue(page, RED, isGone);
});

const JELLY = { block: { halfExtents: [0.5] }, position: [0, 0.52], color: "#ff0000" };
const onGround = (softBody) => ({
  dimension: 2,
  bodies: [{ kind: "STATIC", halfSpace: {} }],
  softBodies: [softBody],
  view: "eye=0,1.5,8&at=0,1.5,0",
});
const heightsOf = (numbers) => numbers.filter((_, index) => index % 2 === 1);
const lowestOf = ({ softBodies }) => Math.min(...heightsOf(softBodies[0].positions));

daemonTest("a jelly is lifted and dropped, and a page that is left lets go of it", async () => {
  const { page, script } = await rig.load(onGround(JELLY), { paused: false });
  const jelly = await seeHue(page, RED);
  await hold(page, jelly, 0, -1.5 * jelly.width);
  await stateOnce((state) => lowestOf(state) > 1 && lowestOf(state) < 1.6);
  await page.mouse.up();
  await stateOnce((state) => lowestOf(state) < 0.1 && state.bodies.length === 1);

  await hold(page, await seeHue(page, RED, ({ y }) => y > jelly.y - 10), 0, -jelly.width);
  await stateOnce((state) => state.joints?.length === 1);
  await page.reload();
  await page.mouse.up();
  await script.command({ pause: { paused: true } });
  const { state } = await script.command({ step: { ticks: 300 } });
  assert.ok(lowestOf(state) < 0.1 && state.bodies.length === 1, "the handle has gone");
});

test("in a paused world a jelly is moved whole, and thrown", async () => {
  const { page } = await rig.load(onGround(JELLY));
  const jelly = await seeHue(page, RED);
  await swipe(page, jelly, 0, -jelly.width / 2);
  const isThrown = ({ softBodies }) =>
    heightsOf(softBodies[0].velocities).every((speed) => Math.abs(speed - 5) < 0.5);
  assert.ok(Math.abs(lowestOf(await stateOnce(isThrown)) - 0.52) < 0.05);
});

test("a pinned jelly is pulled, and keeps its pin", async () => {
  const { page } = await rig.load(onGround({ ...JELLY, pinned: [0] }), { paused: false });
  const jelly = await seeHue(page, RED);
  await hold(page, jelly, -jelly.width / 2, -jelly.width / 5);
  const isPulled = ({ softBodies: [{ positions }] }) => positions[2 * 4] < -0.4;
  const { softBodies } = await stateOnce(isPulled);
  assertNear(softBodies[0].positions.slice(0, 2), [-0.5, 0.02], 1e-5);
  await page.keyboard.press("Escape");
  await stateOnce(({ bodies }) => bodies.length === 1);
  await page.mouse.up();
});

daemonTest("a held body stays on its rod, and a page that is left lets go", async () => {
  const joints = [{ kind: "ROD", body: 1, baseAnchor: [-2, 2] }];
  const { page, script } = await rig.load(
    { ...pair(2, { ball: { radius: 0.5 } }), joints },
    { paused: false },
  );
  const ball = await seeHue(page, RED);
  await hold(page, ball, 2 * ball.width, 0);
  const { position } = await rig.body(
    "ball",
    ({ position: [x], velocity }) => x > -1 && Math.hypot(...velocity) < 0.1,
  );
  assert.ok(Math.abs(Math.hypot(position[0] + 2, position[1] - 2) - 2) < 0.1, String(position));
  assert.equal((await script.state()).joints.length, 2);
  await page.reload();
  await page.mouse.up();
  await eventually(
    () => script.state(),
    (state) => state.joints.length === 1,
  );
});
