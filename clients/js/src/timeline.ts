import { MAX_DELAY, ServerClock } from "./clock.ts";
import { Cuts } from "./cuts.ts";
import {
  areEqual,
  blendNodes,
  blendPoses,
  type Frame,
  hasBody,
  lookAlike,
  narrowed,
  spanAt,
} from "./frame.ts";
import type { PackedPose } from "./pose.ts";
import { TickQueue } from "./tick-queue.ts";

export interface Motion {
  position: number[];
  velocity: number[];
}

/** Seconds in which playback makes up most of its distance from the delay that it aims for. */
const STEERING_TIME = 0.7;
/** The most by which playback runs faster or slower than real time. */
const MAX_STEERING = 0.5;
/** Bounds the memory of a hidden tab, which receives frames but plays none. */
const MAX_FRAMES = 32;
/** Seconds. An older frame says nothing of the way to a new one, and nothing waits longer. */
export const MAX_AGE = 2;

/**
 * Plays snapshots back a little late and at an even pace, however unevenly they arrive, and makes
 * the changes between them when their ticks are shown.
 */
export class Timeline {
  /** From the one before the two about the playhead. It tells how a body was moving. */
  private frames: Frame[] = [];
  private readonly cuts = new Cuts();
  private readonly changes = new TickQueue();
  private playhead = 0;
  /** Seconds of playback since the last frame came. */
  private silence = Infinity;
  /** The tick from which all frames look alike, as in a world that is paused or asleep. */
  private stillSince = 0;
  private showsStill = true;
  private readonly clock: ServerClock;

  constructor(
    private readonly dimension: number,
    private readonly tickRate: number,
  ) {
    this.clock = new ServerClock(tickRate);
  }

  /** The tick being shown, with a fraction. */
  get tick(): number | undefined {
    return this.frames.length > 0 ? this.playhead : undefined;
  }

  push(frame: Frame): void {
    const newest = this.frames.at(-1);
    if (!newest || newest.revision !== frame.revision || !lookAlike(frame, newest)) {
      this.stillSince = frame.tick;
      this.showsStill = false;
    }
    const oldest = frame.tick - MAX_AGE * this.tickRate;
    if (newest && newest.tick < oldest) this.clock.forget();
    const kept = this.frames.filter(({ tick }) => tick < frame.tick && tick >= oldest);
    this.frames = kept.slice(1 - MAX_FRAMES);
    const hasSameIds = newest && areEqual(frame.ids, newest.ids);
    this.frames.push(hasSameIds ? { ...frame, ids: newest.ids } : frame);
    this.cuts.forgetBefore(this.frames[0]);
    this.silence = 0;
  }

  /** Has `catchUp` make a change to what is shown, once its tick is due. */
  schedule(tick: number, change: () => void): void {
    this.changes.add(tick, change);
  }

  /** Ends a body's path. If the frame has the body, a new path begins with that pose. */
  cut(id: number, frame: Frame): void {
    this.cuts.add(id, frame);
    this.schedule(frame.tick, () => this.cuts.pass(id));
  }

  /** Moves the playhead on by this much real time. */
  advance(seconds: number, paused: boolean): void {
    const { frames } = this;
    if (frames.length === 0) return;
    this.silence += seconds;
    const newest = frames[frames.length - 1].tick;
    if (paused) this.clock.forget();
    const wanted = paused ? newest : this.steer(seconds, newest);
    this.playhead = Math.min(Math.max(wanted, frames[0].tick), newest);
    while (frames.length > 3 && frames[2].tick <= this.playhead) frames.shift();
  }

  /**
   * Makes the changes that are due, and gives the tick up to which they are. None waits for a
   * playhead that may never come: in a pause, without snapshots, or when nobody advances it.
   */
  catchUp(newestTick: number, paused: boolean): number {
    const isPlaying = !paused && this.silence <= MAX_AGE;
    const oldest = newestTick - MAX_AGE * this.tickRate;
    const due = isPlaying ? Math.max(this.playhead, oldest) : newestTick;
    for (const change of this.changes.takeUntil(due)) {
      change();
      this.showsStill = false;
    }
    return due;
  }

  /** Whether the newest frame has this body, or the frames did until it was taken away. */
  holds(id: number): boolean {
    const frames = this.cuts.isEnding(id) ? this.frames : this.frames.slice(-1);
    return frames.some((frame) => hasBody(frame, id));
  }

  motionOf(id: number): Motion | undefined {
    const path = this.cuts.newestPath(id, this.frames.slice(-2)).slice(-2);
    const [before, newest = before] = path.map((frame) => narrowed(frame, id));
    if (!newest?.ids.length || newest.tick !== this.frames.at(-1)?.tick) return undefined;
    const position = Array.from(newest.positions);
    const rate = this.tickRate / Math.max(1, newest.tick - before.tick);
    const velocity = position.map((end, axis) => (end - before.positions[axis]) * rate);
    return { position, velocity };
  }

  /**
   * Writes the poses and the nodes at the playhead. False if there was nothing new to show.
   * `posesOf` gets the same array while a snapshot's ids stay the same.
   */
  sample(
    posesOf: (ids: ArrayLike<number>) => (PackedPose | undefined)[],
    nodesOf: (id: number) => Float64Array | undefined,
  ): boolean {
    if (this.showsStill) return false;
    const { cuts, dimension, playhead } = this;
    this.showsStill = playhead >= this.stillSince;
    const near = this.frames.slice(0, 3);
    const [earlier, later = earlier] = near[2] && near[1].tick <= playhead ? near.slice(1) : near;
    const span = earlier && spanAt(playhead, earlier, later);
    const cut = cuts.across(span);
    if (span) {
      const all = posesOf(later.ids);
      const unlessCut = (pose: PackedPose | undefined, row: number) =>
        cut.has(later.ids[row]) ? undefined : pose;
      blendPoses(dimension, span, cut.size > 0 ? all.map(unlessCut) : all);
      blendNodes(span, (id) => (cut.has(id) ? undefined : nodesOf(id)));
    }
    for (const id of cut) {
      const own = cuts.spanOf(id, playhead, near);
      if (!own) continue;
      blendPoses(dimension, own, posesOf(own.later.ids));
      blendNodes(own, nodesOf);
    }
    return true;
  }

  private steer(seconds: number, newest: number): number {
    const { clock, tickRate } = this;
    clock.advance(seconds, newest);
    const gap = (newest - this.frames[0].tick) / Math.max(1, this.frames.length - 1);
    const aim = clock.tick - clock.delay(gap);
    const ticks = seconds * tickRate;
    const lag = aim - this.playhead - ticks;
    if (lag > MAX_DELAY * tickRate) return aim;
    const correction = lag * (1 - Math.exp(-seconds / STEERING_TIME));
    const most = MAX_STEERING * ticks;
    return this.playhead + ticks + Math.max(-most, Math.min(correction, most));
  }
}
