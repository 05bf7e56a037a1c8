import assert from "node:assert/strict";
import { test } from "node:test";
import { fromJson } from "@bufbuild/protobuf";
import { Raycaster, Vector3 } from "three";
import { ChangesSchema, WelcomeSchema } from "#proto/protocol_pb.js";
import { socketUrl } from "../../web-client/src/client/connection.ts";
import { World } from "../../web-client/src/client/world.ts";
import { WorldView } from "../../web-client/src/render/world-view.ts";
import { assertNear } from "./support.mjs";

function worldOf(scene) {
  return new World(fromJson(WelcomeSchema, { scene }));
}

function viewOf(scene) {
  const view = new WorldView(worldOf(scene));
  view.update({ centre: new Vector3(), reach: 10 });
  return view;
}

test("the socket's address keeps the page's sub-path, security, world and token", () => {
  assert.equal(socketUrl("http://127.0.0.1:8080/").href, "ws://127.0.0.1:8080/ws");
  assert.equal(
    socketUrl("https://localhost/lab/index.html?world=a%26b&token=t&format=json#top").href,
    "wss://localhost/lab/ws?world=a%26b&token=t",
  );
});

test("changes add and remove bodies, layers and rules", () => {
  const ball = { radius: 1 };
  const world = worldOf({
    layers: ["orb"],
    layerRules: [{ a: "orb", b: "default" }],
    bodies: [
      { id: 1, ball },
      { id: 2, ball },
    ],
  });
  assert.equal(world.layersCollide("default", "orb"), false);
  world.applyChanges(
    fromJson(ChangesSchema, {
      added: [{ id: 3, ball }],
      removed: [1],
      addedLayers: ["ghost"],
      layers: [{ body: 3, layer: "ghost" }],
      layerRules: [
        { a: "default", b: "orb", collide: true },
        { a: "ghost", b: "orb" },
      ],
      paused: true,
    }),
  );
  world.applyChanges(fromJson(ChangesSchema, {}));
  const layers = [...world.bodies].map(([id, { layer }]) => [id, layer]);
  assert.deepEqual(layers, [
    [2, "default"],
    [3, "ghost"],
  ]);
  assert.deepEqual([...world.layers], ["default", "orb", "ghost"]);
  assert.equal(world.layersCollide("default", "orb"), true);
  assert.equal(world.layersCollide("orb", "ghost"), false);
  assert.equal(world.paused, true);
});

test("thousands of bodies take four draw calls, and a ray finds each where it is cut", () => {
  const bodies = Array.from({ length: 3000 }, (_, index) => ({
    id: index + 1,
    position: [3 * index, 0, 0, 0.6],
    ...(index % 2 ? { ball: { radius: 1 } } : { box: { halfExtents: [0.7] } }),
  }));
  const view = viewOf({ dimension: 4, bodies });
  let drawn = 0;
  view.object.traverse((object) => {
    if (object.material) drawn++;
  });
  assert.equal(drawn, 4);
  for (const [id, top] of [
    [1, 0.7],
    [2, 0.8],
    [2999, 0.7],
    [3000, 0.8],
  ]) {
    const hit = view.pick(
      new Raycaster(new Vector3(3 * id - 2.99, 5, 0.02), new Vector3(0, -1, 0)),
    );
    assert.equal(hit.body.definition.id, id);
    assertNear(hit.point.y, top, 0.01);
  }
});

test("a half-space that slopes along w is a floor whose height follows the slice", () => {
  const slope = { id: 1, kind: "STATIC", position: [0, 1], halfSpace: { normal: [0, 2, 0, -1] } };
  const wall = { id: 2, kind: "STATIC", halfSpace: { normal: [0, 0, 0, -1] } };
  const view = viewOf({ dimension: 4, bodies: [slope, wall] });
  view.slice.origin[3] = 3;
  view.update({ centre: new Vector3(1, 1, 1), reach: 10 });
  const down = new Raycaster(new Vector3(0.3, 5, 0.7), new Vector3(0, -1, 0));
  const heights = down.intersectObject(view.object).map(({ point }) => point.y);
  assertNear(heights, [2.5], 1e-6);
});
