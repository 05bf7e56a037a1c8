// What the client does without a socket. tests/e2e has the rest.
import assert from "node:assert/strict";
import { test } from "node:test";
import { create, fromBinary, fromJson, fromJsonString, toBinary, toJson } from "@bufbuild/protobuf";
import { decodeServerMessage, proto, sceneToText, socketUrl, World } from "rotorwire";
import { locate, tokenOf } from "../../clients/js/src/address.ts";
import { fromPlain } from "../../clients/js/src/plain.ts";
import { assertNear, seededRandom } from "./support.mjs";

const ball = { radius: 1 };
const worldOf = (scene) => new World(fromJson(proto.WelcomeSchema, { scene }));
const change = (world, changes) => world.applyChanges(fromJson(proto.ChangesSchema, changes));
const snap = (world, snapshot) => world.applySnapshot(fromJson(proto.SnapshotSchema, snapshot));

test("an address keeps its sub-path, security and world, and never has the token", () => {
  const sockets = {
    "127.0.0.1:8080": "ws://127.0.0.1:8080/ws",
    " localhost:81/lab/ ": "ws://localhost:81/lab/ws",
    "ws://[::1]:8080/ws?world=a": "ws://[::1]:8080/ws?world=a",
    "https://localhost/lab/index.html?world=a%26b&token=t&format=json#top":
      "wss://localhost/lab/ws?world=a%26b",
  };
  for (const [address, socket] of Object.entries(sockets))
    assert.equal(socketUrl(address).href, socket);
  assert.equal(socketUrl("localhost?world=a", { world: "b" }).search, "?world=b");
  assert.throws(() => socketUrl("ftp://localhost"), /not an http, https, ws or wss address/);
});

test("a token comes from the options, or from an invitation link", () => {
  assert.equal(tokenOf("http://localhost/?world=a#w=1&token=rw_1"), "rw_1");
  assert.equal(tokenOf("localhost/?token=rw_2"), "rw_2");
  assert.equal(tokenOf("localhost/#token=rw_1", { token: "rw_3\r\n" }), "rw_3");
  assert.equal(tokenOf("localhost"), "");
  assert.throws(() => tokenOf("localhost", { token: "rw_1, x" }), /^TypeError: a token has/);
});

test("a command is written as in a scene file, or with typed arrays", () => {
  const plain = {
    kind: "static",
    position: Float32Array.of(1, 2),
    mass: undefined,
    hull: { points: [[1], [2, 3]] },
  };
  assert.deepEqual(toJson(proto.BodySchema, fromPlain(proto.BodySchema, plain)), {
    kind: "STATIC",
    position: [1, 2],
    hull: { points: [{ v: [1] }, { v: [2, 3] }] },
  });
});

test("a flat list of points is cut by the dimension of its world, or of its scene", () => {
  const hull = { points: Float32Array.of(1, 2, 3, 4, 5, 6) };
  const read = (plain, dimension) =>
    toJson(proto.ClientMessageSchema, fromPlain(proto.ClientMessageSchema, plain, dimension));
  const pointsOf = ({ hull }) => hull.points.map(({ v }) => v.join(""));
  assert.deepEqual(pointsOf(read({ spawn: { hull } }, 2).spawn), ["12", "34", "56"]);
  for (const [dimension, points] of [
    [6, ["123456"]],
    [undefined, ["123", "456"]],
  ]) {
    const scene = { dimension, bodies: [{ compound: { parts: [{ hull }] } }] };
    const [body] = read({ reset: { scene } }, 2).reset.scene.bodies;
    assert.deepEqual(pointsOf(body.compound.parts[0]), points);
  }
  assert.throws(() => read({ spawn: { hull } }, 4), {
    code: "INVALID",
    message: "spawn.hull.points: has 6 numbers, but each point in 4D takes 4",
  });
});

test("a wrong key or type is refused by its place", () => {
  for (const [spawn, message] of [
    [{ ball: { radios: 1 } }, "spawn.ball.radios: unknown key (the keys are radius)"],
    [{ position: [1, "2"] }, "spawn.position[1]: must be a number, but is 2"],
    [{ position: 1 }, "spawn.position: must be an array"],
    [{ id: -1 }, "spawn.id: must be a whole number from 0 to 4294967295, but is -1"],
    [{ kind: "fixed" }, "spawn.kind: must be one of DYNAMIC,STATIC,KINEMATIC"],
    [{ ball, box: {} }, 'spawn: give either "ball" or "box", not both'],
    [7, "spawn: must be an object"],
  ]) {
    assert.throws(() => fromPlain(proto.ClientMessageSchema, { spawn }), {
      code: "INVALID",
      message,
    });
  }
});

