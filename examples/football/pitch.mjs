// The pitch as a scene, in any dimension from 3 on. The goals are at the ends of x, and y is up.

export const LENGTH = 12;
export const TEAMS = [
  { name: "red", color: "#e5484d", side: -1 },
  { name: "blue", color: "#3e63dd", side: 1 },
];

/** The axes along the ground: half of the pitch's size, half of a goal's, and the viewer's keys. */
const GROUND_AXES = [
  { axis: 0, name: "x", half: LENGTH, keys: ["ArrowRight", "ArrowLeft"] },
  { axis: 2, name: "z", half: 7, mouth: 3, keys: ["ArrowDown", "ArrowUp"] },
  { axis: 3, name: "w", half: 3, mouth: 2, keys: ["KeyE", "KeyQ"] },
];

const along = (axis, amount) => [...Array(axis).fill(0), amount];

export function pitch(dimension, players) {
  const axes = GROUND_AXES.slice(0, dimension - 1);
  const wall = { kind: "STATIC", color: "#c8cdd2" };
  const walls = axes.flatMap(({ axis, half }) =>
    [-1, 1].map((side) => {
      const halfExtents = [LENGTH + 1, 0.6, 8, 4].slice(0, dimension).with(axis, 0.5);
      const position = Array(dimension)
        .fill(0)
        .with(1, 0.6)
        .with(axis, side * (half + 0.5));
      return { ...wall, position, box: { halfExtents } };
    }),
  );
  // Slanted corners lead the ball to the goals, so that it cannot get stuck.
  const corners = [-1, 1].flatMap((x) =>
    [-1, 1].map((z) => ({
      ...wall,
      position: [10.35 * x, 0.6, 5.35 * z],
      rotation: [0, (x * z * -Math.PI) / 4],
      box: { halfExtents: [3, 0.6, 0.5, 4].slice(0, dimension) },
    })),
  );
  const goals = TEAMS.map(({ name, color, side }) => ({
    name: `${name} goal`,
    kind: "STATIC",
    sensor: true,
    position: [side * LENGTH, 0.7],
    box: { halfExtents: [0.3, 0.7, ...axes.slice(1).map(({ mouth }) => mouth)] },
    color,
  }));
  const rolling = { locked: { axes: [1] }, material: "smooth" };
  const ball = { name: "ball", position: [0, 0.7], ball: { radius: 0.7 }, color: "#ffffff" };
  const cars = Array.from({ length: players }, (_, i) => ({
    name: `${TEAMS[i % 2].name} ${1 + (i >> 1)}`,
    position: [TEAMS[i % 2].side * (i < 2 ? 5 : 9), 0.7, [1, -1, -2, 2][i]],
    ball: { radius: 0.7 },
    color: TEAMS[i % 2].color,
  }));
  return {
    name: `Football in ${dimension}D`,
    dimension,
    view: "eye=0,24,18&at=0,0,0",
    materials: [{ name: "smooth", friction: 0.1 }],
    bodies: [
      { kind: "STATIC", halfSpace: {}, color: "#4c9a5f" },
      ...walls,
      ...corners,
      ...goals,
      { ...ball, ...rolling, mass: 2, linearDamping: 0.4 },
      ...cars.map((car) => ({ ...car, ...rolling, mass: 10, linearDamping: 2 })),
    ],
    // A seat's inputs are all that its driver can do to the world.
    seats: cars.map(({ name }) => ({
      name,
      reserved: true,
      inputs: axes.map(({ axis, name: input, keys }) => ({
        name: input,
        bodyName: name,
        force: along(axis, 180),
        keys,
      })),
    })),
  };
}
