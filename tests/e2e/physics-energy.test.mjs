// Energy never rises without a source, and elastic bodies keep it. Events account for every impact.
import { startDaemon } from "../support/daemon.mjs";
import { check, near, nearShare, seeded } from "./physics/checks.mjs";
import {
  ballAt,
  boxAt,
  distance,
  energyOf,
  GRAVITY,
  madeOf,
  planesOf,
  scaled,
  shapeOf,
  ticksIn,
  times,
} from "./physics/parts.mjs";
import { ground, run, step } from "./support.mjs";

/** Gives `use` a client of a paused world. */
async function withWorld(scene, use) {
  const daemon = await startDaemon(scene, "--paused");
  try {
    const client = await daemon.connect({ json: true });
    await client.command({ subscribe: { rate: 0, events: { kinds: ["CONTACT_HIT"] } } });
    return await use(client);
  } finally {
    await daemon.stop();
  }
}

const hitsIn = (scene, ticks) =>
  withWorld(scene, async (client) => {
    await step(client, ticks);
    return client.received("events").flatMap(({ events }) => events);
  });

/** The most that the energy climbs from any earlier low in 3 s, as a share of what it starts with. */
const largestRise = (scene) =>
  withWorld(scene, async (client) => {
    const start = energyOf(await client.state());
    let [low, rise] = [start, 0];
    for (let sample = 0; sample < 45; sample++) {
      const energy = energyOf(await step(client, 4));
      low = Math.min(low, energy);
      rise = Math.max(rise, energy - low);
    }
    return rise / start;
  });

check(
  "tumbling bodies gain no energy: largest rise over what they start with",
  [
    { size: 0.02, restitution: 0.5, seed: 1, to: 4 },
    { size: 1, restitution: 0, seed: 2 },
    { size: 0.3, restitution: 1, seed: 3, to: 4 },
  ],
  async (n, { size, restitution, seed }) => {
    const random = seeded(seed, n);
    const bodies = ["box", "ball", "capsule", "box"].map((kind, k) => ({
      ...shapeOf(n, kind, size / 2),
      position: random.numbers(n, size / 4).with(1, size * Math.sqrt(n) * (k + 1)),
      rotation: random.numbers(planesOf(n), 1),
      spin: random.numbers(planesOf(n), 3 / Math.sqrt(size)),
      mass: 10 ** random.between(0, 1),
    }));
    const scene = {
      dimension: n,
      materials: madeOf(0.5, restitution),
      bodies: [ground, ...bodies],
    };
    return near(await largestRise(scene), 0, 0.01);
  },
);

check(
  "bouncy boxes that are wedged between two slabs stay there: their greatest speed, m/s",
  [
    { overlap: 0.02, restitution: 0.5, seed: 1, to: 4 },
    { overlap: 0.2, restitution: 0.5, seed: 2, to: 5 },
    { overlap: 0.1, restitution: 1, seed: 3, to: 4 },
  ],
  async (n, { overlap, restitution, seed }) => {
    const random = seeded(seed, n);
    const slabs = [-1, 1].map((side) => ({
      kind: "STATIC",
      box: { halfExtents: [30, 1, 30].slice(0, n) },
      position: [0, side * (1.6 - overlap)],
    }));
    const boxes = [-0.4, 0, 0.4].map((y) => ({
      box: { halfExtents: [random.between(0.3, 0.5), 0.2] },
      position: [random.between(-0.1, 0.1), y],
      rotation: [random.between(-0.1, 0.1)],
    }));
    const scene = {
      dimension: n,
      materials: madeOf(0.5, restitution),
      bodies: [...slabs, ...boxes],
    };
    const { bodies } = await withWorld(scene, (client) => step(client, 20));
    const speeds = bodies.slice(2).map(({ velocity = [] }) => Math.hypot(...velocity));
    return near(speeds.length === 3 ? Math.max(...speeds) : Infinity, 0, 0.5);
  },
);

check(
  "a bouncy ring of joints that starts in the ground is not shot away: greatest speed, m/s",
  times(16, (seed) => ({ seed, to: 4 })),
  (n, { seed }) => {
    const random = seeded(seed, n);
    const bodies = times(6, (k) => ({
      ...shapeOf(n, ["box", "ball", "capsule"][k % 3], random.between(0.1, 0.3)),
      position: random.numbers(n, 0.4).with(1, random.between(0, 0.6)),
      rotation: random.numbers(1, 1),
      mass: 10 ** random.between(0, 1.5),
    }));
    const joints = times(6, (k) => ({
      kind: ["POINT", "HINGE", "WELD"][Math.floor(random.between(0, 3))],
      body: 2 + k,
      base: 2 + ((k + 1) % 6),
    }));
    const scene = {
      dimension: n,
      materials: madeOf(0.5, 0.6),
      bodies: [ground, ...bodies],
      joints,
    };
    const speeds = run(scene, 10).bodies.map(({ velocity = [] }) => Math.hypot(...velocity));
    return near(Math.max(...speeds), 0, 100);
  },
);

