// Sleep saves work, and changes nothing that can be seen.
import { check, near, seeded } from "./physics/checks.mjs";
import { ballAt, boxAt, distance, madeOf, planesOf, ticksIn, times } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

const stackOf = (n, size, count, random) =>
  times(count, (k) =>
    boxAt(n, [size / 2], random.numbers(n, 0.05 * size).with(1, size * (k + 0.5))),
  );

/** Scenes in which something is nearly still for a while. Their bodies are `size` across. */
const SCENES = {
  "a stack": (n, size, random) => ({ bodies: [ground, ...stackOf(n, size, 4, random)] }),
  "a box that topples": (n, size, random) => {
    const tilt = Math.PI / 4 - random.between(0.001, 0.004);
    const height = (size / 2) * (Math.sin(tilt) + Math.cos(tilt));
    const box = boxAt(n, [size / 2], [0, height], { rotation: [tilt] });
    return { materials: madeOf(1), bodies: [ground, box] };
  },
  "a ball that creeps": (_, size, random) => {
    const speed = size * random.between(0.01, 0.05);
    const motion = { velocity: [speed], spin: [-speed / (size / 2)] };
    return { bodies: [ground, ballAt(size / 2, [0, size / 2], motion)] };
  },
  "a box that is struck late": (n, size, random) => {
    const puck = boxAt(n, [size / 2], [-random.between(3, 4) * size, size / 2], {
      velocity: [size],
    });
    return { materials: madeOf(0), bodies: [ground, puck, boxAt(n, [size / 2], [0, size / 2])] };
  },
  "a weight on a soft spring": (_, size, random) => ({
    gravity: [0],
    bodies: [ballAt(size / 2, [2.2 * size], { mass: 1 })],
    joints: [
      {
        kind: "SPRING",
        body: 1,
        baseAnchor: [0],
        length: 2 * size,
        stiffness: random.between(0.1, 1),
      },
    ],
  }),
};

check(
  "sleep changes no outcome: largest difference of place over the size",
  Object.keys(SCENES).flatMap((scene, seed) => [
    { scene, size: 0.02, seed, to: 4 },
    { scene, size: 2, seed },
  ]),
  (n, { scene, size, seed }) => {
    const made = { dimension: n, ...SCENES[scene](n, size, seeded(seed, n)) };
    const [sleepy, wakeful] = [true, false].map((allowSleep) => run({ ...made, allowSleep }, 300));
    const differences = sleepy.bodies.map((b, k) =>
      distance(b.position, wakeful.bodies[k].position),
    );
    return near(Math.max(...differences) / size, 0, 0.02);
  },
);

const awakeIn = ({ bodies }) => bodies.filter((body) => body.mass > 0 && !body.asleep).length;

check(
  "a stack falls asleep: boxes awake after 2 s",
  [0.004, 0.05, 1].map((size, seed) => ({ size, seed })),
  (n, { size, seed }) => {
    const bodies = [ground, ...stackOf(n, size, 5, seeded(seed, n))];
    return near(awakeIn(run({ dimension: n, bodies }, 120)), 0, 0);
  },
);

check(
  "a pile falls asleep: boxes awake in the end",
  [
    { size: 0.016, count: 12, seed: 1, to: 3 },
    { size: 1, count: 30, seed: 2, to: 3 },
    { size: 0.3, count: 5, seed: 3 },
  ],
  (n, { size, count, seed }) => {
    const random = seeded(seed, n);
    const boxes = times(count, (k) => {
      const position = random.numbers(n, size / 2).with(1, size * Math.sqrt(n) * (k + 0.5));
      return boxAt(n, [size / 2], position, { rotation: random.numbers(planesOf(n), 1) });
    });
    const ticks = ticksIn(3 + 12 * Math.sqrt(size));
    return near(awakeIn(run({ dimension: n, bodies: [ground, ...boxes] }, ticks)), 0, 0);
  },
);
