import type { Pose } from "./pose.ts";
import { blendRotors, rotorLength } from "./rotor.ts";

/** The poses of the moving bodies at one tick, in columns by ascending id. */
export interface Frame {
  tick: number;
  ids: ArrayLike<number>;
  positions: ArrayLike<number>;
  rotors: ArrayLike<number>;
}

/** Playback trails the newest frame by this many gaps between frames, so one may come late. */
const DELAY_IN_GAPS = 2;
/** Seconds. Further behind than this, playback jumps instead of catching up. */
const MAX_LAG = 0.5;
/** Seconds in which playback makes up most of its distance from the delay that it aims for. */
const STEERING_TIME = 0.4;
/** Bounds the memory of a hidden tab, which receives frames but plays none. */
const MAX_FRAMES = 32;

/** Plays snapshots back a little late and at an even pace, however unevenly they arrive. */
export class Timeline {
  private frames: Frame[] = [];
  private playhead = 0;
  private hasNews = false;

  constructor(
    private readonly dimension: number,
    private readonly tickRate: number,
  ) {}

  /** The tick being shown, with a fraction. */
  get tick(): number {
    return this.playhead;
  }

  push(frame: Frame): void {
    this.frames = this.frames.filter(({ tick }) => tick < frame.tick).slice(1 - MAX_FRAMES);
    this.frames.push(frame);
    this.hasNews = true;
  }

  /** Moves on by this much real time. False if there is nothing new to show. */
  advance(seconds: number, paused: boolean): boolean {
    const { frames, playhead: before, hasNews } = this;
    if (frames.length === 0) return false;
    const newest = frames[frames.length - 1].tick;
    const wanted = paused ? newest : this.steer(seconds, newest);
    this.playhead = Math.min(Math.max(wanted, frames[0].tick), newest);
    while (frames.length > 2 && frames[1].tick <= this.playhead) frames.shift();
    this.hasNews = false;
    return hasNews || this.playhead !== before;
  }

  private steer(seconds: number, newest: number): number {
    const maxLag = MAX_LAG * this.tickRate;
    const gap = (newest - this.frames[0].tick) / Math.max(1, this.frames.length - 1);
    const aim = newest - Math.min(DELAY_IN_GAPS * gap, Math.max(maxLag, 1));
    const coasted = this.playhead + seconds * this.tickRate;
    if (aim - coasted > maxLag) return aim;
    const steered = coasted + (aim - coasted) * (1 - Math.exp(-seconds / STEERING_TIME));
    // At no less than half speed, so that the last frame is reached when no more come.
    return Math.max(steered, (this.playhead + coasted) / 2);
  }

  /** Writes the pose at the playhead of every body that `poseOf` knows. */
  sample(poseOf: (id: number) => Pose | undefined): void {
    if (this.frames.length === 0) return;
    const [earlier, later = earlier] = this.frames;
    const n = this.dimension;
    const span = later.tick - earlier.tick;
    const fraction = span > 0 ? (this.playhead - earlier.tick) / span : 1;
    const from = { rotors: earlier.rotors, start: 0 };
    const to = { rotors: later.rotors, start: 0 };

    for (let row = 0, earlierRow = 0; row < later.ids.length; row++) {
      const id = later.ids[row];
      const pose = poseOf(id);
      if (!pose) continue;
      while (earlierRow < earlier.ids.length && earlier.ids[earlierRow] < id) earlierRow++;
      const isNew = earlier.ids[earlierRow] !== id;
      const source = isNew ? later : earlier;
      const sourceRow = isNew ? row : earlierRow;
      for (let axis = 0; axis < n; axis++) {
        const start = source.positions[sourceRow * n + axis];
        pose.position[axis] = start + (later.positions[row * n + axis] - start) * fraction;
      }
      from.rotors = source.rotors;
      from.start = sourceRow * rotorLength(n);
      to.start = row * rotorLength(n);
      blendRotors(n, from, to, fraction, pose.orientation);
    }
  }
}
