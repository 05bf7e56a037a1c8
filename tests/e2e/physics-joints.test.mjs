// Armatures, ball joints, gears and tendons, against closed forms.
import { readFileSync } from "node:fs";
import { check, near, nearShare, seeded } from "./physics/checks.mjs";
import { ballAt, boxAt, energyOf, GRAVITY, planesOf, ticksIn, times } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

const weightless = (n, bodies, joints) => ({ dimension: n, gravity: [0], bodies, joints });
const wheel = (x, fields) => ballAt(0.5, [x], { mass: 2, ...fields });
/** Of such a wheel, in any plane. */
const inertiaOf = (n) => (2 * 2 * 0.25) / (n + 2);
/** A bivector of this length in one slanted plane. */
const slanted = (n, length) => {
  const { numbers } = seeded(1, n);
  const [a, b] = [numbers(n, 1), numbers(n, 1)];
  const plane = times(n, (j) => times(j, (i) => a[i] * b[j] - a[j] * b[i])).flat();
  return plane.map((x) => (x * length) / Math.hypot(...plane));
};
const spinOf = (state) => Math.hypot(...state.bodies[0].spin);
const turnOf = (state) => 2 * Math.acos(Math.min(1, Math.abs(state.bodies[0].rotor[0])));

check(
  "an effort speeds up a joint and its armature: speed after 1 s",
  [
    { kind: "HINGE", armature: 1, mass: 2 },
    { kind: "HINGE", armature: 1, mass: 1e-4 },
    { kind: "SLIDER", armature: 30, mass: 2 },
  ],
  (n, { kind, armature, mass }) => {
    const scene = weightless(n, [wheel(0, { mass })], [{ kind, body: 1, armature, effort: 3 }]);
    const own = kind === "HINGE" ? (inertiaOf(n) * mass) / 2 : mass;
    return nearShare(run(scene, 60).joints[0].speed, 3 / (own + armature), 1e-3);
  },
);

check("a pendulum with an armature swings: energy after 10 s over that of its fall", [{}], (n) => {
  const joints = [{ kind: "HINGE", body: 1, anchor: [0], armature: 3 }];
  const state = run({ dimension: n, bodies: [wheel(1)], joints }, 600);
  return near(energyOf(state) / (2 * GRAVITY), 0, 0.01);
});

// The flywheel of the leg's hinge brakes the fall of the weight, by way of the foot's contact.
check("a light foot with a heavy armature bears a weight: its acceleration", [{}], (n) => {
  const bodies = [ground, ballAt(0.1, [0, 2], { mass: 5 }), ballAt(0.1, [0, 0.1], { mass: 0.05 })];
  const joints = [
    { kind: "SLIDER", body: 2, axis: [0, 1] },
    { kind: "SLIDER", body: 3, base: 2, axis: [0, 1], armature: 15 },
  ];
  const state = run({ dimension: n, bodies, joints }, 60);
  return nearShare(state.bodies[1].velocity[1], (-GRAVITY * 5) / 20, 0.02);
});

check(
  "a ball joint's friction brakes a spin in any plane: spin after 0.5 s",
  [{ spin: 10 }, { spin: 10, armature: 0.5 }, { spin: 1 }],
  (n, { spin, armature = 0 }) => {
    const joints = [{ body: 1, maxForce: 1, armature }];
    const state = run(weightless(n, [wheel(0, { spin: slanted(n, spin) })], joints), 30);
    return near(spinOf(state), Math.max(0, spin - 0.5 / (inertiaOf(n) + armature)), 0.02);
  },
);

check(
  "a ball joint's friction holds a torque up to its own: spin after 1 s",
  [{ torque: 0.95 }, { torque: 1.2 }],
  (n, { torque }) => {
    const joints = [{ body: 1, maxForce: 1, torque: slanted(n, torque) }];
    const state = run(weightless(n, [wheel(0)], joints), 60);
    return near(spinOf(state), Math.max(0, torque - 1) / inertiaOf(n), 0.01);
  },
);

check("a ball joint's motor reaches its spin, whatever the axis: error", [{}], (n) => {
  const motorSpin = slanted(n, 4);
  const joints = [{ body: 1, axis: [1, 2], maxForce: 5, motorSpin }];
  const { spin } = run(weightless(n, [wheel(0)], joints), 60).bodies[0];
  return near(Math.hypot(...spin.map((x, plane) => x - motorSpin[plane])), 0, 1e-3);
});

check(
  "a ball joint's spring swings about its rest: turn after half a period, rad",
  [{ rest: 0.2 }, { rest: 1.2 }, { rest: 0.5, armature: 1 }],
  (n, { rest, armature = 0 }) => {
    const stiffness = (inertiaOf(n) + armature) * Math.PI ** 2;
    const joints = [{ body: 1, axis: [1, 2], stiffness, armature, restRotation: slanted(n, rest) }];
    return nearShare(turnOf(run(weightless(n, [wheel(0)], joints), 60)), 2 * rest, 0.005);
  },
);

check("a box tumbles on a ball joint's spring for 20 s: energy over that at first", [{}], (n) => {
  const { numbers } = seeded(2, n);
  const body = boxAt(n, [0.5, 0.3, 0.4], [0], { mass: 2, spin: numbers(planesOf(n), 2) });
  const scene = weightless(n, [body], [{ body: 1, stiffness: 3 }]);
  return near(energyOf(run(scene, 1200)) / energyOf(run(scene, 0)), 1, 0.03);
});

