import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertRefused, ball, box, ground, HIGHEST_DIMENSION, step, tumble } from "./support.mjs";

const MAX_MESSAGE = 16 * 2 ** 20;

for (const json of [false, true]) {
  test(`a bad command in ${json ? "JSON" : "protobuf"} is named and changes nothing`, async (t) => {
    const daemon = await serve(t, tumble(), "--paused");
    const [client, bystander] = [await daemon.connect({ json }), await daemon.connect()];
    const before = await step(client, 30);
    for (const [command, code, message] of [
      [{}, "INVALID", /no command/],
      [{ impulse: { body: 2, linear: ["NaN"] } }, "INVALID", /^impulse\.linear\[0\].*finite/],
      [{ impulse: { body: 2, angular: ["Infinity"] } }, "INVALID", /angular\[0\].*finite/],
      [{ impulse: { body: 2, linear: [1e30] } }, "INVALID", /^impulse\.linear/],
      [{ impulse: { body: 2, linear: [1, 2, 3, 4] } }, "INVALID", /linear has 4 numbers/],
      [{ impulse: { body: 1, linear: [1] } }, "INVALID", /^impulse\.body.*(static|dynamic)/],
      [{ impulse: { body: 99 } }, "NOT_FOUND", /^impulse\.body.*99/],
      [{ remove: { body: 99 } }, "NOT_FOUND", /^remove\.body.*99/],
      [{ setLayer: { body: 2, layer: "x" } }, "NOT_FOUND", /^setLayer\.layer: no layer "x"/],
      [{ setLayerRule: { b: "x" } }, "NOT_FOUND", /^setLayerRule\.b: no layer "x"/],
      [{ addLayer: "default" }, "INVALID", /^addLayer.*"default"/],
      [{ addLayer: "x".repeat(129) }, "INVALID", /^addLayer.*128/],
      [{ setMaterial: { name: "a", friction: -1 } }, "INVALID", /^setMaterial\.friction/],
      [{ setMaterialPair: { a: "x" } }, "NOT_FOUND", /^setMaterialPair\.a: no material "x"/],
      [{ spawn: { ball: { radius: -1 } } }, "INVALID", /^spawn\.ball\.radius must/],
      [{ spawn: ball({ mass: -1 }) }, "INVALID", /^spawn\.mass must be positive/],
      [{ spawn: ball({ rotor: [0] }) }, "INVALID", /^spawn\.rotor/],
      [{ spawn: ball({ id: 2 }) }, "INVALID", /^spawn\.id/],
      [{ changeBody: { id: 99 } }, "NOT_FOUND", /^changeBody\.id.*99/],
      [{ changeBody: { id: 2, position: [1], mass: 0 } }, "INVALID", /^changeBody\.mass/],
      [{ changeBody: { id: 2, position: [1], material: "x" } }, "NOT_FOUND", /no material "x"/],
      [{ setGravity: {} }, "INVALID", /give \[0\] for none/],
      [{ setGravity: { gravity: [1e9] } }, "INVALID", /^setGravity\.gravity/],
      [{ setSpeed: { speed: 0 } }, "INVALID", /from 0.01 to 1/],
      [{ step: { ticks: 100_000_001 } }, "LIMIT", /^step\.ticks must be at most 100000000/],
    ]) {
      await assertRefused(client, command, code, message);
    }
    assert.equal((await bystander.state()).hash, before.hash);
    assert.deepEqual(bystander.received("changes"), []);
    assert.equal((await client.command({ spawn: ball() })).id, 6);
  });
}

test("a message that cannot be read is answered in its turn, with its seq if it has one", async (t) => {
  const client = await (await serve(t, tumble(), "--paused")).connect();
  for (const message of [
    Buffer.from([0x08, 70, 0x12, 0x7f]),
    Buffer.from([0xff, 0xff, 0xff]),
    Buffer.alloc(0),
    '{"spwan": {}, "seq": 71}',
    "hello",
    `{"seq": 72, "batch": ${'{"commands": [{"batch": '.repeat(5000)}`,
  ]) {
    client.socket.send(message);
  }
  await client.state();
  const expected = [
    [70, /not valid protobuf/],
    [0, /not valid protobuf/],
    [0, /no command/],
    [71, /did you mean "spawn"/],
    [0, /expected a JSON object/],
    [72, /nested more than 32 deep/],
  ];
  const replies = client.received("reply");
  assert.equal(replies.length, expected.length + 1);
  for (const [i, [seq, message]] of expected.entries()) {
    assert.equal(replies[i].seq ?? 0, seq);
    assert.match(replies[i].error.message, message);
  }
});

test("a message of 16 MiB is read, a longer one is refused, and the client carries on", async (t) => {
  const client = await (await serve(t, tumble(), "--paused")).connect();
  const sendPadded = (size) => {
    client.socket.send('{"seq": 70, "getState": {}}'.padEnd(size));
    return client.next("reply");
  };
  assert.ok((await sendPadded(MAX_MESSAGE)).state);
  for (const size of [MAX_MESSAGE + 1, MAX_MESSAGE + 100_000]) {
    const { seq, error } = await sendPadded(size);
    assert.deepEqual([seq, error.code], [70, "LIMIT"]);
    assert.match(error.message, /16 MiB/);
  }
  assert.ok(await client.state());
  assert.equal(client.received("reply").length, 4);
});

test("no accepted mix of extreme values puts a NaN into a world", async (t) => {
  let seed = 1;
  const pick = (...choices) => {
    seed = (seed * 48271) % 2147483647;
    return choices[seed % choices.length];
  };
  for (const dimension of [2, 4, 6].filter((each) => each <= HIGHEST_DIMENSION)) {
    const daemon = await serve(t, { dimension, bodies: [ground] }, "--paused");
    const client = await daemon.connect({ json: true });
    const vector = (size) => Array.from({ length: dimension }, () => size * pick(-1, 0, 0, 1));
    let accepted = 0;
    for (let round = 0; round < 40; round++) {
      const size = () => pick(0.001, 1, 1e5);
      const shape = pick(ball({ ball: { radius: size() } }), box());
      if (shape.box) shape.box = { halfExtents: [size(), size()] };
      const { id } = await client.request({
        spawn: {
          ...shape,
          mass: pick(1e-18, 1, 1e18),
          position: vector(pick(0, 1, 9e4)),
          velocity: vector(pick(0, 1e-30, 4e3)),
          spin: [pick(0, 1e-30, 999)],
        },
      });
      accepted += id ? 1 : 0;
      const linear = vector(pick(1e-38, 1, 1e21, 3e38));
      await client.request({ impulse: { body: id, linear, point: vector(pick(0, 1e6)) } });
      assert.doesNotMatch(JSON.stringify(await step(client, 2)), /NaN|Infinity/);
    }
    assert.ok(accepted > 20, `only ${accepted} bodies were accepted`);
  }
});
