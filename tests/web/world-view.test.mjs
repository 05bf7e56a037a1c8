import assert from "node:assert/strict";
import { test } from "node:test";
import { fromJson } from "@bufbuild/protobuf";
import { proto, World } from "rotorwire";
import { Ray, Vector3 } from "three";
import { pick } from "../../web-client/src/render/pick.ts";
import { WorldView } from "../../web-client/src/render/world-view.ts";
import { formatViewpoint, parseViewpoint } from "../../web-client/src/settings.ts";
import { areaOf, pointsOf } from "./measure.mjs";
import { assertNear } from "./support.mjs";

const { settings: PLAIN } = parseViewpoint("", 3);

function viewOf(scene, shown = Math.min(3, scene.dimension)) {
  return new WorldView(new World(fromJson(proto.WelcomeSchema, { scene })), shown);
}

function draw(view, ...further) {
  if (further.length > 0) view.slice.offset.set(further, view.slice.shown);
  view.update(PLAIN, { centre: new Vector3(1, 1, 1), reach: 10 });
  return view;
}

function hitFromAbove(view, x, z) {
  return pick(view, PLAIN, new Ray(new Vector3(x, 50, z), new Vector3(0, -1, 0)));
}

/** A unit cube of n! simplices: one for each order in which the axes can be walked. */
function softCube(n) {
  const walks = (corner) =>
    corner === 2 ** n - 1
      ? [[corner]]
      : [...Array(n).keys()]
          .filter((axis) => !(corner & (1 << axis)))
          .flatMap((axis) => walks(corner | (1 << axis)).map((rest) => [corner, ...rest]));
  const nodes = [...Array(2 ** n).keys()].map((corner) => ({
    position: [...Array(n).keys()].map((axis) => (corner >> axis) & 1),
  }));
  return { id: 1, nodes, cells: walks(0).map((walk) => ({ nodes: walk })) };
}

test("a ray finds each of thousands of bodies where it is cut", () => {
  const bodies = Array.from({ length: 3000 }, (_, index) => ({
    id: index + 1,
    position: [3 * index, 0, 0, 0.6],
    ...(index % 2 ? { ball: { radius: 1 } } : { box: { halfExtents: [0.7] } }),
  }));
  const view = draw(viewOf({ dimension: 4, bodies }));
  for (const [id, top] of [
    [1, 0.7],
    [2, 0.8],
    [2999, 0.7],
    [3000, 0.8],
  ]) {
    const hit = hitFromAbove(view, 3 * id - 2.99, 0.02);
    assert.equal(hit.id, id);
    assertNear(hit.point.y, top, 0.01);
  }
});

test("a ball is drawn with the radius of its cross-section along every further axis", () => {
  const view = viewOf({
    dimension: 6,
    bodies: [{ id: 1, position: [7, 8, 9], ball: { radius: 5 } }],
  });
  const { instanceMatrix } = draw(view, 1, 2, 2).balls.mesh;
  assertNear(
    instanceMatrix.array.subarray(0, 16),
    [4, 0, 0, 0, 0, 4, 0, 0, 0, 0, 4, 0, 7, 8, 9, 1],
  );
});

test("a body has a ghost only while it is just outside the slice", () => {
  const view = viewOf({ dimension: 4, bodies: [{ id: 1, ball: { radius: 1 } }] });
  const seen = [0, 1.1, -2, 9].map((w) => hitFromAbove(draw(view, w), 0.1, 0.1)?.isGhost);
  assert.deepEqual(seen, [false, true, true, undefined]);
});

test("a soft body has a ghost too", () => {
  const view = viewOf({ dimension: 4, softBodies: [softCube(4)] });
  const seen = [0.5, 1.3, -0.4, 9].map((w) => hitFromAbove(draw(view, w), 0.3, 0.4)?.isGhost);
  assert.deepEqual(seen, [false, true, true, undefined]);
});

test("the projection of a soft cube has the edges of a cube, and none of its diagonals", () => {
  for (const n of [2, 3, 4, 5]) {
    const view = viewOf({ dimension: n, softBodies: [softCube(n)] });
    view.update({ ...PLAIN, projection: true }, { centre: new Vector3(), reach: 10 });
    assert.equal(view.batches.wires.buffer.lines.count / 2, n * 2 ** (n - 1));
  }
});

test("a half-space that slopes along w is a floor whose height follows the slice", () => {
  const slope = { id: 1, kind: "STATIC", position: [0, 1], halfSpace: { normal: [0, 2, 0, -1] } };
  const wall = { id: 2, kind: "STATIC", halfSpace: { normal: [0, 0, 0, -1] } };
  const view = draw(viewOf({ dimension: 4, bodies: [slope, wall] }), 3);
  assertNear(
    pointsOf(view.batches.ground.buffer).map(({ y }) => y),
    [2.5, 2.5, 2.5, 2.5],
    1e-6,
  );
});

test("a height field that rises along x and w is cut at its heights", () => {
  const counts = [3, 2, 4];
  const heights = [...Array(24).keys()].map((sample) => (sample % 3) + 2 * Math.floor(sample / 6));
  const terrain = { id: 1, kind: "STATIC", heightField: { counts, spacing: [2, 1], heights } };
  const view = draw(viewOf({ dimension: 4, bodies: [terrain] }), 0.25);
  assertNear(hitFromAbove(view, 1, 0.1).point.y, 1.5 + 2 * 1.75, 1e-5);
  // Both sides of a slope of 1 in 2, over 4 m by 1 m.
  assertNear(areaOf(view.batches.sections.buffer), 2 * Math.hypot(4, 2), 1e-5);
});