check(
  "a whirling chain gains no energy: largest rise over what it starts with",
  [
    { kind: "HINGE", length: 1, seed: 1 },
    { kind: "POINT", length: 0.05, seed: 2, to: 4 },
  ],
  async (n, { kind, length, seed }) => {
    const random = seeded(seed, n);
    const bodies = times(4, (k) =>
      boxAt(n, [length / 2, length / 20], [length * (k + 0.5)], {
        mass: 30 ** random.between(0, 1),
        velocity: random.numbers(n, 10 * Math.sqrt(length)),
      }),
    );
    const joints = times(4, (k) => ({
      kind,
      body: k + 1,
      anchor: [length * k],
      ...(k > 0 && { base: k }),
    }));
    return near(await largestRise({ dimension: n, gravity: [0], bodies, joints }), 0, 0.01);
  },
);

/** @type {(n: number) => number} */
const unitBallVolume = (n) => (n < 2 ? n + 1 : (2 * Math.PI * unitBallVolume(n - 2)) / n);

/**
 * Elastic balls whose centres have a unit cube to move in. The 2n walls get the first ids.
 * `crowding` is the first term of the virial series: the share by which the balls' own volume
 * raises the pressure over that of an ideal gas.
 */
function gas(n, count, speed, crowding) {
  const random = seeded(1, n);
  const radius = ((2 * crowding) / ((count - 1) * unitBallVolume(n))) ** (1 / n) / 2;
  const walls = times(2 * n, (k) => {
    const normal = times(n, (axis) => (axis === k >> 1 ? (-1) ** k : 0));
    return { kind: "STATIC", halfSpace: { normal }, position: scaled(normal, -0.5 - radius) };
  });
  const balls = [];
  while (balls.length < count) {
    const [position, heading] = [random.numbers(n, 0.5), random.numbers(n, 1)];
    if (balls.some((ball) => distance(ball.position, position) < 2.1 * radius)) continue;
    const velocity = scaled(heading, speed / Math.hypot(...heading));
    balls.push(ballAt(radius, position, { velocity, mass: 1 }));
  }
  return { dimension: n, gravity: [0], materials: madeOf(0, 1), bodies: [...walls, ...balls] };
}

check(
  "a gas of elastic balls keeps its energy: share left after 100 s",
  [
    { speed: 0.1, count: 24 },
    { speed: 10, count: 24, to: 3 },
    { speed: 10, count: 12, from: 4 },
  ],
  (n, { speed, count }) => {
    const energy = energyOf(run(gas(n, count, speed, 0.2), 6000));
    return near(energy / ((count * speed ** 2) / 2), 1, 0.01);
  },
);

check(
  "a large, dense gas keeps its energy: share left after 1 s",
  [{ count: 800, to: 3 }],
  (n, { count }) => near(energyOf(run(gas(n, count, 1, 0.6), 60)) / (count / 2), 1, 0.01),
);

// The bricks are so many that those inside take no bounces from each other.
check(
  "a light ball bounces off a large heap: height over that of its fall",
  [{ restitution: 0.7, to: 3 }],
  (n, { restitution }) => {
    const side = n === 2 ? 60 : 10;
    const bricks = times(4 * side ** (n - 1), (k) => {
      const [x, z] = [(k >> 2) % side, Math.floor((k >> 2) / side)];
      return boxAt(n, [0.5], [x - side / 2, 0.5 + (k % 4), z - side / 2], { mass: 100 });
    });
    const bodies = [ballAt(0.1, [0, 6.1], { mass: 0.01 }), ground, ...bricks];
    const seconds = Math.sqrt(4 / GRAVITY) * (1 + restitution);
    const state = run(
      { dimension: n, materials: madeOf(0.5, restitution), bodies },
      ticksIn(seconds),
    );
    const top = state.bodies.find(({ id }) => id === 1).position[1];
    return near((top - 4.1) / 2, restitution ** 2, 0.02);
  },
);

check(
  "hits on the walls add up to the pressure of a gas: over that of an ideal gas",
  [{ speed: 0.3 }, { speed: 5 }],
  async (n, { speed }) => {
    const [count, seconds, crowding] = [12, 30 / speed, 0.02];
    const hits = await hitsIn(gas(n, count, speed, crowding), ticksIn(seconds));
    const impulse = hits.reduce((sum, hit) => (hit.a <= 2 * n ? sum + hit.impulse : sum), 0);
    const pressure = impulse / (seconds * 2 * n);
    return near(pressure / ((count * speed ** 2) / n), 1 + crowding, 0.03);
  },
);

check(
  "a ball that is struck into a near wall hits it: impulse of the first hit, N s",
  [
    { gap: 0.01, speed: 10 },
    { gap: 0.03, speed: 2 },
  ],
  async (n, { gap, speed }) => {
    const bodies = [
      { kind: "STATIC", halfSpace: { normal: [-1] } },
      ballAt(0.1, [-0.1 - gap], { mass: 1 }),
      ballAt(0.1, [-1], { mass: 1, velocity: [speed] }),
    ];
    const hits = await hitsIn({ dimension: n, gravity: [0], materials: madeOf(0, 1), bodies }, 60);
    return nearShare(hits.find(({ a, b }) => a === 1 && b === 2)?.impulse ?? 0, 2 * speed, 0.02);
  },
);
