// Mechanisms keep their energy, their momentum and their shape.
import { check, near, nearShare } from "./physics/checks.mjs";
import { ballAt, boxAt, energyOf, GRAVITY, madeOf, ticksIn, times } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

/** Bars of 1 kg, end to end along x from the origin. */
const bars = (n, count, length) =>
  times(count, (k) => boxAt(n, [length / 2, 0.02], [length * (k + 0.5)], { mass: 1 }));

/** Joins each body to the one before, and the first to the world. */
const links = (kind, count, length) =>
  times(count, (k) => ({ kind, body: k + 1, anchor: [length * k], ...(k > 0 && { base: k }) }));

// The corner has no sideways speed before or after, so friction does no work.
check(
  "an elastic box bounces on its corner: energy, J",
  [
    { tilt: 0.6, speed: 5 },
    { tilt: 0.9, speed: 3 },
  ],
  (n, { tilt, speed }) => {
    const box = boxAt(n, [0.25], [0, 0.5], { rotation: [tilt], mass: 1, velocity: [0, -speed] });
    const scene = { dimension: n, gravity: [0], materials: madeOf(0.5, 1), bodies: [ground, box] };
    return nearShare(energyOf(run(scene, 6)), speed ** 2 / 2, 0.05);
  },
);

check(
  "a rod whirls on a hinge: spin after 10 s, rad/s",
  [
    { spin: 30, length: 1 },
    { spin: 120, length: 0.2, to: 3 },
    { spin: 6, length: 8 },
  ],
  (n, { spin, length }) => {
    const rod = { ...bars(n, 1, length)[0], velocity: [0, (spin * length) / 2], spin: [spin] };
    const scene = { dimension: n, gravity: [0], bodies: [rod], joints: links("HINGE", 1, length) };
    return nearShare(run(scene, 600).bodies[0].spin[0], spin, 0.02);
  },
);

// These two start level with the origin, at an energy of 0.
check(
  "a double pendulum swings for 100 s: change of energy over that of its fall",
  [{ length: 1 }, { length: 0.25, to: 3 }],
  (n, { length }) => {
    const scene = { dimension: n, bodies: bars(n, 2, length), joints: links("HINGE", 2, length) };
    return near(energyOf(run(scene, 6000)) / (2 * GRAVITY * length), 0, 0.02);
  },
);

check(
  "a wrecking ball swings for 10 s: change of energy over that of its fall",
  [
    { mass: 100, count: 10 },
    { mass: 500, count: 5, to: 3 },
  ],
  (n, { mass, count }) => {
    const scene = {
      dimension: n,
      layerRules: [{ a: "default", b: "default", collide: false }],
      bodies: [...bars(n, count, 0.2), ballAt(0.1, [0.2 * count + 0.1], { mass })],
      joints: links("POINT", count + 1, 0.2),
    };
    return near(energyOf(run(scene, 600)) / (mass * GRAVITY * 0.2 * count), 0, 0.1);
  },
);

const limb = { capsule: { radius: 0.08, halfLength: 0.28 }, mass: 0.068, position: [0, 0.28] };

check(
  "a driven hinge turns as fast as its damping allows: spin, rad/s",
  [{ effort: 150 }, { effort: 20 }, { effort: -400, to: 3 }],
  (n, { effort }) => {
    const joints = [{ kind: "HINGE", body: 1, anchor: [0], damping: 1, effort }];
    const [arm] = run({ dimension: n, gravity: [0], bodies: [limb], joints }, 120).bodies;
    return nearShare(arm.spin[0], effort, 0.02);
  },
);

check(
  "a strong motor drives a light limb to its limit: farthest angle at 100 ticks a second, rad",
  [
    { drive: "effort", torque: 150 },
    { drive: "motor", torque: 400 },
  ],
  (n, { drive, torque }) => {
    const motor = drive === "effort" ? { effort: torque } : { motorSpeed: 100, maxForce: torque };
    const joints = [{ kind: "HINGE", body: 1, anchor: [0], lower: -0.7, upper: 0.7, ...motor }];
    const scene = { dimension: n, tickRate: 100, bodies: [limb], joints };
    const angles = [1, 2, 3, 4, 6, 50].map((ticks) => run(scene, ticks).joints[0].position);
    return near(Math.max(...angles), 0.7, 0.02);
  },
);

check(
  "a ball bounces off a bumper and all that is welded to it: its velocity, m/s",
  [
    { behind: 99, speed: 5 },
    { behind: 999, speed: 2 },
    { behind: 19, speed: 20 },
  ],
  (n, { behind, speed }) => {
    const bodies = [
      ballAt(0.1, [-1], { mass: 10, velocity: [speed] }),
      boxAt(n, [0.05, 0.3], [0], { mass: 1 }),
      boxAt(n, [0.3], [0.35], { mass: behind }),
    ];
    const joints = [{ kind: "WELD", body: 2, base: 3 }];
    const scene = { dimension: n, gravity: [0], materials: madeOf(0, 1), bodies, joints };
    const expected = (speed * (10 - (behind + 1))) / (10 + (behind + 1));
    return near(run(scene, 40).bodies[0].velocity[0], expected, 0.08 * speed);
  },
);

check(
  "a triangle of hinged bars bears a load: its height, m",
  [
    { load: 100, seconds: 10, to: 4 },
    { load: 100, seconds: 2, from: 5 },
    { load: 1000, seconds: 4, to: 3 },
  ],
  (n, { load, seconds }) => {
    const bodies = [
      boxAt(n, [0.02, 0.5, 0.02], [0, 0.5], { name: "post", mass: 1 }),
      boxAt(n, [0.5, 0.02], [0.5], { name: "beam", mass: 1 }),
      boxAt(n, [Math.SQRT1_2, 0.02], [0.5, 0.5], {
        name: "tie",
        mass: 1,
        rotation: [-Math.PI / 4],
      }),
      ballAt(0.1, [1, -0.5], { name: "load", mass: load }),
    ];
    const joints = [
      { kind: "WELD", bodyName: "post" },
      { kind: "HINGE", bodyName: "beam", baseName: "post", anchor: [0, 0] },
      { kind: "HINGE", bodyName: "tie", baseName: "post", anchor: [0, 1] },
      { kind: "HINGE", bodyName: "tie", baseName: "beam", anchor: [1, 0] },
      { kind: "ROD", bodyName: "load", baseName: "beam", baseAnchor: [1, 0] },
    ];
    return near(
      run({ dimension: n, bodies, joints }, ticksIn(seconds)).bodies[3].position[1],
      -0.5,
      0.01,
    );
  },
);
