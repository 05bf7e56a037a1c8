// Bodies for scenes of any dimension. `n` is the dimension throughout.

/** @typedef {Record<string, any>} Json */

export const GRAVITY = 9.81;
export const TICK_RATE = 60;

/** @type {(seconds: number) => number} */
export const ticksIn = (seconds) => Math.round(seconds * TICK_RATE);

/** @type {<T>(length: number, make: (index: number) => T) => T[]} */
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** @type {(vector: number[], factor: number) => number[]} */
export const scaled = (vector, factor) => vector.map((x) => x * factor);

/** @type {(a: number[], b: number[]) => number} */
export const distance = (a, b) => Math.hypot(...a.map((x, axis) => x - (b[axis] ?? 0)));

/** @type {(n: number) => number} */
export const planesOf = (n) => (n * (n - 1)) / 2;

/** The share of a rolling ball's energy that is in its travel. @type {(n: number) => number} */
export const rollingShare = (n) => (n + 2) / (n + 4);

/** @type {(state: Json) => number} */
export const energyOf = (state) => (state.kineticEnergy ?? 0) + (state.potentialEnergy ?? 0);

/** @type {(friction: number, restitution?: number) => Json[]} */
export const madeOf = (friction, restitution = 0) => [{ name: "default", friction, restitution }];

/** @type {(radius: number, position: number[], fields?: Json) => Json} */
export const ballAt = (radius, position, fields) => ({ ball: { radius }, position, ...fields });

/**
 * Axes beyond the dimension are dropped, and missing half extents repeat the last.
 * @type {(n: number, halfExtents: number[], position: number[], fields?: Json) => Json}
 */
export const boxAt = (n, halfExtents, position, fields) => ({
  box: { halfExtents: halfExtents.slice(0, n) },
  position: position.slice(0, n),
  ...fields,
});

/** Bit k of a corner's index is its side along axis k. @type {(half: number[]) => number[][]} */
export const cornersOf = (half) =>
  times(2 ** half.length, (index) => half.map((x, axis) => ((index >> axis) & 1 ? x : -x)));

/**
 * Cuts a cube into one simplex for each order in which its axes can be walked.
 * @type {(axes: number[], corner?: number) => number[][]}
 */
function walks(axes, corner = 0) {
  if (axes.length === 0) return [[corner]];
  return axes.flatMap((axis) => {
    const others = axes.filter((other) => other !== axis);
    return walks(others, corner | (1 << axis)).map((rest) => [corner, ...rest]);
  });
}

/** The top of a box. @type {(half: number[]) => Json} */
function lidOf([x, y, ...others]) {
  const points = cornersOf([x, ...others]).map(([first, ...rest]) => [first, y, ...rest]);
  return { points, simplices: walks(times(others.length + 1, (axis) => axis)).flat() };
}

/**
 * A static floor at y = 0, made of flush tiles that end at the given places along x.
 * @param {number} n
 * @param {string} kind "boxes", "hulls", "meshes", or "parts" of one compound
 * @param {number[]} ends
 * @param {number} [depth] half a tile's thickness, and a quarter of half its width
 * @returns {Json[]}
 */
export function tiledFloor(n, kind, ends, depth = 0.5) {
  const tiles = ends.slice(1).map((end, index) => {
    const half = [(end - ends[index]) / 2, depth, ...times(n - 2, () => 4 * depth)];
    const position = [end - half[0], -depth];
    if (kind === "hulls") return { position, hull: { points: cornersOf(half) } };
    return kind === "meshes" ? { position, mesh: lidOf(half) } : boxAt(n, half, position);
  });
  const bodies = kind === "parts" ? [{ compound: { parts: tiles } }] : tiles;
  return bodies.map((body) => ({ kind: "STATIC", ...body }));
}

/**
 * A convex shape whose lowest point is `half` below its position.
 * @type {(n: number, kind: string, half: number) => Json}
 */
export function shapeOf(n, kind, half) {
  if (kind === "ball") return { ball: { radius: half } };
  if (kind === "capsule") return { capsule: { radius: half / 3, halfLength: (2 * half) / 3 } };
  if (kind === "box") return { box: { halfExtents: [half] } };
  return { hull: { points: cornersOf(times(n, () => half)) } };
}
