// Scenes that both engines can be given: boxes, balls and capsules on a floor, and ball joints.

function grid(counts, make) {
  const cells = counts.reduce(
    (all, count) => all.flatMap((cell) => Array.from({ length: count }, (_, i) => [...cell, i])),
    [[]],
  );
  return cells.map((cell) => make(...cell));
}

const cube = (position) => ({ box: { halfExtents: [0.5, 0.5, 0.5] }, position });

/** Walls of cubes, each a pyramid with ten at its base. */
export function stacks(count = 20) {
  const bodies = grid([count, 10, 10], (wall, row, i) =>
    i + row < 10 ? [cube([1.05 * (i + row / 2), 0.5 + row, 3 * wall])] : [],
  );
  return { bodies: bodies.flat(), joints: [] };
}

/** Cubes and balls that fall, and scatter over the floor. */
export function pile(counts = [12, 14, 12]) {
  const bodies = grid(counts, (x, y, z) => {
    const position = [1.2 * x + 0.2 * (y % 2), 1 + 1.2 * y, 1.2 * z + 0.1 * (y % 3)];
    return (x + y + z) % 2 ? cube(position) : { ball: { radius: 0.5 }, position };
  });
  return { bodies, joints: [] };
}

/** The same in a bin, as the engine's other benchmarks have it. */
export function bin() {
  const walls = grid([2, 2], (axis, side) => ({
    kind: "static",
    box: { halfExtents: axis ? [10, 30, 1] : [1, 30, 10] },
    position: axis ? [0, 30, 18 * side - 9] : [18 * side - 9, 30, 0],
  }));
  const bodies = grid([14, 12, 12], (y, x, z) => {
    const s = 144 * y + 12 * x + z;
    const jitter = [0.02 * (((7 * s) % 11) - 5), 0.015 * (((5 * s) % 13) - 6)];
    const position = [1.25 * (x - 5.5) + jitter[0], 1 + 1.25 * y, 1.25 * (z - 5.5) + jitter[1]];
    return (x + y + z) % 2 ? { ball: { radius: 0.5 }, position } : cube(position);
  });
  return { bodies: [...bodies, ...walls], joints: [] };
}

/** x, y, radius, half its length, its parent, and the height of its joint. */
const LIMBS = [
  [0, 1.05, 0.13, 0.04],
  [0, 1.42, 0.14, 0.05, 0, 1.22],
  [0, 1.76, 0.1, 0.02, 1, 1.62],
  ...[-1, 1].flatMap((side, k) => [
    [0.24 * side, 1.35, 0.05, 0.1, 1, 1.52],
    [0.24 * side, 1.03, 0.045, 0.1, 3 + 4 * k, 1.19],
    [0.1 * side, 0.68, 0.07, 0.12, 0, 0.88],
    [0.1 * side, 0.26, 0.06, 0.14, 5 + 4 * k, 0.47],
  ]),
];

/** Figures of eleven capsules that fall on each other. */
export function ragdolls(counts = [6, 3, 6]) {
  const [bodies, joints] = [[], []];
  grid(counts, (i, level, k) => {
    const first = bodies.length;
    const at = (x, y) => [1.1 * i + 0.13 * level + x, 0.3 + 2.1 * level + y, 0.8 * k + 0.05 * y];
    for (const [x, y, radius, halfLength, parent, height] of LIMBS) {
      bodies.push({ capsule: { radius, halfLength }, position: at(x, y) });
      if (parent === undefined) continue;
      joints.push({ body: bodies.length - 1, base: first + parent, anchor: at(x, height) });
    }
  });
  return { bodies, joints };
}

/** The floor comes last, so that a body's id is its index plus one. */
export function asScene({ bodies, joints }, floor = [{ kind: "static", halfSpace: {} }]) {
  return {
    allowSleep: false,
    bodies: [...bodies, ...floor],
    joints: joints.map(({ body, base, anchor }) => ({ body: body + 1, base: base + 1, anchor })),
  };
}

/** Floors that lie at y = 0, of growing size. */
export const FLOORS = {
  "half-space": () => undefined,
  "180,000 triangles": () => {
    const heightField = {
      counts: [301, 301],
      spacing: [1, 1],
      heights: new Float32Array(301 ** 2),
    };
    return [{ kind: "static", heightField, position: [-50, 0, -50] }];
  },
  "10,000 tiles": () =>
    grid([100, 100], (x, z) => ({
      kind: "static",
      box: { halfExtents: [1, 0.5, 1] },
      position: [2 * x - 50, -0.5, 2 * z - 50],
    })),
};