check(
  "a torque twists a ball joint up to its limit: twist, rad",
  [
    { plane: 2, torque: 2, expected: 0.9, from: 3 },
    { plane: 2, torque: -2, expected: -0.3, from: 3 },
    { plane: 5, torque: -2, expected: -0.6, from: 4 },
  ],
  (n, { plane, torque, expected }) => {
    const torques = times(plane + 1, (each) => (each === plane ? torque : 0));
    const joints = [{ body: 1, lowerTwist: -0.3, upperTwist: 0.9, damping: 0.5, torque: torques }];
    const { rotor } = run(weightless(n, [wheel(0)], joints), 120).bodies[0];
    const blade = plane === 2 ? 3 : 6;
    return near(-2 * Math.atan2(rotor[blade], rotor[0]), expected, 2e-3);
  },
);

// A rotor without twist has no part in the planes that are square to the axis.
check("a ball joint without twist swings every way: twist after 2 s", [{ from: 3 }], (n) => {
  const body = boxAt(n, [0.5, 0.1, 0.2], [0.5], { mass: 1, velocity: [0, 1, 2] });
  const joints = [{ body: 1, anchor: [0], lowerTwist: 0, upperTwist: 0, upper: 2 }];
  const { rotor } = run({ dimension: n, bodies: [body], joints }, 120).bodies[0];
  return near(2 * Math.atan2(rotor[3], rotor[0]), 0, 5e-3);
});

const train = (n, count, ratio, first) =>
  weightless(
    n,
    times(count, (k) => wheel(2 * k)),
    [
      ...times(count, (k) => ({ kind: "HINGE", body: k + 1, ...(k === 0 && first) })),
      ...times(count - 1, (k) => ({ kind: "GEAR", leader: k + 1, follower: k + 2, ratio })),
    ],
  );

check(
  "an effort drives a train of gears: speed of the last after 1 s",
  [
    { count: 2, ratio: -3 },
    { count: 2, ratio: 100, to: 3 },
    { count: 10, ratio: -1, to: 3 },
    { count: 5, ratio: 3, to: 3 },
    { count: 5, ratio: 0.25, to: 3 },
  ],
  (n, { count, ratio }) => {
    const inertia = times(count, (k) => inertiaOf(n) * ratio ** (2 * k)).reduce((a, b) => a + b);
    const { joints } = run(train(n, count, ratio, { effort: 10 }), 60);
    return nearShare(joints[count - 1].speed, (10 / inertia) * ratio ** (count - 1), 0.01);
  },
);

check("gears turn for 10 min: slip, rad", [{ to: 3 }], (n) => {
  const { joints } = run(train(n, 2, -0.75, { motorSpeed: 30, maxForce: 100 }), ticksIn(600));
  return near(joints[2].position, 0, 1e-3);
});

check("a rack's weight turns its pinion: speed after 1 s", [{}], (n) => {
  const joints = [
    { kind: "HINGE", name: "pinion", body: 1 },
    { kind: "SLIDER", name: "rack", body: 2, axis: [0, 1] },
    { kind: "GEAR", leaderName: "pinion", followerName: "rack", ratio: 0.1 },
  ];
  const state = run({ dimension: n, bodies: [wheel(0), wheel(2)], joints }, 60);
  return nearShare(state.joints[1].speed, (-GRAVITY * 2) / (2 + inertiaOf(n) / 0.01), 0.005);
});

const finger = (n, coupling, fields) => ({
  dimension: n,
  bodies: times(2, (k) => boxAt(n, [0.25, 0.02], [0.25 + 0.5 * k], { mass: 1 })),
  joints: [
    { kind: "HINGE", body: 1, anchor: [0], ...fields },
    { kind: "HINGE", body: 2, base: 1, anchor: [0.5], ...fields },
    { leader: 1, follower: 2, ...coupling },
  ],
});

check("a finger whose joints are geared swings for 10 s: energy over its fall", [{}], (n) =>
  near(energyOf(run(finger(n, { kind: "GEAR", ratio: 0.7 }), 600)) / GRAVITY, 0, 0.02),
);

check("a tendon stops a finger at its limit: the sum of its angles", [{}], (n) => {
  const scene = finger(n, { kind: "TENDON", ratio: -1, lower: -0.5 }, { damping: 0.5 });
  const [first, second] = run(scene, 400).joints;
  return near(first.position + second.position, -0.5, 2e-3);
});

check("a tendon's spring balances its effort: its position", [{}], (n) => {
  const tendon = { kind: "TENDON", ratio: 2, stiffness: 10, damping: 1, effort: 3, rest: 0.1 };
  const scene = train(n, 2, 1);
  scene.joints[2] = { ...scene.joints[2], ...tendon };
  const [leader, follower] = run(scene, 300).joints;
  return near(follower.position - 2 * leader.position, 0.4, 2e-3);
});

check(
  "the gallery's ragdoll comes to rest: bodies still awake",
  [
    ...[1, 2, 3].map((seed) => ({ seed, seconds: 5, from: 3, to: 3 })),
    { seed: 1, seconds: 20, from: 4, to: 4 },
  ],
  (n, { seed, seconds }) => {
    const scene = JSON.parse(readFileSync(new URL("../../scenes/ragdoll.json", import.meta.url)));
    const { numbers } = seeded(seed, n);
    for (const body of scene.bodies) if (body.mass) body.spin = numbers(planesOf(n), 5);
    const { bodies } = run({ ...scene, dimension: n }, ticksIn(seconds));
    return near(bodies.filter(({ mass, asleep }) => mass && !asleep).length, 0, 0);
  },
);
