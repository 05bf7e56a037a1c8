// A character has the momentum and the weight of a body.
import { check, near, nearShare } from "./physics/checks.mjs";
import { boxAt, GRAVITY } from "./physics/parts.mjs";
import { run } from "./support.mjs";

const person = (position, fields) => ({
  capsule: { radius: 0.3, halfLength: 0.6 },
  position,
  character: {},
  ...fields,
});

check(
  "a character that jumps keeps up with its platform: way in 0.8 s, m",
  [{ speed: 5 }, { speed: -1 }, { speed: 30 }],
  (n, { speed }) => {
    const bodies = [
      person([0, 0.906], { character: { jump: 4 } }),
      boxAt(n, [2, 0.1, 2], [0, -0.1], { kind: "KINEMATIC", velocity: [speed] }),
    ];
    return near(run({ dimension: n, bodies }, 48).bodies[0].position[0], 0.8 * speed, 0.2);
  },
);

check(
  "a character tips a seesaw: its angle, rad",
  [
    { place: 1.5, mass: 0.45 },
    { place: -0.3, mass: 80 },
  ],
  (n, { place, mass }) => {
    const bodies = [person([place, 0.96], { mass }), boxAt(n, [2, 0.05, 0.3], [0], { mass: 10 })];
    const joints = [{ kind: "HINGE", body: 2, lower: -0.2, upper: 0.2 }];
    const [hinge] = run({ dimension: n, bodies, joints }, 120).joints;
    return near(hinge.position ?? 0, -0.2 * Math.sign(place), 0.02);
  },
);

check(
  "a character stands on a spring scale: kg shown",
  [{ mass: 70 }, { mass: 20 }],
  (n, { mass }) => {
    const [pan, stiffness] = [5, 20_000];
    const bodies = [person([0, 0.956], { mass }), boxAt(n, [0.5, 0.05, 0.5], [0], { mass: pan })];
    const joints = [{ kind: "SLIDER", body: 2, axis: [0, 1], stiffness, damping: 1500 }];
    const [spring] = run({ dimension: n, bodies, joints }, 240).joints;
    return nearShare((-spring.position * stiffness) / GRAVITY - pan, mass, 0.02);
  },
);
