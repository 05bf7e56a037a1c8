// Holds what the program measures against known answers, in each dimension.
import assert from "node:assert/strict";
import { test } from "node:test";
import { HIGHEST_DIMENSION } from "../support.mjs";

/** @typedef {Record<string, any>} Json */

/**
 * @typedef {object} Figure
 * @property {number} measured
 * @property {number} expected
 * @property {number} tolerance
 */

/** @type {(measured: number, expected: number, tolerance: number) => Figure} */
export const near = (measured, expected, tolerance) => ({ measured, expected, tolerance });

/** @type {(measured: number, expected: number, share: number) => Figure} */
export const nearShare = (measured, expected, share) =>
  near(measured, expected, share * Math.abs(expected));

/** @type {(holds: boolean) => Figure} */
export const truth = (holds) => near(Number(holds), 1, 0);

/**
 * A test that tries each variant in each dimension, and names all that are wrong.
 * With ROTORWIRE_PRINT_MEASURED it prints each figure, for scripts/print-physical-checks.
 * @param {string} name what holds, and after a colon what is measured
 * @param {Json[]} variants arguments of `measure`; `from` and `to` narrow a variant's dimensions
 * @param {(dimension: number, variant: any) => Figure | Promise<Figure>} measure
 */
export function check(name, variants, measure) {
  test(name, async () => {
    const wrong = [];
    for (const { from = 2, to = 6, ...variant } of variants) {
      for (let dimension = from; dimension <= Math.min(to, HIGHEST_DIMENSION); dimension++) {
        const words = Object.entries(variant).map(([key, value]) => `${key} ${value}`);
        const label = [`${dimension}D`, ...words].join(", ");
        const { measured, expected, tolerance } = await measure(dimension, variant);
        if (process.env.ROTORWIRE_PRINT_MEASURED) {
          console.log(["measured", name, label, expected, tolerance, measured].join("|"));
        }
        if (!(Math.abs(measured - expected) <= tolerance)) {
          wrong.push(`${label}: ${measured} is not within ${tolerance} of ${expected}`);
        }
      }
    }
    assert.ok(wrong.length === 0, wrong.join("\n"));
  });
}

/**
 * Random numbers that depend only on the arguments.
 * @param {number} seed
 * @param {number} dimension
 */
export function seeded(seed, dimension) {
  let state = Math.imul(8 * seed + dimension, 0x9e3779b9);
  /** @type {(low: number, high: number) => number} */
  const between = (low, high) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * state) / 2 ** 32;
  };
  return {
    between,
    /** @type {(length: number, most: number) => number[]} */
    numbers: (length, most) => Array.from({ length }, () => between(-most, most)),
  };
}
