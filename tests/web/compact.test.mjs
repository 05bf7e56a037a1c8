import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CompactDecoder } from "../../clients/js/src/compact/decoder.ts";
import { CompactError } from "../../clients/js/src/compact/reader.ts";

const streams = readFileSync("tests/fixtures/compact-v1.txt", "utf8")
  .split(/^stream /m)
  .slice(1)
  .map((text) => {
    const [grid, ...frames] = text.trim().split(/\n(?!body)/);
    return [grid.split(" ").map(Number), frames.map(parseFrame)];
  });

function parseFrame(text) {
  const [[verdict, tick, hex], ...bodies] = text.split("\n").map((line) => line.split(" "));
  const rows = bodies.map((words) => words.slice(1).map(Number));
  return { verdict, tick: BigInt(tick), bytes: Buffer.from(hex, "hex"), rows };
}

test("the decoder passes the test vectors", () => {
  assert.equal(streams.length, 5);
  for (const [[n, positionSteps, rotorSteps], frames] of streams) {
    const decoder = new CompactDecoder();
    for (const { verdict, tick, bytes, rows } of frames) {
      if (verdict === "refused") {
        assert.throws(() => decoder.read(tick, bytes), CompactError);
        continue;
      }
      const rigid = rows.filter(([, nodes]) => nodes === 0);
      const scaled = (values, steps) => Float64Array.from(values, (value) => value / steps);
      assert.deepEqual(decoder.read(tick, bytes), {
        ids: Uint32Array.from(rigid, ([id]) => id),
        positions: scaled(
          rigid.flatMap((row) => row.slice(2, 2 + n)),
          positionSteps,
        ),
        rotors: scaled(
          rigid.flatMap((row) => row.slice(2 + n)),
          rotorSteps,
        ),
        softBodies: rows
          .filter(([, nodes]) => nodes > 0)
          .map(([id, , ...values]) => ({ id, positions: scaled(values, positionSteps) })),
      });
    }
  }
});

test("a frame with any one bit flipped, or cut anywhere, is refused", () => {
  const [[, [key, delta]]] = streams;
  const spoilt = Array.from({ length: 8 * delta.bytes.length }, (_, bit) =>
    delta.bytes.map((byte, i) => (i === bit >> 3 ? byte ^ (1 << (bit & 7)) : byte)),
  );
  const cut = Array.from(delta.bytes, (_, size) => delta.bytes.subarray(0, size));
  const decoder = new CompactDecoder();
  for (const bytes of [...spoilt, ...cut]) {
    decoder.read(key.tick, key.bytes);
    assert.throws(() => decoder.read(delta.tick, bytes), CompactError);
  }
});
