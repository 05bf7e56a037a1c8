// A large shape is sent and stored only where it is needed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fromBinary } from "@bufbuild/protobuf";
import { connect } from "rotorwire";
import { CheckpointSchema, SavedWorldSchema } from "#proto/storage_pb.js";
import { serve } from "../support/daemon.mjs";
import { terrain } from "../support/terrain.mjs";
import { ball, sceneOf, step } from "./support.mjs";

const rock = { position: [2, 1], hull: { points: [[0], [1], [0, 1], [0, 0, 1]] } };
const level = (cells) => ({ bodies: [terrain(cells), ball({ position: [0, 1] }), rock] });
const paint = (id) => ({ changeBody: { id, color: "#008000" } });
const bodiesOf = ({ world }) =>
  Array.from(world.bodies.values(), ({ definition, geometry }) => [definition, geometry]);

async function join(t, daemon, options) {
  const client = await connect(daemon.url, options);
  t.after(() => client.close());
  await client.subscribe({ rate: 0 });
  return client;
}

test("a change of colour sends as many bytes for ten times the triangles", async (t) => {
  const sent = [];
  for (const cells of [10, 32]) {
    const client = await join(t, await serve(t, level(cells), "--paused"));
    const before = client.bytesReceived;
    await client.changeBody(paint(1).changeBody);
    sent.push(client.bytesReceived - before);
    const { color, shape } = client.world.bodies.get(1).definition;
    assert.deepEqual([color, shape.value.simplices.length], ["#008000", 6 * cells ** 2]);
  }
  assert.equal(sent[0], sent[1]);
  assert.ok(sent[0] < 200, `${sent}`);
});

test("a client that keeps shapes has the same bodies as one that is sent them", async (t) => {
  const daemon = await serve(t, level(4), "--paused");
  const [keeper, other] = [await join(t, daemon), await join(t, daemon)];
  await other.subscribe({ rate: 0, keepsShapes: false });
  const admin = await daemon.connect({ json: true });
  const cube = { changeBody: { id: 2, polytope: { name: "cube", edge: 1 } } };
  for (const commands of [
    [paint(1), paint(3)],
    [paint(2), cube, paint(2)],
    [{ spawn: rock }, paint(4)],
    [{ changeBody: ball({ id: 4 }) }, paint(4)],
    [paint(3), { remove: { body: 3 } }],
  ]) {
    const heard = [keeper, other].map((client) => client.next("changes"));
    await admin.command({ batch: { commands } });
    for (const { changed } of await Promise.all(heard)) {
      assert.ok(changed.every(({ shape }) => shape.case));
    }
    assert.deepEqual(bodiesOf(keeper), bodiesOf(other));
  }
  assert.equal(keeper.world.bodies.get(2).geometry.polyhedra[0].offsets.length, 6);
});

test("a client that does not say that it keeps shapes gets whole bodies", async (t) => {
  const daemon = await serve(t, level(4), "--paused");
  const [client, quiet] = [await daemon.connect(), await join(t, daemon, { quiet: true })];
  const heard = quiet.next("changes");
  await client.command({ batch: { commands: [paint(1), paint(3)] } });
  const { changed, geometries } = client.received("changes").at(-1);
  assert.deepEqual(changed[0].mesh, client.welcome.scene.bodies[0].mesh);
  assert.deepEqual(geometries, client.welcome.geometries);
  assert.equal((await heard).changed[0].shape.case, "mesh");
});

test("a checkpoint's progress is no larger for ten times the triangles", async (t) => {
  const sizes = [];
  for (const cells of [10, 32]) {
    const client = await (await serve(t, level(cells), "--paused")).connect();
    await step(client, 30);
    const { checkpoint } = await client.command({ save: {} });
    const { world } = fromBinary(CheckpointSchema, Buffer.from(checkpoint, "base64"));
    sizes.push(fromBinary(SavedWorldSchema, world).progress.length);
  }
  assert.equal(sizes[0], sizes[1]);
});

test("each checkpoint has the terrain of its time, and the same future", async (t) => {
  const client = await (await serve(t, level(16), "--paused")).connect({ json: true });
  const saves = [];
  for (const command of [
    paint(1),
    { changeBody: { id: 1, position: [0.4, -0.1], rotation: [0.05] } },
    { spawn: { ...terrain(18), position: [0, -3] } },
    { changeBody: { id: 1, ...terrain(20) } },
    { changeBody: { id: 1, ...terrain(16) } },
    { remove: { body: 1 } },
  ]) {
    await client.command(command);
    const { checkpoint } = await client.command({ save: {} });
    saves.push({ checkpoint, scene: await sceneOf(client), later: await step(client, 45) });
  }
  for (const { checkpoint, scene, later } of saves) {
    await client.command({ restore: { checkpoint } });
    assert.deepEqual((await sceneOf(client)).bodies[0], scene.bodies[0]);
    assert.deepEqual(await step(client, 45), later);
  }
});
