// A computer player. It has a seat like anybody else, and so cannot cheat either.
import { LENGTH, TEAMS } from "./pitch.mjs";

const minus = (a, b) => a.map((value, axis) => value - (b[axis] ?? 0));
const scaled = (a, factor) => a.map((value) => value * factor);
const unit = (a) => scaled(a, 1 / (Math.hypot(...a) || 1));

/** The way in which a car should push: behind the ball, and then through it toward the goal. */
export function steer(world, seat) {
  const [own, ballId] = [seat, "ball"].map((name) => world.find(name).id);
  const [car, ball] = [own, ballId].map((id) => world.motionOf(id));
  if (!car || !ball) return [];
  const { side } = TEAMS.find(({ name }) => seat.startsWith(name));
  const soon = minus(ball.position, scaled(ball.velocity, -0.2));
  const toGoal = unit(minus(soon.map(() => 0).with(0, -side * LENGTH), soon).with(1, 0));
  const toBall = unit(minus(soon, car.position));
  const aim = toGoal.reduce((sum, value, axis) => sum + value * toBall[axis], 0);
  // Each falls back now and then, at its own times, or they would pin the ball for ever.
  const fallsBack = Math.sin(world.tick / (30 + 7 * (own % 5)) + own) > 0.3;
  const distance = fallsBack ? 6 : aim > 0.8 ? 0 : 2;
  const target = minus(soon, scaled(toGoal, distance));
  const push = unit(minus(minus(target, car.position), scaled(car.velocity, 0.2)));
  // There is no input for up.
  return push.toSpliced(1, 1);
}

export async function bot(client, seat) {
  await client.sit(seat);
  await client.subscribe({ rate: 10 });
  client.on("snapshot", () => client.seat && client.drive(steer(client.world, seat)));
}
