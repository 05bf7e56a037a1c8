// The gallery's scenes, as a phone shows them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { PerspectiveCamera, Vector3 } from "three";
import { DESKTOP, resize, rig } from "./support.mjs";

const SCENES = new URL("../../scenes/", import.meta.url);
const UPRIGHT = { width: 390, height: 720 };
const [LOOKS, TICKS_BETWEEN] = [16, 15];

/** The page's camera, which its address tells once the user has zoomed in and out again. */
async function cameraOf(page, scene) {
  await page.evaluate(() => {
    for (const key of "+-") dispatchEvent(new KeyboardEvent("keydown", { key }));
  });
  await page.waitForURL(/aspect=/);
  const fields = new URLSearchParams(`${new URL(page.url()).hash.slice(1)}&${scene.view}`);
  const [eye, at, [aspect]] = ["eye", "at", "aspect"].map((name) =>
    fields.get(name).split(",").map(Number),
  );
  const camera = new PerspectiveCamera(36, aspect);
  camera.position.set(...eye);
  camera.lookAt(...at);
  camera.updateMatrixWorld();
  return camera;
}

/** Where the sides of moving bodies, and nodes, are in the first seconds, played in a world that nobody draws. */
async function pathsOf(client, scene) {
  await client.command({ reset: { scene } });
  const { bodies: shapes = [] } = (await client.command({ getScene: {} })).scene;
  const radii = new Map(
    shapes.map(({ id, ball, box }) => [id, ball?.radius ?? Math.min(...(box?.halfExtents ?? [0]))]),
  );
  const places = [];
  for (let look = 0; look < LOOKS; look++) {
    const { state } = await client.command({ step: { ticks: TICKS_BETWEEN } });
    const { bodies = [], softBodies = [], dimension: n } = state;
    for (const {
      id,
      position: [x, ...rest],
    } of bodies.filter(({ mass }) => mass)) {
      places.push([x - radii.get(id), ...rest], [x + radii.get(id), ...rest]);
    }
    for (const { positions } of softBodies) {
      for (let at = 0; at < positions.length; at += n) places.push(positions.slice(at, at + n));
    }
  }
  const isFlat = scene.view?.includes("slice=2d");
  return places.map(([x, y, z = 0]) => new Vector3(x, y, isFlat ? 0 : z));
}

test("every gallery scene stays inside an upright screen", async (t) => {
  const { page, script, daemon } = rig;
  await script.command({ createWorld: { name: "unseen", paused: true } });
  const unseen = await daemon.connect({ query: { world: "unseen", quiet: true } });
  await resize(page, UPRIGHT);
  t.after(async () => {
    await script.command({ deleteWorld: { name: "unseen" } });
    await resize(page, DESKTOP.viewport);
  });

  const faults = [];
  for (const file of readdirSync(SCENES)) {
    const scene = JSON.parse(readFileSync(new URL(file, SCENES), "utf8"));
    // A camera that follows a body leaves the others behind.
    if (scene.view?.includes("follow=")) continue;
    await rig.load(scene);
    const [camera, places] = await Promise.all([cameraOf(page, scene), pathsOf(unseen, scene)]);
    const offsets = places.map((place) => place.project(camera));
    const farthest = offsets.reduce(
      (most, { x, y }) => Math.max(most, Math.abs(x), Math.abs(y)),
      0,
    );
    if (farthest > 1) faults.push(`${file} moves out to ${farthest.toFixed(2)}`);
  }
  assert.deepEqual(faults, []);
});
