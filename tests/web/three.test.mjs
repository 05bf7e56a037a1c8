// The helpers for three.js, against what three.js itself computes.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as rotorwire from "rotorwire";
import * as THREE from "three";
import { ConvexHull } from "three/addons/math/ConvexHull.js";
import { fromPlain } from "../../clients/js/src/plain.ts";
import { assertNear, DIMENSIONS, seededRandom } from "./support.mjs";

const { bodyFromObject, copyPose, makePose, rotorFromQuaternion, shapeFromGeometry } = rotorwire;
const { Box3, BoxGeometry, Group, Matrix3, Matrix4, Mesh, Quaternion, Vector3 } = THREE;

const randomVector = (random) => new Vector3(random(), random(), random());
const randomQuaternion = (random) =>
  new Quaternion(random(), random(), random(), random()).normalize();
const vectorsOf = (points) => points.map((point) => new Vector3(...point));

function boundsOf(points) {
  const { min, max } = points.isBox3 ? points : new Box3().setFromPoints(vectorsOf(points));
  return [...min, ...max];
}

test("a quaternion's rotor turns as the quaternion does, in 3D and above", () => {
  const random = seededRandom(1);
  for (let trial = 0; trial < 50; trial++) {
    const turn = randomQuaternion(random);
    const rotor = rotorFromQuaternion(trial % 2 ? turn : turn.toArray());
    const { elements } = new Matrix3().setFromMatrix4(
      new Matrix4().makeRotationFromQuaternion(turn),
    );
    for (const n of DIMENSIONS.slice(1)) {
      const { orientation } = makePose(n, [], rotor);
      assertNear(
        elements.map((_, at) => orientation[n * Math.floor(at / 3) + (at % 3)]),
        elements,
      );
    }
    assertNear(rotorwire.rotorToQuaternion(rotor), turn.toArray());
  }
});

test("a pose in 2D or 3D becomes an object's place and a Matrix4, and comes back", () => {
  const random = seededRandom(2);
  for (let trial = 0; trial < 50; trial++) {
    const n = 2 + (trial % 2);
    const position = randomVector(random).multiply(new Vector3(9, 9, n - 2));
    const aboutZ = new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), 4 * random());
    const matrix = new Matrix4().compose(
      position,
      n === 2 ? aboutZ : randomQuaternion(random),
      new Vector3(1, 1, 1),
    );
    const placement = rotorwire.placementFromMatrix4(matrix);
    const pose = makePose(n, placement.position, placement.rotor);
    assertNear(
      rotorwire.poseToMatrix4(pose, new Matrix4().makeScale(7, 7, 7)).elements,
      matrix.elements,
    );
    const object = new Group();
    copyPose(pose, object);
    object.updateMatrix();
    assertNear(object.matrix.elements, matrix.elements);
  }
});

test("a body's pose leaves a scaled or mirrored object where it was", () => {
  const random = seededRandom(3);
  for (let trial = 0; trial < 20; trial++) {
    const object = new Mesh(new BoxGeometry(1, 2, 3).translate(1, 1, 1));
    object.position.copy(randomVector(random));
    object.quaternion.copy(randomQuaternion(random));
    object.scale.copy(randomVector(random));
    const { position, rotor, hull } = bodyFromObject(object, "hull");
    const [before, pose] = [
      boundsOf(new Box3().setFromObject(object, true)),
      makePose(3, position, rotor),
    ];
    copyPose(pose, object);
    assertNear(boundsOf(new Box3().setFromObject(object, true)), before);
    const matrix = rotorwire.poseToMatrix4(pose, new Matrix4());
    assertNear(
      boundsOf(vectorsOf(hull.points).map((point) => point.applyMatrix4(matrix))),
      before,
      0.003,
    );
  }
});

test("split vertices, back faces and triangles without area are left out", () => {
  const cube = Array.from(new BoxGeometry().toNonIndexed().attributes.position.array);
  const [back, line] = [
    [...cube.slice(3, 6), ...cube.slice(0, 3), ...cube.slice(6, 9)],
    [5, 0, 0, 6, 0, 0, 7, 0, 0],
  ];
  const position = new THREE.Float32BufferAttribute([...cube, ...back, ...line], 3);
  const geometry = new THREE.BufferGeometry().setAttribute("position", position);
  const { points, simplices } = shapeFromGeometry(geometry, "mesh").mesh;
  assert.deepEqual([points.length, simplices.length], [8, 36]);
  assert.equal(shapeFromGeometry(geometry, "hull").hull.points.length, 8);
  geometry.setDrawRange(6, 6);
  assertNear(
    boundsOf(shapeFromGeometry(geometry, "mesh").mesh.points),
    [-0.5, -0.5, -0.5, -0.5, 0.5, 0.5],
  );
});

