// A body feels no seam between flush surfaces, and no corner that it clears.
import { check, near, nearShare, seeded } from "./physics/checks.mjs";
import {
  ballAt,
  boxAt,
  distance,
  GRAVITY,
  madeOf,
  shapeOf,
  ticksIn,
  tiledFloor,
  times,
} from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

/** The speed of a body a second after it sets off toward a seam at x = 0. */
function speedPastSeam(n, tiles, friction, body) {
  const bodies = [body, ...tiledFloor(n, tiles, [-40, 0, 40])];
  return run({ dimension: n, materials: madeOf(friction), bodies }, 60).bodies[0].velocity[0];
}

for (const tiles of ["boxes", "meshes"]) {
  check(
    `a ball rolls over the seam of two ${tiles}: speed, m/s`,
    [
      { radius: 0.11, speed: 5 },
      { radius: 0.03, speed: 0.02 },
      { radius: 0.4, speed: 23 },
    ],
    (n, { radius, speed }) => {
      const ball = ballAt(radius, [-speed / 5, radius], {
        velocity: [speed],
        spin: [-speed / radius],
      });
      return nearShare(speedPastSeam(n, tiles, 0.5, ball), speed, 0.01);
    },
  );
}

check(
  "a capsule slides over the seam of two boxes: speed, m/s",
  [{ speed: 5 }, { speed: 1.3 }, { speed: 17 }],
  (n, { speed }) => {
    const motion = { position: [-1, 0.9], velocity: [speed], locked: { rotation: true } };
    const capsule = { ...shapeOf(n, "capsule", 0.9), ...motion };
    return nearShare(speedPastSeam(n, "boxes", 0, capsule), speed, 0.01);
  },
);

check(
  "a box slides over the seam of two hulls: speed, m/s",
  [
    { half: 0.25, speed: 5 },
    { half: 0.04, speed: 1.9 },
  ],
  (n, { half, speed }) => {
    const box = boxAt(n, [half], [-1, half], { velocity: [speed] });
    return nearShare(speedPastSeam(n, "hulls", 0, box), speed, 0.01);
  },
);

check(
  "a ball flies past a corner: speed, m/s",
  [
    { radius: 0.0135, gap: 0.005, speed: 3 },
    { radius: 0.11, gap: 0.002, speed: 25 },
    { radius: 0.004, gap: 0.001, speed: 1.4 },
  ],
  (n, { radius, gap, speed }) => {
    const bodies = [
      ballAt(radius, [-0.6, radius + gap], { velocity: [speed] }),
      boxAt(n, [0.25], [0.25, -0.25], { kind: "STATIC" }),
    ];
    const [ball] = run({ dimension: n, gravity: [0], bodies }, 30).bodies;
    return nearShare(ball.velocity[0], speed, 0.002);
  },
);

for (const tiles of ["boxes", "hulls", "meshes", "parts"]) {
  check(
    `a floor of ${tiles} acts as one plane: difference over the way gone`,
    ["ball", "capsule", "box", "hull"].flatMap((shape, index) => [
      { shape, start: "thrown", seed: index },
      { shape, start: "pushed", seed: 4 + index, to: 4 },
    ]),
    (n, { shape, start, seed }) => {
      const random = seeded(seed, n);
      const half = 0.02 * 25 ** random.between(0, 1);
      // Either start takes the body over four seams in about this time.
      const seconds = random.between(3, 8) * Math.sqrt(half);
      const [way, friction] = [20 * half, 0.02];
      const drive =
        start === "thrown"
          ? { velocity: [way / seconds + (friction * GRAVITY * seconds) / 2] }
          : { force: [(2 * way) / seconds ** 2 + friction * GRAVITY] };
      const body = { ...shapeOf(n, shape, half), position: [0, half], mass: 1, ...drive };
      if (shape === "capsule") body.locked = { rotation: true };
      const seams = times(4, (k) => half * (4 * k + random.between(1, 3)));
      const [tiled, whole] = [tiledFloor(n, tiles, [-way, ...seams, 2 * way], half), [ground]].map(
        (floor) => {
          const scene = { dimension: n, materials: madeOf(friction), bodies: [body, ...floor] };
          return run(scene, ticksIn(seconds)).bodies[0].position;
        },
      );
      return near(distance(tiled, whole) / way, 0, 0.01);
    },
  );
}
