import assert from "node:assert/strict";
import { test } from "node:test";
import { makePose, PosePacker } from "../../clients/js/src/pose.ts";
import { Timeline } from "../../clients/js/src/timeline.ts";
import { assertNear, matrixOfTurns, rotorOfTurns, seededRandom } from "./support.mjs";

const TICK_RATE = 60;
const TURN_A_TICK = 0.02;

/** Body `id` is at (tick, id), and turns evenly. */
function frameAt(tick, ids = [1]) {
  const positions = ids.flatMap((id) => [tick, id]);
  const rotors = ids.flatMap(() => rotorOfTurns(2, [[0, 1, TURN_A_TICK * tick]]));
  return { tick, revision: 0, ids, positions, rotors, nodes: new Map() };
}

/** Whether there was something new to show. */
function sample(timeline, poseById = () => undefined) {
  return timeline.sample(
    (ids) => ids.map(poseById),
    () => undefined,
  );
}

function poseOf(timeline, wanted) {
  const pose = new PosePacker().pack(makePose(2, [-1, -1], []));
  assert.ok(sample(timeline, (id) => (id === wanted ? pose : undefined)));
  return pose;
}

/** Ten seconds at 60 pictures and 20 snapshots a second. Yields the ticks that have passed. */
function* play(timeline, maxLateness) {
  const random = seededRandom(7);
  let [next, due] = [0, 0];
  for (let now = 0; now < 600; now++) {
    while (due <= now) {
      timeline.push(frameAt(next));
      next += 3;
      due = next + maxLateness * Math.abs(random());
    }
    timeline.advance(1 / TICK_RATE, false);
    yield now;
  }
}

test("between snapshots a body is on its path, in position and in orientation", () => {
  const timeline = new Timeline(2, TICK_RATE);
  const pose = new PosePacker().pack(makePose(2, [-1, -1], []));
  for (const _ of play(timeline, 0)) {
    sample(timeline, () => pose);
    const { position, orientation } = pose;
    assertNear(position, [timeline.tick, 1]);
    assertNear(orientation, matrixOfTurns(2, [[0, 1, TURN_A_TICK * timeline.tick]]), 1e-5);
  }
});

test("snapshots that come up to 40 ms late play at an even pace, under 0.2 s behind", () => {
  const timeline = new Timeline(2, TICK_RATE);
  let before = 0;
  for (const now of play(timeline, 2.4)) {
    if (now > 120) {
      assertNear(timeline.tick - before, 1, 0.15);
      assert.ok(now - timeline.tick < 0.2 * TICK_RATE, `${now - timeline.tick} ticks behind`);
    }
    before = timeline.tick;
  }
});

test("the delay adapts: it is short on a steady line, and hides 150 ms of jitter", () => {
  for (const [maxLateness, mostBehind] of [
    [0, 5],
    [9, 18],
  ]) {
    const timeline = new Timeline(2, TICK_RATE);
    let before = 0;
    for (const now of play(timeline, maxLateness)) {
      if (now > 120) assertNear(timeline.tick - before, 1, 0.2);
      before = timeline.tick;
    }
    assert.ok(600 - before <= mostBehind + 1, `${600 - before} ticks behind`);
  }
});

test("when snapshots stop, playback ends on the last one and has nothing more to show", () => {
  const timeline = new Timeline(2, TICK_RATE);
  for (const tick of [0, 3, 6]) timeline.push(frameAt(tick));
  for (let picture = 0; picture < 30; picture++) timeline.advance(1 / 60, false);
  assertNear(poseOf(timeline, 1).position, [6, 1]);
  timeline.advance(1 / 60, false);
  assert.equal(sample(timeline), false);
});

test("a paused world shows its newest snapshot at once", () => {
  const timeline = new Timeline(2, TICK_RATE);
  for (const tick of [0, 3, 500]) timeline.push(frameAt(tick));
  timeline.advance(0, true);
  assertNear(poseOf(timeline, 1).position, [500, 1]);
});

test("snapshots of a world at rest give nothing new to show, until something moves", () => {
  const timeline = new Timeline(2, TICK_RATE);
  const news = [0, 3, 6, 9].map((tick) => {
    timeline.push({ ...frameAt(tick < 9 ? 0 : 1), tick });
    timeline.advance(3 / TICK_RATE, false);
    return sample(timeline);
  });
  assert.deepEqual(news, [true, false, false, true]);
});

test("a tab that was hidden comes back to the present", () => {
  const timeline = new Timeline(2, TICK_RATE);
  for (let tick = 0; tick <= 30000; tick += 3) timeline.push(frameAt(tick));
  timeline.advance(1 / 60, false);
  assertNear(timeline.tick, 30000, 12);
});

test("bodies are matched by id when others come and go", () => {
  const timeline = new Timeline(2, TICK_RATE);
  timeline.push(frameAt(0, [1, 2, 5]));
  timeline.push(frameAt(4, [2, 3, 5, 9]));
  timeline.advance(2 / TICK_RATE, false);
  assert.ok(timeline.tick > 0 && timeline.tick < 4);
  for (const id of [2, 5]) assertNear(poseOf(timeline, id).position, [timeline.tick, id]);
  for (const id of [3, 9]) assertNear(poseOf(timeline, id).position, [4, id]);
});
