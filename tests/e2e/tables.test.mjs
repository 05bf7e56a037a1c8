import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { rotorwire, scenePath, serve } from "../support/daemon.mjs";

test("a fork has the cells that are set, in the table's order, and the same hash", async (t) => {
  const layerRules = [
    { a: "b", b: "b" },
    { a: "b", b: "a" },
    { a: "a", b: "default" },
  ];
  const materialPairs = [
    { a: "b", b: "b", friction: 3 },
    { a: "b", b: "a", friction: 2 },
    { a: "a", b: "a", restitution: 0.5 },
  ];
  const materials = [{ name: "a" }, { name: "b", friction: 1 }];
  const daemon = await serve(
    t,
    { layers: ["a", "b"], layerRules, materials, materialPairs },
    "--paused",
  );
  const client = await daemon.connect();
  await client.command({ setLayerRule: { a: "a", b: "b", collide: true } });
  await client.command({ setMaterialPair: { a: "b", b: "b" } });
  await client.command({ fork: { name: "copy" } });
  const copy = await daemon.connect({ query: { world: "copy" } });
  assert.deepEqual(copy.welcome.scene.layerRules, [
    { a: "default", b: "a" },
    { a: "b", b: "b" },
  ]);
  assert.deepEqual(copy.welcome.scene.materialPairs, [
    { a: "a", b: "a", restitution: 0.5 },
    { a: "a", b: "b", friction: 2 },
  ]);
  assert.equal((await copy.state()).hash, (await client.state()).hash);
});

test("a material that a scene names twice is refused, with the place of the first", () => {
  for (const [names, message] of [
    [["a", "default", "b", "a"], /materials\[3\]\.name.*"a" is already the name of materials\[0\]/],
    [["a", "default", "b", ""], /materials\[3\]\.name.*"default" is already .* materials\[1\]/],
  ]) {
    const materials = names.map((name) => ({ name }));
    assert.match(rotorwire("check", scenePath({ materials })).stderr, message);
  }
});

test("4,000 layers and materials take less memory than a byte for each of their pairs", async (t) => {
  const names = Array.from({ length: 4000 }, (_, i) => `row${i}`);
  const daemon = await serve(t, { layers: names, materials: names.map((name) => ({ name })) });
  const client = await daemon.connect({ query: { quiet: true } });
  const status = () => readFileSync(`/proc/${daemon.process.pid}/status`, "utf8");
  const used = () => 1024 * Number(/RssAnon:\s*(\d+)/.exec(status())[1]);
  const before = used();
  for (const name of "abcd") await client.command({ fork: { name } });
  assert.ok((used() - before) / 4 < 4000 ** 2 / 2, `${used() - before} bytes for four forks`);
});
