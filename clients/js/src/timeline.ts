import { MAX_DELAY, ServerClock } from "./clock.ts";
import type { PackedPose } from "./pose.ts";
import { blendRotors, blendSimpleRotors, type RotorBlend, rotorLength } from "./rotor.ts";

/** The poses of the moving bodies at one tick, in columns by ascending id. */
export interface Frame {
  tick: number;
  ids: ArrayLike<number>;
  positions: ArrayLike<number>;
  rotors: ArrayLike<number>;
  /** The positions of each soft body's nodes, by its id. */
  nodes: ReadonlyMap<number, ArrayLike<number>>;
}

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
/** Seconds. An older frame says nothing of the way to a new one. */
const MAX_AGE = 2;

function areEqual(a: ArrayLike<number>, b: ArrayLike<number> = []): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

function lookAlike(a: Frame, b: Frame): boolean {
  return (
    areEqual(a.positions, b.positions) &&
    areEqual(a.rotors, b.rotors) &&
    areEqual(a.ids, b.ids) &&
    [...a.nodes].every(([id, positions]) => areEqual(positions, b.nodes.get(id)))
  );
}

/** A body's position in a frame, found by bisection. */
function positionIn({ ids, positions }: Frame, id: number, n: number): number[] | undefined {
  let row = 0;
  for (let end = ids.length; row < end; ) {
    const middle = (row + end) >> 1;
    if (ids[middle] < id) row = middle + 1;
    else end = middle;
  }
  if (ids[row] !== id) return undefined;
  return Array.from({ length: n }, (_, axis) => positions[row * n + axis]);
}

/** Plays snapshots back a little late and at an even pace, however unevenly they arrive. */
export class Timeline {
  private frames: Frame[] = [];
  private playhead = 0;
  /** The tick from which all frames look alike, as in a world that is paused or asleep. */
  private stillSince = 0;
  private showsStill = false;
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
    if (!newest || !lookAlike(frame, newest)) {
      this.stillSince = frame.tick;
      this.showsStill = false;
    }
    const oldest = frame.tick - MAX_AGE * this.tickRate;
    if (newest && newest.tick < oldest) this.clock.forget();
    const kept = this.frames.filter(({ tick }) => tick < frame.tick && tick >= oldest);
    this.frames = kept.slice(1 - MAX_FRAMES);
    const hasSameIds = newest && areEqual(frame.ids, newest.ids);
    this.frames.push(hasSameIds ? { ...frame, ids: newest.ids } : frame);
  }

  /** Moves on by this much real time. False if there is nothing new to show. */
  advance(seconds: number, paused: boolean): boolean {
    const { frames, showsStill } = this;
    if (frames.length === 0) return false;
    const newest = frames[frames.length - 1].tick;
    if (paused) this.clock.forget();
    const wanted = paused ? newest : this.steer(seconds, newest);
    this.playhead = Math.min(Math.max(wanted, frames[0].tick), newest);
    while (frames.length > 2 && frames[1].tick <= this.playhead) frames.shift();
    this.showsStill = this.playhead >= this.stillSince;
    return !showsStill;
  }

  /** Whether the newest frame has this body. */
  holds(id: number): boolean {
    const newest = this.frames.at(-1);
    return !!newest && (newest.nodes.has(id) || !!positionIn(newest, id, this.dimension));
  }

  motionOf(id: number): Motion | undefined {
    const [before, newest = before] = this.frames.slice(-2);
    const position = newest && positionIn(newest, id, this.dimension);
    if (!position) return undefined;
    const start = positionIn(before, id, this.dimension) ?? position;
    const rate = this.tickRate / Math.max(1, newest.tick - before.tick);
    return { position, velocity: position.map((end, axis) => (end - start[axis]) * rate) };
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

  /** The frames on both sides of the playhead, and how far it is between them. */
  private bracket(): [Frame, Frame, number] {
    const [earlier, later = earlier] = this.frames;
    const span = later.tick - earlier.tick;
    return [earlier, later, span > 0 ? (this.playhead - earlier.tick) / span : 1];
  }

  /** Writes the nodes of these soft bodies as they are at the playhead. */
  sampleNodes(bodies: ReadonlyMap<number, { positions: Float64Array }>): void {
    const [earlier, later, fraction] = this.bracket();
    for (const [id, to] of later.nodes) {
      const out = bodies.get(id)?.positions;
      if (out?.length !== to.length) continue;
      const known = earlier.nodes.get(id);
      const from = known?.length === to.length ? known : to;
      for (let i = 0; i < out.length; i++) out[i] = from[i] + (to[i] - from[i]) * fraction;
    }
  }

  /** Writes the poses at the playhead. `posesOf` gets the same array while the ids stay the same. */
  sample(posesOf: (ids: ArrayLike<number>) => (PackedPose | undefined)[]): void {
    const [earlier, later, fraction] = this.bracket();
    const poses = posesOf(later.ids);
    const n = this.dimension;
    const length = rotorLength(n);
    const blend: RotorBlend = { from: [], fromAt: 0, to: later.rotors, toAt: 0, fraction };
    const { ids: earlierIds } = earlier;
    const { ids, positions } = later;

    for (let row = 0, earlierRow = 0; row < poses.length; row++) {
      const pose = poses[row];
      if (!pose) continue;
      const { numbers, at } = pose;
      while (earlierRow < earlierIds.length && earlierIds[earlierRow] < ids[row]) earlierRow++;
      const isKnown = earlierRow < earlierIds.length && earlierIds[earlierRow] === ids[row];
      const { positions: starts, rotors } = isKnown ? earlier : later;
      const sourceRow = isKnown ? earlierRow : row;
      for (let axis = 0; axis < n; axis++) {
        const start = starts[sourceRow * n + axis];
        numbers[at + axis] = start + (positions[row * n + axis] - start) * fraction;
      }
      blend.from = rotors;
      blend.fromAt = sourceRow * length;
      blend.toAt = row * length;
      if (n <= 3) blendSimpleRotors(n, blend, numbers, at + n);
      else blendRotors(n, blend, pose.orientation);
    }
  }
}
