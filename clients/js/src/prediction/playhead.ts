import type { Records } from "#proto/index.js";
import { type Frame, hasBody, lookAlike, narrowed, type Span, spanAt } from "../frame.ts";
import type { Motion } from "../timeline.ts";
import type { World } from "../world.ts";
import { Lead } from "./lead.ts";
import type { Rollback } from "./rollback.ts";
import { Smoothing } from "./smoothing.ts";

/** Seconds. It runs no farther ahead of what is confirmed, and so stands still in an outage. */
const MAX_LEAD = 0.5;
/** Seconds in which the playhead makes up most of its distance from where it should be. */
const STEERING_TIME = 0.5;
/** The most by which it runs faster or slower than real time. */
const MAX_STEERING = 0.25;
/** Seconds. From farther behind, it jumps. */
const MAX_LAG = 0.1;

/** Ticks of foreseen news that may gather. */
const MAX_WAIT = 8;

export const secondsNow = () => performance.now() / 1000;

export interface PlayheadHooks {
  ping(): void;
  corrected(distances: Map<number, number>): void;
}

/** Shows a world at the tick that the client's next command will be in time for. */
export class Playhead {
  /** The tick being shown, with a fraction. */
  tick: number;
  /** What has come since the last frame. */
  readonly news: Records[] = [];
  private lead = new Lead(0);
  private isPlaced = false;
  private readonly smoothing: Smoothing;
  /** What the world's poses were last set to, if that was at rest. */
  private still?: { frame: Frame; revision: number };

  constructor(
    private readonly world: World,
    readonly rollback: Rollback,
    private readonly clientId: number,
    private readonly hooks: PlayheadHooks,
  ) {
    this.tick = rollback.tick;
    this.smoothing = new Smoothing(world.dimension);
  }

  /** The estimate for the world's present pace. */
  get currentLead(): Lead {
    const { paused, tickRate, speed } = this.world;
    const rate = paused ? 0 : tickRate * speed;
    if (rate !== this.lead.rate) [this.lead, this.isPlaced] = [new Lead(rate), false];
    return this.lead;
  }

  inputTick(): number {
    const inTime = Math.floor(this.currentLead.tickAt(secondsNow()) ?? 0);
    const latest = this.world.tick + Math.ceil(2 * MAX_LEAD * this.world.tickRate);
    return this.world.paused ? 0 : Math.max(this.rollback.tick, Math.min(inTime, latest));
  }

  motionOf(id: number): Motion | undefined {
    const { earlier, later } = this.rollback;
    if (!hasBody(later, id)) return undefined;
    const position = Array.from(narrowed(later, id).positions);
    const { positions } = narrowed(hasBody(earlier, id) ? earlier : later, id);
    const velocity = position.map((end, axis) => (end - positions[axis]) * this.world.tickRate);
    return { position, velocity };
  }

  advance(seconds: number): Span | undefined {
    const { rollback, smoothing, world } = this;
    smoothing.advance(seconds);
    if (this.mustGoBack()) this.takeInNews();
    this.steer(seconds);
    this.runTo(Math.ceil(this.tick));
    const { earlier, later } = rollback;
    const { still } = this;
    const isStill = smoothing.isIdle && lookAlike(earlier, later);
    this.still = isStill ? { frame: later, revision: world.revision } : undefined;
    if (isStill && still?.revision === world.revision && lookAlike(still.frame, later)) return;
    return spanAt(this.tick, smoothing.apply(earlier), smoothing.apply(later));
  }

  /** Running the lead again is most of the work, so news that was foreseen waits for more. */
  private mustGoBack(): boolean {
    const { news, rollback, world } = this;
    const waited = Number(news.at(-1)?.tick ?? 0) - rollback.confirmedTick;
    const isDue = world.paused ? news.length > 0 || rollback.tick > world.tick : waited >= MAX_WAIT;
    return isDue || rollback.isContradictedBy(news, this.clientId);
  }

  private runTo(tick: number): void {
    this.rollback.runTo(tick, this.clientId, this.world.identity);
  }

  private takeInNews(): void {
    const { rollback, smoothing } = this;
    const before = rollback.later;
    const placed = rollback.confirm(this.news.splice(0), this.clientId);
    // A world that was paused has never reached the ticks that were shown, and glides back.
    if (this.world.paused) this.tick = rollback.tick;
    else this.runTo(before.tick);
    if (rollback.tick > before.tick) return;
    const distances = smoothing.absorb(before, rollback.later);
    for (const id of placed) {
      smoothing.forget(id);
      distances.delete(id);
    }
    if (distances.size > 0) this.hooks.corrected(distances);
  }

  private steer(seconds: number): void {
    const lead = this.currentLead;
    const { confirmedTick } = this.rollback;
    if (this.world.paused) return;
    const now = secondsNow();
    if (lead.takePing(now)) this.hooks.ping();
    const ticks = seconds * lead.rate;
    const aim = lead.tickAt(now);
    const lag = aim === undefined ? 0 : aim - this.tick - ticks;
    const most = MAX_STEERING * ticks;
    const correction = Math.max(
      -most,
      Math.min(lag * (1 - Math.exp(-seconds / STEERING_TIME)), most),
    );
    const jumps = !this.isPlaced || lag > MAX_LAG * this.world.tickRate;
    this.isPlaced ||= aim !== undefined;
    const wanted = this.tick + ticks + (jumps ? lag : correction);
    const latest = this.world.tick + MAX_LEAD * this.world.tickRate;
    this.tick = Math.max(Math.min(wanted, latest), this.tick, confirmedTick);
  }
}
