// Size, weight and place do not matter.
import { check, near } from "./physics/checks.mjs";
import { ballAt, boxAt, madeOf, times } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

/** How high the centre of the last body is after ten seconds on the ground. */
const topOf = (n, bodies) =>
  run({ dimension: n, bodies: [ground, ...bodies] }, 600).bodies.at(-1).position[1];

/** A stack of equal boxes keeps its height to 2%. */
function stack(n, half, count) {
  const thickness = 2 * half[1];
  const boxes = times(count, (k) => boxAt(n, half, [0, thickness * (k + 0.5)]));
  return near(topOf(n, boxes), thickness * (count - 0.5), 0.02 * thickness * count);
}

check(
  "dice stand on each other: height of the top one, m",
  [
    { edge: 0.016, count: 5 },
    { edge: 0.005, count: 3 },
    { edge: 0.025, count: 10, to: 4 },
  ],
  (n, { edge, count }) => stack(n, [edge / 2, edge / 2], count),
);

check(
  "books lie on each other: height of the top one, m",
  [
    { thickness: 0.03, count: 10 },
    { thickness: 0.008, count: 16, to: 4 },
  ],
  (n, { thickness, count }) => stack(n, [0.12, thickness / 2, 0.08], count),
);

check(
  "coins lie on each other: height of the top one, m",
  [
    { width: 0.024, count: 10 },
    { width: 0.016, count: 4 },
  ],
  (n, { width, count }) => stack(n, [width / 2, 0.001, width / 2], count),
);

check(
  "a tower of crossed blocks stands: height of the top one, m",
  [
    { layers: 18, length: 0.075 },
    { layers: 6, length: 0.3, to: 4 },
  ],
  (n, { layers, length }) => {
    const [high, wide] = [length / 5, length / 3];
    const layer = (k) => {
      const y = high * (k + 0.5);
      // In 2D, the three blocks that lie along x are one.
      const places = k % 2 && n === 2 ? [0] : [-1.02 * wide, 0, 1.02 * wide];
      return places.map((place) =>
        k % 2
          ? boxAt(n, [length / 2, high / 2, wide / 2], [0, y, place])
          : boxAt(n, [wide / 2, high / 2, length / 2, wide / 2], [place, y]),
      );
    };
    return near(topOf(n, times(layers, layer).flat()), high * (layers - 0.5), 0.02 * high * layers);
  },
);

check(
  "a heavy box rests on a light one: its height, m",
  [
    { ratio: 1000, edge: 1 },
    { ratio: 1000, edge: 0.1 },
    { ratio: 150, edge: 5 },
  ],
  (n, { ratio, edge }) => {
    const boxes = [1, ratio].map((mass, k) =>
      boxAt(n, [edge / 2], [0, edge * (k + 0.5)], { mass }),
    );
    return near(topOf(n, boxes), 1.5 * edge, 0.02 * edge);
  },
);

check(
  "a heavy box drives a light one into a wall and stops: share of its speed",
  [
    { ratio: 1000, speed: 1 },
    { ratio: 100, speed: 10, to: 3 },
  ],
  (n, { ratio, speed }) => {
    const bodies = [
      boxAt(n, [0.25], [-1], { mass: ratio, velocity: [speed] }),
      boxAt(n, [0.05], [-0.3], { mass: 1 }),
      { kind: "STATIC", halfSpace: { normal: [-1] } },
    ];
    const [heavy] = run({ dimension: n, gravity: [0], materials: madeOf(0), bodies }, 120).bodies;
    return near(heavy.velocity[0] / speed, 0, 0.05);
  },
);

check(
  "a crate rests on a plank: its height, m",
  [
    { load: 200, thickness: 0.02 },
    { load: 1000, thickness: 0.006 },
  ],
  (n, { load, thickness }) => {
    const plank = boxAt(n, [0.5, thickness / 2, 0.5], [0, thickness / 2], { mass: 2 });
    const crate = boxAt(n, [0.25], [0, thickness + 0.25], { mass: load });
    return near(topOf(n, [plank, crate]), thickness + 0.25, thickness / 4);
  },
);

check(
  "a slow ball moves far from the origin: way in 10 s, m",
  [
    { place: 70_000, speed: 0.2 },
    { place: -99_000, speed: 0.03 },
    { place: 5000, speed: 3 },
  ],
  (n, { place, speed }) => {
    const bodies = [ballAt(0.5, [place], { velocity: [speed] })];
    const [ball] = run({ dimension: n, gravity: [0], bodies }, 600).bodies;
    return near(ball.position[0] - place, 10 * speed, 0.02);
  },
);
