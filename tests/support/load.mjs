// A client that keeps changing a world, and knows what the world must then hold.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "rotorwire";

/** A power of two, so that a counter's speed is exactly its number of pushes over this. */
const COUNTER_MASS = 2 ** 16;
const KEPT_MARKS = 3;

/** Nothing in it touches anything, or slows down. */
export const EMPTY_SPACE = {
  dimension: 2,
  gravity: [0],
  allowSleep: false,
  layerRules: [{ a: "default", b: "default", collide: false }],
};

/**
 * It pushes a body of its own, and spawns and removes named ones. A command that is applied twice,
 * or is acknowledged and lost, shows in that body's speed, in the others, or as a refused removal.
 */
export class Worker {
  acknowledged = 0;
  /** With UNAVAILABLE, which promises that nothing has changed. */
  refused = 0;
  disconnections = 0;
  /** For a reply, in milliseconds. */
  longestWait = 0;
  #pushes = 0;
  #spawns = 0;
  /** @type {Map<number, string>} */
  #marks = new Map();
  /** @type {Set<number>} Marks whose removal is under way. */
  #doomed = new Set();
  /** @type {Promise<unknown>} */
  #lanes = Promise.resolve();
  #isWorking = false;

  /**
   * @param {string} name
   * @param {string[]} addresses
   * @param {import("rotorwire").ClientOptions} [options]
   */
  static async hire(name, addresses, options) {
    const worker = new Worker();
    worker.name = name;
    worker.client = await connect(addresses, { quiet: true, resumeMs: 60_000, ...options });
    worker.client.on("disconnect", () => worker.disconnections++);
    worker.counter = await worker.client.spawn({ ball: { radius: 1 }, mass: COUNTER_MASS });
    return worker;
  }

  /** Each lane has one command under way, and rests for about `restMs` after its reply. */
  start(lanes, restMs) {
    this.#isWorking = true;
    this.#lanes = Promise.all(Array.from({ length: lanes }, () => this.#work(restMs)));
    this.#lanes.catch(() => {}); // until `check` tells of it
  }

  /** Stops, and compares the world with all that was acknowledged. */
  async check() {
    this.#isWorking = false;
    await this.#lanes;
    const { bodies } = await this.client.getScene();
    const marks = bodies.filter(({ name }) => name.startsWith(`${this.name}/`));
    assert.deepEqual(new Map(marks.map(({ id, name }) => [id, name])), this.#marks);
    const [speed = 0] = bodies.find(({ id }) => id === this.counter).velocity;
    assert.equal(speed * COUNTER_MASS, this.#pushes, `the pushes of ${this.name}`);
  }

  close() {
    this.#isWorking = false;
    this.client.close();
  }

  async #work(restMs) {
    while (this.#isWorking) {
      for (const act of [() => this.#push(), () => this.#mark(), () => this.#unmark()]) {
        await sleep(2 * restMs * Math.random());
        if (this.#isWorking) await this.#count(act);
      }
    }
  }

  async #count(act) {
    const start = performance.now();
    try {
      if (await act()) this.acknowledged++;
    } catch (error) {
      if (error.code !== "UNAVAILABLE" || /connection/.test(error.message)) throw error;
      this.refused++;
    }
    this.longestWait = Math.max(this.longestWait, performance.now() - start);
  }

  async #push() {
    await this.client.impulse({ body: this.counter, linear: [1] });
    return ++this.#pushes;
  }

  async #mark() {
    const name = `${this.name}/${++this.#spawns}`;
    const id = await this.client.spawn({ name, kind: "STATIC", ball: { radius: 1 } });
    assert.ok(!this.#marks.has(id), `the id ${id} was given out twice`);
    return this.#marks.set(id, name);
  }

  async #unmark() {
    const free = [...this.#marks.keys()].filter((id) => !this.#doomed.has(id));
    if (free.length <= KEPT_MARKS) return false;
    const [body] = free;
    this.#doomed.add(body);
    await this.client.remove({ body }).finally(() => this.#doomed.delete(body));
    return this.#marks.delete(body);
  }
}

export const sumOf = (workers, field) => workers.reduce((sum, each) => sum + each[field], 0);

/** The median and the largest, as text. */
export function spreadOf(milliseconds) {
  const sorted = milliseconds.toSorted((a, b) => a - b).map(Math.round);
  const middle = (sorted.length - 1) / 2;
  const median = Math.round((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2);
  return `median ${median} ms, longest ${sorted.at(-1)} ms`;
}
