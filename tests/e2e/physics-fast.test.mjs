// What turns or is struck stays on its path, and meets what is in its way.
import { check, near, nearShare, truth } from "./physics/checks.mjs";
import { ballAt, boxAt, madeOf, ticksIn, times } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

check(
  "a box rides a turntable: distance from the axis after 60 s, m",
  [
    { spin: 1, radius: 1, half: 0.1, from: 3 },
    { spin: 3.5, radius: 0.25, half: 0.1, from: 3, to: 4 },
    { spin: 2, radius: 0.75, half: 0.008, from: 3, to: 3 },
  ],
  (n, { spin, radius, half }) => {
    const bodies = [
      boxAt(n, [3, 0.1, 3], [0, -0.1], { kind: "KINEMATIC", spin: [0, spin] }),
      boxAt(n, [half], [radius, half], { velocity: [0, 0, spin * radius], spin: [0, spin] }),
    ];
    const [x, , z] = run({ dimension: n, bodies }, 3600).bodies[1].position;
    return nearShare(Math.hypot(x, z), radius, 0.02);
  },
);

// A corner throws the wheel up at speed × π / sides, which here is good for about 1 cm.
check(
  "a wheel of many sides stays on the ground: height of its hub, m",
  [
    { sides: 128, speed: 20, to: 5 },
    { sides: 64, speed: 8, to: 4 },
    { sides: 24, speed: 3 },
  ],
  (n, { sides, speed }) => {
    const radius = 0.35;
    // A simplex: with a cube, the hull would pass the limit on facets in 6D.
    const across = times(n - 1, (corner) => times(n - 2, (k) => (k === corner ? 0.12 : -0.12)));
    const points = times(sides, (k) => (2 * Math.PI * k) / sides).flatMap((angle) =>
      across.map((rest) => [radius * Math.cos(angle), radius * Math.sin(angle), ...rest]),
    );
    const motion = { position: [0, radius], velocity: [speed], spin: [-speed / radius] };
    const bodies = [{ hull: { points }, mass: 10, ...motion }, ground];
    return near(run({ dimension: n, bodies }, 30).bodies[0].position[1], radius, 0.05);
  },
);

check(
  "a flipper strikes a ball: its speed over that of the face",
  [
    { spin: 40, angle: 0.6 },
    { spin: 70, angle: 0.8 },
    { spin: 15, angle: 0.45 },
  ],
  (n, { spin, angle }) => {
    const arm = 0.064;
    const bodies = [
      boxAt(n, [0.04, 0.006, 0.012], [0.04], { mass: 0.1 }),
      ballAt(0.0135, [arm * Math.cos(angle), arm * Math.sin(angle)], { mass: 0.08 }),
    ];
    const motor = { motorSpeed: spin, maxForce: 20, lower: 0, upper: 1 };
    const joints = [{ kind: "HINGE", body: 1, anchor: [0, 0], ...motor }];
    const ball = run({ dimension: n, gravity: [0], bodies, joints }, 10).bodies[1];
    return near(Math.hypot(...ball.velocity) / (arm * spin), 1.9, 1.1);
  },
);

check(
  "the tip of a spinning rod meets a thin wall: share of the spin that is left",
  [
    { spin: 100, angle: 0.285 },
    { spin: 60, angle: 0.7 },
    { spin: 300, angle: 0 },
  ],
  (n, { spin, angle }) => {
    const bodies = [
      boxAt(n, [0.5, 0.02], [0], { spin: [spin], rotation: [angle] }),
      boxAt(n, [0.005, 0.1, 0.5], [0, 0.45], { kind: "STATIC" }),
    ];
    return near(run({ dimension: n, gravity: [0], bodies }, 2).bodies[0].spin[0] / spin, 0, 0.6);
  },
);

check(
  "a ball that is struck at a thin plate stays before it: 1 if so",
  [
    { speed: 60, start: -1.286 },
    { speed: 25, start: -0.6 },
    { speed: 200, start: -1 },
  ],
  (n, { speed, start }) => {
    const bodies = [
      ballAt(0.05, [start], { mass: 1, velocity: [speed] }),
      ballAt(0.05, [0], { mass: 1 }),
      boxAt(n, [0.005, 0.5], [0.3], { mass: 100 }),
    ];
    const scene = { dimension: n, gravity: [0], materials: madeOf(0, 1), bodies };
    const [, struck, plate] = run(scene, 20).bodies;
    return truth(struck.position[0] < plate.position[0]);
  },
);

// No node of either bar is over the other.
check(
  "a soft bar that meets another edge to edge stays above it: 1 if so",
  [
    { speed: 1, from: 3 },
    { speed: 4, from: 3, to: 4 },
  ],
  (n, { speed }) => {
    const barAlong = (long) => ({
      halfExtents: times(n, (axis) => (axis === long ? 1 : 0.1)),
      counts: times(n, (axis) => (axis === long ? 5 : 2)),
    });
    const softBodies = [
      { block: barAlong(0), position: [0.25] },
      { block: barAlong(2), position: [0, 0.6, 0.25], velocity: [0, -speed] },
    ];
    const state = run({ dimension: n, gravity: [0], softBodies }, ticksIn(1.2 / speed));
    const [lower, upper] = state.softBodies.map(({ positions }) =>
      positions.reduce((sum, x, index) => (index % n === 1 ? sum + x : sum), 0),
    );
    return truth(upper > lower);
  },
);
