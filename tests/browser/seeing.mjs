import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click,
  daemonTest,
  drag,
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

const near = (actual, expected, share = 0.08) => Math.abs(actual / expected - 1) < share;
const areaNear =
  (expected) =>
  ({ area }) =>
    near(area, expected);
const TRANSLUCENT = { minAlpha: 15, spread: 25 };

for (const dimension of [2, 3, 4, 5, 6]) {
  test(`${dimension}D: bodies are drawn, and each further axis slices them`, async () => {
    const { page } = await rig.load(pair(dimension));
    const ball = await seeHue(page, RED);
    assert.ok((await seeHue(page, GREEN)).x > ball.x + 100);
    const sliders = await page.getByRole("slider").all();
    assert.equal(sliders.length, Math.max(0, dimension - 3));
    for (const [index, slider] of sliders.entries()) {
      await slider.fill("0.5");
      await seeHue(page, RED, areaNear(ball.area * (1 - 0.25 * (index + 1))));
    }
  });
}

test("a 2D world is flat, and pans and zooms", async () => {
  const { page } = await rig.load(pair(2));
  const [ball, box] = [await seeHue(page, RED), await seeHue(page, GREEN)];
  assert.ok(near(ball.area / box.area, Math.PI / 1.6 ** 2, 0.03));
  await drag(page, { x: 480, y: 480 }, 30, -40);
  await seeHue(page, RED, ({ x, y }) => Math.hypot(x - ball.x - 30, y - ball.y + 40) < 2);
  await page.mouse.wheel(0, 600);
  await seeHue(page, RED, ({ area }) => area < 0.8 * ball.area);
});

test("a 3D world has a 2D slice, in which a ball is a disc that shrinks", async () => {
  const { page } = await rig.load(pair(3));
  await panel(page, "View");
  await page.getByLabel("2D slice", { exact: true }).check();
  await page.getByText("A 2D slice of a 3D world").waitFor();
  const { area } = await seeHue(page, RED);
  await page.getByLabel("z in metres").fill("0.6");
  await seeHue(page, RED, areaNear(0.64 * area));
});

test("a drag beside the bodies turns the camera and touches nothing", async () => {
  const { page, script } = await rig.load(pair(3));
  const { hash } = await script.state();
  await drag(page, { x: 200, y: 500 }, 250, 0);
  await seeHue(page, RED, ({ x }) => x > page.viewportSize().width / 2 + 50);
  assert.equal((await script.state()).hash, hash);
});

test("turning the slice from x to w finds a body that lies along w", async () => {
  const { page } = await rig.load(pair(4, { position: [0, 0, 0, 2.5] }, { position: [0] }));
  await seeHue(page, RED, isGone);
  await panel(page, "View");
  await page.getByLabel("Turn in xw").fill("90");
  await press(page, "Frame the world");
  await eventually(
    async () => [await seeHue(page, RED), await seeHue(page, GREEN + 30)],
    ([ball, box]) => ball.x > box.x + 100,
  );
  await press(page, "Straighten the slice");
  await seeHue(page, RED, isGone);
});

test("a body beside the slice is a ghost, a bar in the strip, and a wireframe in projection", async () => {
  const { page, script } = await rig.load(pair(4, { position: [-2, 0, 0, 1.2] }));
  const strip = { selector: ".strip canvas", minAlpha: 50 };
  const [red, green] = [
    await seeHue(page, RED, isThere, strip),
    await seeHue(page, GREEN, isThere, strip),
  ];
  assert.ok(
    near(red.width / green.width, 1 / 0.8) && near((red.x - green.x) / green.width, 1.2 / 1.6),
  );

  await seeHue(page, RED, isGone);
  const ghost = await seeHue(page, RED + 15, ({ area }) => area > 5000, TRANSLUCENT);
  await panel(page, "View");
  await page.getByLabel("Ghosts").uncheck();
  await seeHue(page, RED + 15, isGone, TRANSLUCENT);
  await script.command({ remove: { body: 2 } });
  await page.getByLabel("Projection").check();
  const isWire = ({ x, area }) => area < ghost.area / 3 && Math.abs(x - ghost.x) < 30;
  await seeHue(page, RED + 15, isWire, TRANSLUCENT);
});

