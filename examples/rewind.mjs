// Kicks a ball in a 4D world inside this process, and then takes the kick back.
import { createWorld } from "rotorwire/local";

const world = await createWorld({ dimension: 4, gravity: [0] });
const ball = await world.spawn({ ball: { radius: 0.5 }, mass: 1 });
const before = world.mark();

await world.impulse({ body: ball, linear: [0, 0, 0, 2] });
world.run(120);
console.log(`kicked to w = ${world.poses().positions[3].toFixed(1)}`);

world.rewind(before);
world.run(120);
console.log(`left alone at w = ${world.poses().positions[3].toFixed(1)}`);
