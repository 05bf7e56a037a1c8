// Prints a body's smoothed path for a second, as a game's frame loop would read it:
// node examples/follow.mjs [HOST:PORT] [NAME]
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "rotorwire";

const [address = "127.0.0.1:8080", name = "tumbler"] = process.argv.slice(2);
const client = await connect(address);
client.on("disconnect", ({ reason }) => console.error(`connecting again: ${reason}`));

for (let frame = 0, before = performance.now(); frame < 30; frame++) {
  await sleep(1000 / 30);
  const { world } = client;
  const now = performance.now();
  world.advance((now - before) / 1000);
  before = now;
  const position = Array.from(world.find(name).pose.position, (x) => x.toFixed(3));
  console.log(`tick ${world.shownTick.toFixed(1)}: ${position.join(" ")}`);
}
client.close();