for (const n of [2, 3, 4, 5, 6]) {
  test(`${n}D: a soft cube is cut to a cube, and in 2D to a square`, () => {
    const scene = { dimension: n, softBodies: [softCube(n)] };
    const areaAt = (shown, ...further) =>
      areaOf(draw(viewOf(scene, shown), ...further.slice(0, n - shown)).batches.sections.buffer);
    assertNear(areaAt(2, 0.3, 0.6, 0.2, 0.9), 1, 1e-5);
    // Each face is drawn from both sides.
    if (n > 2) assertNear(areaAt(3, 0.3, 0.6, 0.2), 12, 1e-5);
    if (n > 3) assertNear(areaAt(3, 0.5, 0.5, 0.5), 12, 1e-5);
    if (n > 3) assert.equal(areaAt(3, 1.1, 0.5, 0.5), 0);
  });
}

test("the normals of a soft cube all point outward on its outer side", () => {
  const { buffer } = draw(viewOf({ dimension: 3, softBodies: [softCube(3)] })).batches.sections;
  const normals = new Int8Array(buffer.normals.buffer);
  const outwardness = pointsOf(buffer).map((point, vertex) =>
    new Vector3()
      .fromArray(normals, 4 * vertex)
      .normalize()
      .dot(point.subScalar(0.5).normalize()),
  );
  const side = Math.sign(outwardness[0]);
  outwardness.forEach((cosine, vertex) => {
    assert.ok(cosine * side * (-1) ** vertex > 0.9, `${cosine} at vertex ${vertex}`);
  });
});

test("a tear takes a soft body's link, and the faces that had it", () => {
  const nodes = [
    [0, 0],
    [1, 0],
    [1, 1],
    [0, 1],
  ].map((position) => ({ position }));
  const faces = [{ nodes: [0, 1, 2] }, { nodes: [0, 2, 3] }];
  const view = viewOf({ dimension: 3, softBodies: [{ id: 1, nodes, faces }] });
  assertNear(areaOf(draw(view).batches.sections.buffer), 2);
  const changes = { tears: [{ body: 1, nodes: [3, 0] }], changedSoft: [{ id: 1, name: "rag" }] };
  view.world.applyChanges(fromJson(proto.ChangesSchema, changes));
  assertNear(areaOf(draw(view).batches.sections.buffer), 1);
  const { links, name } = view.world.softBodies.get(1).definition;
  assert.deepEqual([links.length, name], [5, "rag"]);
});

test("a rope is drawn where it runs in the slice, and can be picked", () => {
  const nodes = [0, 0, 0, 1].map((w, x) => ({ position: [x, 0, 0, w] }));
  const links = [0, 1, 2].map((a) => ({ a, b: a + 1 }));
  const view = viewOf({ dimension: 4, softBodies: [{ id: 1, nodes, links }] });
  view.update({ ...PLAIN, ghosts: false }, { centre: new Vector3(), reach: 10 });
  const { array, count } = view.links.lines;
  assert.deepEqual([...array.subarray(0, count)], [0, 1, 1, 2]);
  assert.deepEqual(
    [0.1, 2].map((z) => hitFromAbove(view, 0.5, z)?.id),
    [1, undefined],
  );
});

test("a body is drawn and picked from the shown tick of its spawn to that of its removal", () => {
  const view = viewOf({ dimension: 4 });
  const { world } = view;
  const box = { id: 1, kind: "STATIC", box: { halfExtents: [1] } };
  const changes = { 20: { added: [box] }, 40: { removed: [1] } };
  for (let tick = 0; tick < 60; tick++) {
    if (changes[tick])
      world.applyChanges(fromJson(proto.ChangesSchema, { tick, ...changes[tick] }));
    if (tick % 3 === 0) world.applySnapshot(fromJson(proto.SnapshotSchema, { tick }));
    world.advance(1 / 60);
    const isThere = world.shownTick >= 20 && world.shownTick < 40;
    const isDrawn = draw(view).batches.sections.buffer.count > 0;
    assert.deepEqual([isDrawn, Boolean(hitFromAbove(view, 0.1, 0.2))], [isThere, isThere]);
  }
});

test("bodies that come and go in 3D leave no triangles behind", () => {
  const view = viewOf({ dimension: 3 });
  for (let id = 1; id <= 1000; id++) {
    const changes = {
      added: [{ id, box: { halfExtents: [1] } }],
      removed: [id - 5].filter((old) => old > 0),
    };
    view.world.applyChanges(fromJson(proto.ChangesSchema, changes));
    assert.ok(draw(view).whole.buffer.triangles.count <= 50 * 36);
  }
});

test("a viewpoint survives its link, and a mangled link gives the defaults", () => {
  const link =
    "view=projection&slice=2d&ghosts=off&color=layer&hide=a%26b&hide=c&show=contacts&follow=7" +
    "&z=-1.5&w=0.25&xw=30&eye=1,2,3&at=0,1,0&aspect=0.5";
  const viewpoint = parseViewpoint(`#${link}`, 4);
  assert.deepEqual(viewpoint.settings.hiddenLayers, ["a&b", "c"]);
  assertNear(viewpoint.angles, [0, 0, 0, Math.PI / 6, 0, 0]);
  assert.equal(formatViewpoint(viewpoint), link);
  const mangled = "#w=NaN&xw=1e999&eye=1,2&at=0,1,0&color=plaid&show=all&follow=me&%";
  assert.deepEqual(parseViewpoint(mangled, 4), parseViewpoint("", 4));
});
