// Disabled bodies and joints, and the overloads that lead to them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createToken, scratchFile, serve } from "../support/daemon.mjs";
import {
  assertAccessible,
  DESKTOP,
  daemonTest,
  drag,
  eventually,
  GREEN,
  isGone,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
  waitForStatus,
  YELLOW,
} from "./support.mjs";

/** They cannot push each other apart, so 30 of them keep 435 contacts. */
const heap = Array(30).fill({ ball: { radius: 0.5 }, position: [0, 3], locked: { axes: [0, 1] } });

/** Waits until the picture has an opaque grey at this place. */
function seeGrey(page, { x, y }) {
  const read = ([x, y]) => {
    const canvas = document.querySelector("#view");
    const { left, top, width } = canvas.getBoundingClientRect();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    const scale = canvas.width / width;
    context.drawImage(canvas, -Math.round((x - left) * scale), -Math.round((y - top) * scale));
    return [...context.getImageData(0, 0, 1, 1).data];
  };
  const isGrey = ([r, g, b, alpha]) => alpha === 255 && Math.max(r, g, b) - Math.min(r, g, b) < 40;
  return eventually(() => page.evaluate(read, [x, y]), isGrey);
}

const jelly = { block: { halfExtents: [1], counts: [3] }, position: [-2], color: "#ff0000" };
for (const [name, scene] of Object.entries({
  "a body in 2D": pair(2),
  "a body in 4D": pair(4),
  "a soft body": { ...pair(2), bodies: pair(2).bodies.slice(1), softBodies: [jelly] },
})) {
  test(`the inspector disables ${name}, which fades and cannot be dragged, and enables it`, async () => {
    const { page, script } = await rig.load(scene);
    const countDisabled = async () => {
      const { bodies, softBodies = [] } = await rig.scene();
      return [...bodies, ...softBodies].filter(({ disabled }) => disabled).length;
    };
    const red = await seeHue(page, RED);
    await page.mouse.click(red.x, red.y);
    await press(page, "Disable");
    await page.getByText("It is disabled").waitFor();
    await seeHue(page, RED, isGone);
    await seeGrey(page, red);
    assert.equal(await countDisabled(), 1);
    assert.equal(await page.getByRole("button", { name: "Push along +x" }).count(), 0);
    await press(page, "Deselect");

    const [{ hash }, box] = [await script.state(), await seeHue(page, GREEN)];
    await drag(page, red, -40, 0);
    await seeHue(page, GREEN, ({ x }) => Math.abs(x - box.x) > 3);
    assert.equal((await script.state()).hash, hash);

    // The first body, or the last, which is the soft one.
    await page.locator("#view").press(scene.softBodies ? "Shift+N" : "n");
    await press(page, "Enable");
    await seeHue(page, RED);
    await page.getByText("It is disabled").waitFor({ state: "hidden" });
    assert.equal(await countDisabled(), 0);
    await press(page, "Deselect");
  });
}

test("a disabled joint loses its colour in the overlay, until it is enabled", async () => {
  const joints = [{ kind: "ROD", body: 1, base: 2 }];
  const { page, script } = await rig.load({ ...pair(2), joints, view: "show=joints" });
  const anchors = (test) => seeHue(page, YELLOW - 10, test, { spread: 4 });
  await anchors(({ area }) => area > 0);
  await script.command({ changeJoint: { id: 1, disabled: true } });
  await anchors(isGone);
  await script.command({ changeJoint: { id: 1, disabled: false } });
  await anchors(({ area }) => area > 0);
});

daemonTest("an overload is told to all, with whose bodies were disabled", async (t) => {
  const data = scratchFile("data");
  const [mine, theirs] = [createToken(data, "player"), createToken(data, "player")];
  const daemon = await serve(t, pair(2), "--max-contacts=200", "--data", data);
  const page = await rig.open(DESKTOP, `${daemon.url}/#token=${mine}`);
  try {
    await waitForStatus(page, "Live");
    const overload = async (token, bodies) => {
      const player = await daemon.connect({ token });
      const batch = { commands: bodies.map((spawn) => ({ spawn })) };
      // After an overload, nobody may add anything for a moment.
      await eventually(
        () => player.request({ batch }),
        ({ error }) => !error,
      );
    };
    const isTold = (things) => {
      const text = `The world was overloaded, so the server disabled ${things}. Nothing was deleted.`;
      return page.getByText(text, { exact: true }).waitFor();
    };
    await overload(theirs, heap);
    await isTold("30 bodies that somebody else added or moved");
    await overload(mine, heap.slice(1));
    await isTold(
      "29 bodies that you added or moved, and 30 bodies that somebody else added or moved",
    );
    await page.getByText("61 bodies").waitFor({ state: "attached" });
    await seeHue(page, RED);
    await assertAccessible(page);
  } finally {
    await page.close();
  }
});

daemonTest("the list of worlds says how many bodies are held still", async (t) => {
  const daemon = await serve(t, { ...pair(2), bodies: heap }, "--paused", "--max-contacts=200");
  const admin = await daemon.connect();
  await admin.command({ step: { ticks: 1 } });
  const [{ heldBodies }] = (await admin.command({ listWorlds: {} })).worlds.worlds;
  const page = await rig.open(DESKTOP, daemon.url);
  try {
    await waitForStatus(page, "Paused");
    await panel(page, "Worlds");
    await page.getByText(`overloaded · ${heldBodies} bodies held still`).waitFor();
  } finally {
    await page.close();
  }
});
