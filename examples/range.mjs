// Makes a world of its own in each dimension, throws a ball in it, and steps it tick by tick:
// node examples/range.mjs [HOST:PORT]
import { connect } from "rotorwire";

const address = process.argv[2] ?? "127.0.0.1:8080";
const lobby = await connect(address, { quiet: true });

for (const dimension of [2, 3, 4, 5, 6]) {
  const name = `range-${process.pid}`;
  await lobby.createWorld({ name, dimension, paused: true });
  const client = await connect(address, { world: name, quiet: true });
  // 10 m/s up, and 1 m/s along every other axis.
  const velocity = Array(dimension).fill(1).fill(10, 1, 2);
  await client.spawn({ ball: { radius: 0.1 }, velocity });
  let position;
  do [{ position }] = (await client.step({ ticks: 1 })).bodies;
  while (position[1] > 0);
  console.log(`${dimension}D: it lands ${Math.hypot(...position).toFixed(1)} m away`);
  client.close();
  await lobby.deleteWorld({ name });
}
lobby.close();