test("the fast reader of snapshots agrees with protobuf-es, also on one that comes in pieces", () => {
  const random = seededRandom(1);
  const encode = (value) =>
    toBinary(
      proto.ServerMessageSchema,
      create(proto.ServerMessageSchema, { message: { case: "snapshot", value } }),
    );
  const floats = (length) => Array.from({ length }, random);
  const encoded = [0, 1, 70, 300].map((count) =>
    encode({
      tick: BigInt(count ** 5),
      ids: Array.from({ length: count }, (_, row) => row ** 3 + 1),
      positions: floats(3 * count),
      rotors: floats(4 * count),
      softBodies: [{ id: 9, positions: floats(6) }],
    }),
  );
  const pieces = encode({ ids: [1] }).subarray(2);
  for (const bytes of [...encoded, Uint8Array.of(0x1a, 2 * pieces.length, ...pieces, ...pieces)]) {
    const { value } = decodeServerMessage(bytes).message;
    const lists = {
      ids: [...value.ids],
      positions: [...value.positions],
      rotors: [...value.rotors],
    };
    assert.deepEqual(
      { ...value, ...lists },
      fromBinary(proto.ServerMessageSchema, bytes).message.value,
    );
  }
  assert.throws(() => decodeServerMessage(encoded[2].subarray(0, 500)));
});

test("changes add and remove bodies, layers and rules", () => {
  const bodies = [
    { id: 1, ball },
    { id: 2, ball },
  ];
  const world = worldOf({ layers: ["orb"], layerRules: [{ a: "orb", b: "default" }], bodies });
  assert.equal(world.layers.collide("default", "orb"), false);
  change(world, {
    added: [{ id: 3, ball }],
    removed: [1],
    addedLayers: ["ghost"],
    layers: [{ body: 3, layer: "ghost" }],
    layerRules: [
      { a: "default", b: "orb", collide: true },
      { a: "ghost", b: "orb" },
    ],
    paused: true,
  });
  change(world, {});
  assert.deepEqual(
    [...world.bodies.values()].map(({ id, layer }) => `${id} ${layer}`),
    ["2 default", "3 ghost"],
  );
  assert.deepEqual(world.layers.names, ["default", "orb", "ghost"]);
  assert.equal(world.layers.collide("default", "orb"), true);
  assert.equal(world.layers.collide("orb", "ghost"), false);
  assert.equal(world.paused, true);
});

test("a pair of materials has the mean friction and the larger restitution, unless it is set", () => {
  const { materials } = worldOf({
    materials: [{ name: "rubber", friction: 2, restitution: 0.75 }],
    materialPairs: [{ a: "rubber", b: "rubber", friction: 3 }],
  });
  assert.deepEqual(materials.between("default", "rubber"), { friction: 1, restitution: 0.75 });
  assert.deepEqual(materials.between("rubber", "rubber"), { friction: 3, restitution: 0.75 });
});

test("a body that becomes static stays where the change put it", () => {
  const world = worldOf({ dimension: 2, bodies: [{ id: 1, ball }] });
  for (const tick of [0, 3]) snap(world, { tick, ids: [1], positions: [tick, 0], rotors: [1, 0] });
  assertNear(world.motionOf(1).velocity, [60, 0]);
  change(world, { changed: [{ id: 1, ball, kind: "STATIC", position: [9, 9] }] });
  world.advance(0.01);
  assertNear(world.bodies.get(1).pose.position, [9, 9]);
});

test("a soft body's nodes move between snapshots", () => {
  const world = worldOf({ dimension: 2, softBodies: [{ id: 1, nodes: [{}] }] });
  for (const tick of [0, 6]) snap(world, { tick, softBodies: [{ id: 1, positions: [tick, 1] }] });
  world.advance(0.05);
  assert.ok(world.shownTick > 0 && world.shownTick < 6);
  assertNear(world.softBodies.get(1).positions, [world.shownTick, 1]);
});

test("a scene's text has short numbers that read back to the same bits", () => {
  const position = [0.1, 1 / 3, -1e-7, 16777216].map(Math.fround);
  const scene = fromJson(proto.SceneSchema, { dimension: 4, bodies: [{ position, ball }] });
  const text = sceneToText(scene);
  assert.match(text, /\[0\.1,0\.33333334,-1e-7,16777216\]/);
  const bits = (each) => toBinary(proto.SceneSchema, each);
  assert.deepEqual(bits(fromJsonString(proto.SceneSchema, text)), bits(scene));
});

test("a role in an address is passed on, and one address's world and token hold for all", () => {
  assert.equal(socketUrl("http://a/?role=viewer#follow=2").search, "?role=viewer");
  assert.equal(socketUrl("http://a/?role=player", { role: "viewer" }).search, "?role=viewer");
  const { urls, token } = locate(["a:1", "https://b/?world=lab#token=secret"], {});
  assert.deepEqual(urls.map(String), ["ws://a:1/ws?world=lab", "wss://b/ws?world=lab"]);
  assert.equal(token, "secret");
});
