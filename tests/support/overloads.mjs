// Ways in which one player can make a world's ticks slow, with commands that are each within limits.
/** @typedef {import("./daemon.mjs").Json} Json */

/** @type {<T>(count: number, make: (i: number) => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** @param {Json[]} commands */
const batch = (commands) => ({ batch: { commands } });

/** @type {(count: number, body: Json) => Json} */
const heap = (count, body) => batch(times(count, () => ({ spawn: { position: [0, 7], ...body } })));

const cube = { box: { halfExtents: [0.5] } };
const locked = { locked: { axes: [0, 1, 2] } };
const cloth = { cloth: { halfExtents: [0.5], counts: [160] }, nodeRadius: 0.5, position: [0, 7] };
const block = { block: { halfExtents: [0.5] }, position: [0, 7] };

/** @param {number} dimension */
export function quietScene(dimension) {
  return { dimension, allowSleep: false, bodies: [{ kind: "STATIC", halfSpace: {} }] };
}

/** Balls in a row that is out of the way. They have the ids 2 to 51 in a quiet scene. */
export const bystanders = batch(
  times(50, (i) => ({ spawn: { ball: { radius: 0.5 }, position: [20 + 2 * i, 0.5] } })),
);

/**
 * Each gives the command to send in a round, for as many rounds as it takes.
 * @type {Record<string, {dimension: number, command: (round: number) => Json}>}
 */
export const OVERLOADS = {
  welds: {
    dimension: 3,
    command: (round) =>
      batch(times(5000, (i) => ({ addJoint: weldBetween(i % 50, 1 + ((i + round) % 49)) }))),
  },
  "thick cloths": {
    dimension: 3,
    command: () => batch([{ spawnSoft: cloth }, { spawnSoft: cloth }]),
  },
  "soft blocks in 5D": { dimension: 5, command: () => ({ spawnSoft: block }) },
  "locked boxes on one spot": { dimension: 3, command: () => heap(500, { ...cube, ...locked }) },
  "sensors on one spot": {
    dimension: 3,
    command: () => heap(2000, { ...cube, ...locked, sensor: true }),
  },
  "kinematic boxes on one spot": {
    dimension: 3,
    command: () => heap(5000, { ...cube, kind: "KINEMATIC", spin: [300] }),
  },
  "600-cells on one spot": {
    dimension: 4,
    command: () => heap(60, { polytope: { name: "600-cell", edge: 0.5 }, spin: [9] }),
  },
  "fast bullets": {
    dimension: 3,
    command: (round) =>
      batch(
        times(1000, (i) => ({
          spawn: { ...cube, bullet: true, position: [-2 * i, 3 + 2 * round], velocity: [-9 * i] },
        })),
      ),
  },
  "a large soft block": {
    dimension: 3,
    command: () => ({ spawnSoft: { ...block, block: { halfExtents: [2], counts: [18] } } }),
  },
  "large hulls in 4D": {
    dimension: 4,
    command: (round) => ({
      spawn: {
        position: [0, 7],
        hull: {
          points: times(60, (i) => ({
            v: [Math.cos(i), Math.sin(i), Math.cos(0.618 * i + round), Math.sin(0.618 * i + round)],
          })),
        },
      },
    }),
  },
};

/** @type {(first: number, offset: number) => Json} */
function weldBetween(first, offset) {
  return { kind: "WELD", body: 2 + first, base: 2 + ((first + offset) % 50) };
}
