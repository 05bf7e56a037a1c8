// What is slow is not taken for still.
import { check, near, nearShare } from "./physics/checks.mjs";
import { ballAt, boxAt, GRAVITY, madeOf, rollingShare, ticksIn } from "./physics/parts.mjs";
import { ground, run } from "./support.mjs";

const afterTenSecondsAfloat = (n, body) =>
  run({ dimension: n, gravity: [0], bodies: [body] }, 600).bodies[0];

check("a ball drifts on: way in 10 s, m", [{ speed: 0.04 }, { speed: 0.0005 }], (n, { speed }) => {
  const { position } = afterTenSecondsAfloat(n, ballAt(0.5, [0], { velocity: [speed] }));
  return nearShare(position[0], 10 * speed, 0.01);
});

check(
  "a gentle force moves a free box: way in 10 s, m",
  [
    { force: 50, mass: 1000 },
    { force: 1, mass: 20_000 },
  ],
  (n, { force, mass }) => {
    const { position } = afterTenSecondsAfloat(n, boxAt(n, [1], [0], { mass, force: [force] }));
    return nearShare(position[0], ((force / mass) * 10 ** 2) / 2, 0.02);
  },
);

check(
  "a free die spins on: spin after 10 s, rad/s",
  [
    { spin: 3, edge: 0.016 },
    { spin: 0.05, edge: 0.004 },
  ],
  (n, { spin, edge }) => {
    const die = afterTenSecondsAfloat(n, boxAt(n, [edge / 2], [0], { spin: [spin] }));
    return nearShare(die.spin[0], spin, 0.01);
  },
);

check(
  "a long pendulum swings to the other side: place after half a period, m",
  [
    { length: 10, swing: 0.1 },
    { length: 67, swing: 0.05 },
    { length: 2, swing: 0.005 },
  ],
  (n, { length, swing }) => {
    const bodies = [ballAt(0.02, [swing, -Math.sqrt(length ** 2 - swing ** 2)])];
    const joints = [{ kind: "ROD", body: 1, baseAnchor: [0, 0] }];
    const ticks = ticksIn(Math.PI * Math.sqrt(length / GRAVITY));
    const [bob] = run({ dimension: n, bodies, joints }, ticks).bodies;
    return nearShare(bob.position[0], -swing, 0.05);
  },
);

check(
  "a ball rolls down a faint slope: way in 10 s, m",
  [
    { degrees: 0.25, radius: 0.0285 },
    { degrees: 0.05, radius: 0.3 },
    { degrees: 1, radius: 0.005 },
  ],
  (n, { degrees, radius }) => {
    const [sin, cos] = [Math.sin, Math.cos].map((f) => f((degrees * Math.PI) / 180));
    const bodies = [
      ballAt(radius, [radius * sin, radius * cos]),
      { kind: "STATIC", halfSpace: { normal: [sin, cos] } },
    ];
    const [ball] = run({ dimension: n, bodies }, 600).bodies;
    return nearShare(ball.position[0], (GRAVITY * sin * rollingShare(n) * 10 ** 2) / 2, 0.03);
  },
);

check(
  "a slow billiard ball hands on its speed: the other's, m/s",
  [
    { speed: 0.4, restitution: 0.95 },
    { speed: 0.05, restitution: 0.6 },
  ],
  (n, { speed, restitution }) => {
    const bodies = [ballAt(0.0285, [0], { velocity: [speed] }), ballAt(0.0285, [0.1])];
    const scene = { dimension: n, gravity: [0], materials: madeOf(0, restitution), bodies };
    const struck = run(scene, 60).bodies[1];
    return near(struck.velocity[0], (speed * (1 + restitution)) / 2, 0.02 * speed);
  },
);

check(
  "a ball glances off a wall: speed away from it, m/s",
  [
    { along: 5, across: 0.4 },
    { along: 30, across: 0.02 },
  ],
  (n, { along, across }) => {
    const bodies = [ballAt(0.15, [0, 0.15 + across / 3], { velocity: [along, -across] }), ground];
    const [ball] = run({ dimension: n, gravity: [0], materials: madeOf(0, 1), bodies }, 60).bodies;
    return nearShare(ball.velocity[1], across, 0.03);
  },
);
