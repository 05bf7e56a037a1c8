// A slip can be taken back.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  click,
  eventually,
  GREEN,
  isGone,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
} from "./support.mjs";

const stateOnce = (test) => eventually(() => rig.script.state(), test);
const tablesOf = ({ layers, layerRules, materials, materialPairs }) => ({
  layers,
  layerRules,
  materials,
  materialPairs,
});

test("Reset keeps the tables, unless it is asked for the scene's own, and can be undone", async () => {
  const { page, script } = await rig.load({
    ...pair(2, { velocity: [0, 1] }),
    layers: ["ghost"],
    layerRules: [{ a: "ghost", b: "default", collide: false }],
    materials: [{ name: "ice", friction: 0.125 }],
    materialPairs: [{ a: "ice", b: "ice", friction: 0 }],
  });
  const original = tablesOf(await rig.scene());
  const commands = [
    { addLayer: "orb" },
    { setLayerRule: { a: "orb", b: "ghost", collide: false } },
    { setLayerRule: { a: "ghost", b: "default", collide: true } },
    { setMaterial: { name: "ice", friction: 0.25, rollingResistance: 0.5 } },
    { setMaterial: { name: "rubber", restitution: 0.75 } },
    { setMaterialPair: { a: "rubber", b: "ice", restitution: 0.5 } },
    { setMaterialPair: { a: "ice", b: "ice" } },
  ];
  await script.command({ batch: { commands } });
  const { state: played } = await script.command({ step: { ticks: 30 } });
  const edited = tablesOf(await rig.scene());

  await press(page, "Reset");
  await page.getByText("You reset the world.").waitFor();
  assert.equal((await rig.body("ball")).position[1], 0);
  assert.deepEqual(tablesOf(await rig.scene()), edited);

  await panel(page, "Layers");
  await press(page, "Reset with the scene's own tables");
  await page.getByLabel("Show orb").waitFor({ state: "detached" });
  assert.deepEqual(tablesOf(await rig.scene()), original);

  await panel(page);
  await press(page, "Undo");
  await page.keyboard.press("Control+z");
  await stateOnce(({ hash }) => hash === played.hash);
  await page.getByRole("button", { name: "Undo" }).waitFor({ state: "hidden" });
});

test("deleted bodies come back as they were, with their joints and attachments", async () => {
  const rope = {
    name: "rope",
    rope: { from: [-2, 1], to: [0, 3], count: 3 },
    attachments: [{ node: 0, body: 1 }],
  };
  const { page } = await rig.load({
    ...pair(2, { velocity: [0, 2], spin: [1] }),
    softBodies: [rope],
    joints: [{ kind: "ROD", body: 1, base: 2 }],
  });
  const before = await rig.scene();
  for (const hue of [RED, GREEN]) {
    await click(page, hue);
    await page.keyboard.press("Delete");
    await seeHue(page, hue, isGone);
  }
  await page.keyboard.press("n");
  await page.keyboard.press("Delete");
  await page.getByText('You deleted "rope".').waitFor();
  for (let k = 0; k < 3; k++) await page.keyboard.press("Control+z");

  const after = await eventually(
    () => rig.scene(),
    ({ joints }) => joints?.length === 1,
  );
  const [box, ball] = after.bodies;
  assert.deepEqual(
    [ball, box].map((body, index) => ({ ...body, id: index + 1 })),
    before.bodies,
  );
  assert.deepEqual(after.joints, [{ ...before.joints[0], id: 2, body: ball.id, base: box.id }]);
  assert.deepEqual(after.softBodies[0].attachments, [
    { ...before.softBodies[0].attachments[0], body: ball.id },
  ]);
});

test("a deleted wheel comes back with its gear", async () => {
  const joints = [
    { kind: "HINGE", body: 1 },
    { kind: "HINGE", body: 2 },
    { kind: "GEAR", leader: 1, follower: 2, ratio: 2 },
  ];
  const { page } = await rig.load({ ...pair(2), joints });
  await click(page, RED);
  await page.keyboard.press("Delete");
  await page.getByText('You deleted "ball".').waitFor();
  await page.keyboard.press("Control+z");
  const after = await eventually(
    () => rig.scene(),
    (scene) => scene.joints.length === 3,
  );
  const [, hinge, { leader, follower, ratio }] = after.joints;
  assert.deepEqual([leader, follower, ratio], [hinge.id, 2, 2]);
});