test("the colours of cells show that a box has turned from x to w", async () => {
  const [GOLD, X_RED] = [45, 0];
  const { page, script } = await rig.load({
    ...pair(4, { color: "#ffffff" }, { position: [0, 2] }),
    view: "color=cell",
  });
  await seeHue(page, X_RED);
  await seeHue(page, GOLD, isGone);
  await script.command({ changeBody: { id: 2, rotation: [0, 0, 0, -Math.PI / 2] } });
  await seeHue(page, GOLD);
  await seeHue(page, X_RED, isGone);
});

test("a body throws a shadow on the ground", async () => {
  const scene = pair(3, { position: [-2, 1.5] }, { position: [2, 0.8] });
  scene.bodies.push({ kind: "STATIC", halfSpace: {}, color: "#ffffff" });
  const { page, script } = await rig.load(scene);
  const darkGround = () =>
    page.evaluate(() => {
      const { width, height } = document.querySelector("#view");
      const context = new OffscreenCanvas(width, height).getContext("2d");
      context.drawImage(document.querySelector("#view"), 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, width / 2, height).data.buffer);
      const isDarkGrey = (pixel) =>
        pixel >>> 24 > 200 &&
        (pixel & 255) < 200 &&
        ((pixel >> 8) & 255) > 130 &&
        (pixel & 255) > 130;
      return pixels.filter(isDarkGrey).length / devicePixelRatio ** 2;
    });
  const shaded = await eventually(darkGround, (count) => count > 1000);
  await script.command({ remove: { body: 1 } });
  await eventually(darkGround, (count) => count < shaded / 4);
});

test("the camera and the slice follow a body", async () => {
  const { page, script } = await rig.load(pair(4, { velocity: [-9, 3, 0, 6] }));
  await click(page, RED);
  await press(page, "Follow");
  await script.command({ step: { ticks: 60 } });
  await eventually(
    () => page.getByLabel("w in metres").inputValue(),
    (w) => near(Number(w), 6, 0.01),
  );
  await seeHue(page, RED, ({ x }) => Math.abs(x - page.viewportSize().width / 2) < 10);
});

test("a body that takes the id of a deleted one is not followed", async () => {
  const { page, script } = await rig.load(pair(2));
  const spawn = (x) =>
    script.command({ spawn: { position: [x], ball: { radius: 0.5 }, color: "#ff00ff" } });
  const { id } = await spawn(0);
  await click(page, MAGENTA);
  await press(page, "Follow");
  await script.command({ remove: { body: id } });
  await script.command({ reset: {} });
  await seeHue(page, MAGENTA, isGone);
  assert.equal((await spawn(0.6)).id, id);
  await seeHue(page, MAGENTA, ({ x }) => x > page.viewportSize().width / 2 + 30);
});

test("the slice's slider reaches where bodies go, and shrinks after a far trip", async () => {
  const { page, script } = await rig.load(pair(4, { velocity: [0, 0, 0, 6] }));
  const reach = (test) =>
    eventually(
      async () => Number(await page.getByLabel("Slice along w").getAttribute("max")),
      test,
    );
  await reach((max) => max < 2);
  await script.command({ step: { ticks: 60 } });
  await reach((max) => max > 7 && max < 9);
  const box = page.getByLabel("w in metres");
  await box.fill("50");
  await reach((max) => max === 50);
  await box.fill("0");
  await reach((max) => max > 7 && max < 9);
  await page.keyboard.press("Enter");
  await seeValue(box, "0.00");
});