test("a fine model's hull keeps few points, and misses none of the others by much", () => {
  const geometry = new THREE.SphereGeometry(1, 48, 32).scale(10, 1, 0.2).rotateY(1).rotateZ(2);
  const { points } = shapeFromGeometry(geometry, "hull").hull;
  assert.ok(points.length <= 256, `${points.length} points`);
  const hull = new ConvexHull().setFromPoints(vectorsOf(points));
  for (const point of vectorsOf(shapeFromGeometry(geometry, "mesh").mesh.points))
    assert.ok(hull.containsPoint(point.multiplyScalar(0.97)));
});

test("instances, morph targets and bones count as they are drawn, and a filter leaves objects out", () => {
  const instances = new THREE.InstancedMesh(new BoxGeometry(), undefined, 3);
  instances.setMatrixAt(1, new Matrix4().makeTranslation(5, 0, 0));
  instances.count = 2;

  const growing = new BoxGeometry();
  growing.morphAttributes.position = [new BoxGeometry(1, 9, 1).attributes.position];
  const morphed = new Mesh(growing);
  morphed.morphTargetInfluences[0] = 0.5;

  const limb = new BoxGeometry();
  limb.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(24 * 4, 4));
  limb.setAttribute(
    "skinWeight",
    new THREE.Float32BufferAttribute(Array(24).fill([1, 0, 0, 0]).flat(), 4),
  );
  const [skinned, bone] = [new THREE.SkinnedMesh(limb), new THREE.Bone()];
  skinned.add(bone).bind(new THREE.Skeleton([bone]));
  bone.position.z = 3;

  const leaves = Object.assign(new Group().add(new Mesh(new BoxGeometry())), { name: "leaves" });
  const group = new Group().add(instances, morphed, skinned, leaves, new THREE.Points(growing));
  const { parts } = bodyFromObject(group, "compound", {
    filter: ({ name }) => name !== "leaves",
  }).compound;
  assert.deepEqual(
    parts.map(({ hull }) => boundsOf(hull.points).slice(3)),
    [
      [0.5, 0.5, 0.5],
      [5.5, 0.5, 0.5],
      [0.5, 2.5, 0.5],
      [0.5, 0.5, 3.5],
    ],
  );
});

test("what cannot be converted is refused by its cause", () => {
  const broken = Object.assign(new Mesh(new BoxGeometry()), { name: "crate" });
  broken.geometry.attributes.position.setX(2, NaN);
  const box = new BoxGeometry();
  for (const [convert, message] of [
    [
      () => fromPlain(rotorwire.proto.BodySchema, { rotor: new Quaternion() }),
      /^rotor: .*rotorFromQuaternion/,
    ],
    [() => rotorFromQuaternion(new THREE.Euler()), /a quaternion is four numbers/],
    [() => rotorwire.rotorToQuaternion(Array(8).fill(0)), /above 3D/],
    [() => copyPose(makePose(4, [], []), new Group()), /no place for a pose in 4D/],
    [() => rotorwire.placementFromMatrix4(new Matrix4().makeScale(1, -1, 1)), /mirrors/],
    [() => bodyFromObject({ scene: new Group() }, "mesh"), /of a loaded glTF, give its scene/],
    [() => bodyFromObject(new Group(), "hull"), /the object has no triangles/],
    [
      () => bodyFromObject(new Group().add(broken), "hull"),
      /vertex 2 of the object "crate" is not finite/,
    ],
    [() => shapeFromGeometry(broken, "mesh"), /not a BufferGeometry/],
    [
      () => shapeFromGeometry(box.clone().setIndex([0, 1, 24]), "mesh"),
      /24 vertices, but an index of 24/,
    ],
    [
      () => shapeFromGeometry(box, "trimesh"),
      /must be "mesh", "hull" or "compound", but is trimesh/,
    ],
    [() => shapeFromGeometry(box, "hull", { maxHullPoints: 3 }), /from 8 to 1024, but is 3/],
  ]) {
    assert.throws(convert, { message });
  }
});
