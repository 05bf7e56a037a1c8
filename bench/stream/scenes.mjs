// The scenes of the streaming benchmarks.

const CIRCLE_RADIUS = 8;
const CIRCLE_SPEED = 4;
const STEERING = 2;

/** The id of the large cube in `cubes`. */
export const PLAYER = 2;

const range = (length) => [...Array(length).keys()];
const at = (y, [x, ...rest]) => [x, y, ...rest];
const box = (position, halfExtents) => ({ position, box: { halfExtents } });
const wall = (position, halfExtents) => ({ kind: "STATIC", ...box(position, halfExtents) });

/** Every index of a grid, the first axis varying fastest. */
function grid(side, axes) {
  return range(side ** axes).map((i) => range(axes).map((a) => Math.floor(i / side ** a) % side));
}

function scene(dimension, bodies, allowSleep) {
  const ground = wall([0, -1], at(1, Array(dimension - 1).fill(50)));
  return { dimension, gravity: [0, -10], allowSleep, bodies: [ground, ...bodies] };
}

/** After the scene of Glenn Fiedler's articles on snapshot compression: 900 cubes and a player. */
export function cubes() {
  const small = grid(30, 2).map(([i, k]) => {
    const [x, z] = [i - 14.5, k - 14.5];
    return box([x, Math.abs(x - 8) < 1 && Math.abs(z) < 1 ? 2 : 0.2, z], [0.2]);
  });
  return scene(3, [{ name: "player", ...box([8, 0.75, 0], [0.75]) }, ...small], true);
}

/** The impulse that keeps the player of `cubes` on its circle. */
export function steer(seconds, mass, position, velocity) {
  const angle = (seconds * CIRCLE_SPEED) / CIRCLE_RADIUS;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const push = (axis, place, pace) =>
    mass *
    (CIRCLE_SPEED * pace + STEERING * (CIRCLE_RADIUS * place - position[axis]) - velocity[axis]);
  return [push(0, cos, -sin), 0, push(2, sin, cos)];
}

/** Balls and boxes that fall into a pit, as in the engine's benchmarks. */
export function pile(dimension, side, layers, width) {
  const axes = range(dimension - 1);
  const walls = axes.flatMap((axis) =>
    [-1, 1].map((sign) =>
      wall(
        at(
          30,
          axes.map((a) => (a === axis ? sign * (width / 2 + 1) : 0)),
        ),
        at(
          30,
          axes.map((a) => (a === axis ? 1 : width / 2 + 2)),
        ),
      ),
    ),
  );
  const cells = range(layers).flatMap((layer) => grid(side, axes.length).map((i) => [layer, i]));
  const bodies = cells.map(([layer, index], s) => {
    const jitter = [0.02 * (((7 * s) % 11) - 5), 0.015 * (((5 * s) % 13) - 6)];
    jitter.push(0.02 * (((3 * s) % 7) - 3));
    const spot = index.map((i, axis) => 1.25 * (i - (side - 1) / 2) + jitter[axis]);
    const position = at(1 + 1.25 * layer, spot);
    const isBall = index.reduce((sum, i) => sum + i, layer) % 2;
    return isBall ? { position, ball: { radius: 0.5 } } : box(position, [0.5]);
  });
  return scene(dimension, [...walls, ...bodies], false);
}

/** A sheet of 32 by 32 nodes that hangs by two corners, and swings. */
export function cloth() {
  const sheet = { cloth: { halfExtents: [1], counts: [32] }, position: [0, 4], pinned: [0, 31] };
  return { ...scene(3, [], false), softBodies: [sheet] };
}

/** Balls that stay where they are, so that a plain snapshot has about this many bytes. */
export function snapshotOf(bytes) {
  const count = Math.ceil(bytes / (bytes > 4000 ? 29.75 : 29));
  const bodies = range(count).map((i) => ({ position: [2 * i, 1, 1], ball: { radius: 0.5 } }));
  return { gravity: [0], bodies };
}