test("Home takes in all of a projection", async () => {
  const tesseract = { box: { halfExtents: [1] }, color: "#ff0000" };
  const view = "view=projection&eye=0,0,2&at=0,0,0";
  const { page } = await rig.load({ dimension: 4, gravity: [0], bodies: [tesseract], view });
  await page.locator("#view").press("Home");
  // The near cell is the largest, and is drawn in blue.
  const { top, bottom } = await page
    .locator("#view")
    .evaluate((view) => view.getBoundingClientRect().toJSON());
  const isInside = (wires) => wires.area > 200 && wires.top > top + 5 && wires.bottom < bottom - 5;
  await seeHue(page, 0, isInside, { minAlpha: 100, spread: 180 });
});

test("a thousand bodies take as many draw calls as two", async () => {
  for (const dimension of [3, 4]) {
    const counts = [];
    for (const copies of [1, 500]) {
      const { bodies, ...scene } = pair(dimension);
      const moved = (k) => bodies.map((body) => ({ ...body, position: [body.position[0], 3 * k] }));
      const { page } = await rig.load({
        ...scene,
        bodies: [...Array(copies).keys()].flatMap(moved),
      });
      counts.push(await page.evaluate(() => window.drawCalls));
    }
    assert.ok(counts[0] > 0);
    assert.equal(counts[1], counts[0]);
  }
});

daemonTest("a world that grows large is decoded by a worker, and moves", async () => {
  const scene = pair(2, { velocity: [0, 1] });
  const far = (k) => ({ kind: "STATIC", position: [100 + k], box: { halfExtents: [0.1] } });
  const { page, script } = await rig.load({ ...scene, view: "eye=0,0,10&at=0,0,0" });
  const ball = await seeHue(page, RED);
  assert.deepEqual(page.workers(), []);
  const commands = Array.from({ length: 2000 }, (_, k) => ({ spawn: far(k) }));
  await script.command({ batch: { commands } });
  await eventually(
    () => page.workers().map((worker) => worker.url()),
    (urls) => urls.join() === new URL("decoder.js", page.url()).href,
  );
  await script.command({ step: { ticks: 60 } });
  await seeHue(page, RED, ({ y }) => near(ball.y - y, ball.width / 2));
});

test("a world at rest asks for no frames, and wakes the picture when it moves", async () => {
  const { page, script } = await rig.load(pair(2), { paused: false });
  const ball = await seeHue(page, RED);
  await script.command({ subscribe: { rate: 20 } });
  const frames = () => page.evaluate(() => window.framesAsked);
  const framesInThreeSnapshots = async () => {
    const before = await frames();
    for (let k = 0; k < 3; k++) await script.next("snapshot");
    return (await frames()) - before;
  };
  await eventually(framesInThreeSnapshots, (count) => count === 0);
  const atRest = await frames();
  await script.command({ impulse: { body: 1, linear: [0, 1] } });
  await seeHue(page, RED, ({ y }) => y < ball.y - 3);
  assert.ok((await frames()) > atRest);
});

test("a tiny body is framed, and is drawn where it is after a move of half a millimetre", async () => {
  const speck = { ball: { radius: 0.001 }, velocity: [0.0005], color: "#ff0000" };
  const { page, script } = await rig.load({ dimension: 2, gravity: [0], bodies: [speck] });
  const ball = await seeHue(page, RED, ({ width }) => width > 50);
  await script.command({ step: { ticks: 60 } });
  await seeHue(page, RED, ({ x }) => near(x - ball.x, ball.width / 4, 0.2));
});

test("a tiny body that joins large ones is drawn where it is", async () => {
  const { page, script } = await rig.load({ ...pair(2), view: "eye=0,0,0.02&at=0,0,0" });
  const speck = { ball: { radius: 0.001 }, velocity: [0.0005], color: "#ff00ff" };
  await script.command({ spawn: speck });
  const ball = await seeHue(page, MAGENTA);
  await script.command({ step: { ticks: 60 } });
  await seeHue(page, MAGENTA, ({ x }) => near(x - ball.x, ball.width / 4, 0.2));
});
