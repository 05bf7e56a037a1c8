// Models from three.js in the real daemon, whose rays must hit what the rays of three.js hit.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bodyFromObject, connect, shapeFromGeometry } from "rotorwire";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { serve } from "../support/daemon.mjs";
import { seededRandom } from "../web/support.mjs";
import { assertNear, DIMENSIONS } from "./support.mjs";

async function join(t, scene) {
  const client = await connect((await serve(t, scene, "--paused")).url, { quiet: true });
  t.after(() => client.close());
  return client;
}

function glbOf(json, data) {
  const text = JSON.stringify(json);
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const chunk = (type, bytes) => [words(bytes.length), Buffer.from(type), bytes];
  const padded = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const chunks = Buffer.concat([...chunk("JSON", padded), ...chunk("BIN\0", data)]);
  return Uint8Array.from([...Buffer.from("glTF"), ...words(2, 12 + chunks.length), ...chunks])
    .buffer;
}

/**
 * A cube of normalized shorts that are interleaved with other data, a tetrahedron without indices
 * and with a triangle of no area, and a flat strip. The nodes nest, scale, shear and mirror them.
 */
async function loadModel() {
  const cube = new THREE.BoxGeometry(2, 2, 2);
  const shorts = Int16Array.from({ length: 24 * 6 }, (_, at) =>
    at % 6 < 3 ? 32767 * cube.attributes.position.getComponent(Math.floor(at / 6), at % 6) : 999,
  );
  const tetrahedron = [
    ...new THREE.TetrahedronGeometry().attributes.position.array,
    ...Array(9).fill(1),
  ];
  const strip = [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0];
  const arrays = [
    shorts,
    cube.index.array,
    Float32Array.from(tetrahedron),
    Float32Array.from(strip),
  ];
  const data = Buffer.concat(arrays.map(({ buffer }) => Buffer.from(buffer)));
  const bufferViews = arrays.map(({ byteLength }, at) => ({
    buffer: 0,
    byteLength,
    byteOffset: arrays.slice(0, at).reduce((sum, array) => sum + array.byteLength, 0),
    byteStride: at === 0 ? 12 : undefined,
  }));
  const [SHORT, UNSIGNED_SHORT, FLOAT, TRIANGLE_STRIP] = [5122, 5123, 5126, 5];
  const points = { type: "VEC3", componentType: FLOAT, min: [-1, -1, -1], max: [1, 1, 1] };
  const shortRange = { min: Array(3).fill(-32767), max: Array(3).fill(32767) };
  const json = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_mesh_quantization"],
    buffers: [{ byteLength: data.length }],
    bufferViews,
    accessors: [
      { ...points, ...shortRange, componentType: SHORT, normalized: true, count: 24 },
      { type: "SCALAR", componentType: UNSIGNED_SHORT, count: 36 },
      { ...points, count: 15 },
      { ...points, count: 4 },
    ].map((accessor, bufferView) => ({ ...accessor, bufferView })),
    materials: [{ doubleSided: true }],
    meshes: [
      { attributes: { POSITION: 0 }, indices: 1 },
      { attributes: { POSITION: 2 } },
      { attributes: { POSITION: 3 }, mode: TRIANGLE_STRIP },
    ].map((primitive) => ({ primitives: [{ ...primitive, material: 0 }] })),
    nodes: [
      { children: [1], translation: [1, 2, 3], rotation: [0, 0.6, 0, 0.8], scale: [1, -2, 1] },
      {
        name: "prop",
        children: [2, 3, 4],
        mesh: 0,
        rotation: [0.28, 0, 0, 0.96],
        scale: [0.5, 0.5, 0.5],
      },
      { mesh: 0, translation: [3, 0, 0], rotation: [0, 0, 0.6, 0.8], scale: [-1, 0.5, 2] },
      { mesh: 1, matrix: [0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, -3, 0, 0, 1] },
      { mesh: 2, translation: [0, 0, 3], scale: [2, 2, 2] },
    ],
    scenes: [{ nodes: [0] }],
  };
  return (await new GLTFLoader().parseAsync(glbOf(json, data), "")).scene;
}

test("a glTF model collides where three.js draws it, as a mesh and as a compound", async (t) => {
  const scene = await loadModel();
  const client = await join(t, {});
  const random = seededRandom(5);
  const randomVector = () => new THREE.Vector3(random(), random(), random());
  const rays = Array.from({ length: 200 }, () => {
    const direction = randomVector().normalize();
    const origin = randomVector()
      .add(new THREE.Vector3(1, 2, 3))
      .addScaledVector(direction, -20);
    return new THREE.Raycaster(origin, direction);
  });
  // The flat strip's hull is 2 mm thick.
  for (const [object, kind, tolerance] of [
    [scene, "mesh", 1e-4],
    [scene.getObjectByName("prop"), "mesh", 1e-4],
    [scene.getObjectByName("prop"), "compound", 0.02],
  ]) {
    const body = await client.spawn(bodyFromObject(object, kind));
    const struck = new Set();
    for (const caster of rays) {
      const [expected] = caster.intersectObject(scene);
      const { origin, direction } = caster.ray;
      const hit = await client.rayCast({ origin: [...origin], direction: [...direction] });
      assertNear(hit?.distance ?? -1, expected?.distance ?? -1, tolerance);
      if (expected) struck.add(expected.object);
    }
    assert.equal(struck.size, 4);
    await client.remove({ body });
  }
});

test("a geometry too fine for a hull still gives a body of nearly its volume", async (t) => {
  const client = await join(t, {});
  await client.spawn(shapeFromGeometry(new THREE.SphereGeometry(1, 64, 48), "hull"));
  const [{ mass }] = (await client.getState()).bodies;
  assertNear(mass / ((4 / 3) * Math.PI), 0.98, 0.02);
});

test("a flat typed array does for the points of a mesh and of a hull", async (t) => {
  for (const dimension of DIMENSIONS) {
    const client = await join(t, { dimension });
    const axes = [...Array(dimension).keys()];
    const corners = [...axes, -1].map((axis) => axes.map((each) => Number(each === axis)));
    const points = Float32Array.from(corners.flat());
    await client.spawn({
      kind: "STATIC",
      mesh: { points: points.subarray(0, -dimension), simplices: Uint16Array.from(axes) },
    });
    await client.spawn({ position: [9], hull: { points } });
    const { distance } = await client.rayCast({ origin: [0], direction: axes.map(() => 1) });
    assertNear(distance, 1 / Math.sqrt(dimension), 1e-5);
    const factorial = axes.reduce((product, axis) => product * (axis + 1), 1);
    assertNear((await client.getState()).bodies[1].mass, 1 / factorial, 1e-5);
  }
});
