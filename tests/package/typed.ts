// Only compiled. The compiler fails if a line that expects an error has none.
import { connect, type proto } from "rotorwire";
import { createWorld } from "rotorwire/local";

const client = await connect("127.0.0.1:8080");
const id: number = await client.spawn({
  kind: "STATIC",
  position: Float32Array.of(1, 2),
  hull: {
    points: [
      [0, 0],
      [1, 0],
      [0, 1],
    ],
  },
});
await client.batch({
  commands: [{ setLayer: { body: id, layer: "default" } }, { addLayer: "orb" }],
});
export const state: proto.State = await client.getState();
client.on("said", ({ text }) => text.toUpperCase());

// @ts-expect-error: there is no such key
await client.impulse({ body: id, liner: [1] });
// @ts-expect-error: a radius is a number
await client.spawn({ ball: { radius: "1" } });
// @ts-expect-error: there is no such command
await client.explode();
// @ts-expect-error: it needs its argument
await client.addLayer();
// @ts-expect-error: there is no such event
client.on("snapshots", () => {});

const local = await createWorld({ dimension: 4 });
const positions: Float32Array = local.poses().positions;
local.rewind(local.mark());
console.log(positions, (await local.step({ ticks: 1 })).hash.length);
