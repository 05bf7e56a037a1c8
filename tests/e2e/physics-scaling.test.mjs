// Seeded scenes give the same result at any length, mass and speed.
import { check, near, nearShare, seeded } from "./physics/checks.mjs";
import {
  ballAt,
  boxAt,
  distance,
  GRAVITY,
  madeOf,
  rollingShare,
  scaled,
  ticksIn,
  times,
} from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

/** Under the same gravity, times and speeds go with the root of the size. */
const SIZES = [0.002, 0.04, 1, 20].map((size, seed) => ({ size, seed }));

/** A unit vector along the ground. */
function levelDirection(n, random) {
  const direction = random.numbers(n, 1).with(1, 0);
  return scaled(direction, 1 / Math.hypot(...direction));
}

check("a box of any size slides to a stop: way over its size", SIZES, (n, { size, seed }) => {
  const random = seeded(seed, n);
  const [friction, way] = [random.between(0.2, 0.6), random.between(5, 15)];
  const speed = Math.sqrt(2 * friction * GRAVITY * way * size);
  const velocity = scaled(levelDirection(n, random), speed);
  const bodies = [boxAt(n, [size / 2], [0, size / 2], { velocity }), ground];
  const ticks = ticksIn(speed / (friction * GRAVITY) + 0.5);
  const [box] = run({ dimension: n, materials: madeOf(friction), bodies }, ticks).bodies;
  return nearShare(distance(box.position, [0, size / 2]) / size, way, 0.03);
});

check("a skidding ball of any size rolls on: share of its speed", SIZES, (n, { size, seed }) => {
  const random = seeded(seed, n);
  const speed = random.between(2, 8) * Math.sqrt(size);
  const velocity = scaled(levelDirection(n, random), speed);
  const bodies = [ballAt(size / 2, [0, size / 2], { velocity }), ground];
  const [ball] = run({ dimension: n, bodies }, ticksIn(2 * Math.sqrt(size))).bodies;
  return nearShare(Math.hypot(...ball.velocity) / speed, rollingShare(n), 0.01);
});

check("a box of any size falls flat: its height over its size", SIZES, (n, { size, seed }) => {
  const random = seeded(seed, n);
  const position = [0, random.between(1.5, 4) * size];
  const bodies = [boxAt(n, [size / 2], position, { rotation: random.numbers(n - 1, 0.5) }), ground];
  const [box] = run({ dimension: n, bodies }, ticksIn(1 + 5 * Math.sqrt(size))).bodies;
  return near(box.position[1] / size, 0.5, 0.01);
});

check(
  "a stack of any size stands, with masses 1,000 to 1: shift of the top over its height",
  SIZES,
  (n, { size, seed }) => {
    const random = seeded(seed, n);
    const masses = [1, 1000 ** random.between(0, 1), 1000];
    const boxes = masses.map((mass, k) => {
      const position = random.numbers(n, 0.1 * size).with(1, size * (k + 0.5));
      return boxAt(n, [size / 2], position, { mass: mass * size ** 3 });
    });
    const top = run({ dimension: n, bodies: [...boxes, ground] }, 180).bodies[2];
    return near(distance(top.position, boxes[2].position) / (3 * size), 0, 0.01);
  },
);

check(
  "balls of any size, mass and speed meet at a slant: error of the velocity over the speed",
  [
    { size: 0.002, speed: 0.01, ratio: 1, seed: 1 },
    { size: 0.002, speed: 3, ratio: 1000, seed: 2 },
    { size: 0.1, speed: 50, ratio: 30, seed: 3 },
    { size: 20, speed: 5, ratio: 0.001, seed: 4 },
  ],
  (n, { size, speed, ratio, seed }) => {
    const random = seeded(seed, n);
    const [slant, restitution] = [random.between(0.1, 1), random.between(0.3, 1)];
    const normal = [Math.cos(slant), ...times(n - 2, () => 0), Math.sin(slant)];
    const way = size * random.between(1, 3);
    const bodies = [
      ballAt(size / 2, [-way], { velocity: [speed], mass: ratio }),
      ballAt(size / 2, scaled(normal, size), { mass: 1 }),
    ];
    const scene = { dimension: n, gravity: [0], materials: madeOf(0, restitution), bodies };
    const struck = run(scene, ticksIn(way / speed) + 5).bodies[1];
    const gain = ((1 + restitution) * speed * normal[0] * ratio) / (1 + ratio);
    return near(distance(struck.velocity, scaled(normal, gain)) / speed, 0, 0.02);
  },
);

check(
  "a scene is the same with all masses scaled: largest difference of place, m",
  [
    { factor: 1e-6, seed: 1 },
    { factor: 1e6, seed: 2 },
  ],
  (n, { factor, seed }) => {
    const random = seeded(seed, n);
    const [masses, speed] = [times(3, () => random.between(1, 10)), random.between(2, 4)];
    const [plain, other] = [1, factor].map((unit) => {
      const bodies = [
        ballAt(0.2, [-1, 0.2], { mass: unit * masses[0], velocity: [speed] }),
        boxAt(n, [0.3], [0, 0.3], { mass: unit * masses[1] }),
        boxAt(n, [0.2], [0, 0.8], { mass: unit * masses[2] }),
        ground,
      ];
      return run({ dimension: n, materials: madeOf(0.2), bodies }, 90).bodies;
    });
    return near(
      Math.max(...plain.map((b, k) => distance(b.position, other[k].position))),
      0,
      0.002,
    );
  },
);
