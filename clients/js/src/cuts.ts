// Where a body's path begins, ends or jumps. Its poses are never blended across such a cut.
import { type Frame, hasBody, narrowed, type Span, spanAt } from "./frame.ts";

/**
 * A cut is a frame of its own: it has the body's pose if a path begins there, and otherwise no body.
 * Playback is on the path from `passed` to the first of `ahead`.
 */
interface Path {
  passed?: Frame;
  ahead: Frame[];
}

/** What is known of a body from one cut to the next: the first cut's pose, and the frames'. */
function framesBetween(id: number, frames: Frame[], start?: Frame, end?: Frame): Frame[] {
  const between = frames.filter(
    ({ revision }) => revision >= (start?.revision ?? 0) && revision < (end?.revision ?? Infinity),
  );
  const known = (start ? [start, ...between] : between).filter((frame) => hasBody(frame, id));
  return known.filter(({ tick }, at) => tick !== known[at + 1]?.tick);
}

/** The cuts of all bodies, until playback has left them behind. */
export class Cuts {
  private readonly paths = new Map<number, Path>();

  /** Whether playback has yet to reach the end of this body's last path. */
  isEnding(id: number): boolean {
    const last = this.paths.get(id)?.ahead.at(-1);
    return !!last && !hasBody(last, id);
  }

  add(id: number, cut: Frame): void {
    const path = this.paths.get(id) ?? { ahead: [] };
    path.ahead.push(cut);
    this.paths.set(id, path);
  }

  /** Playback has reached the body's next cut. */
  pass(id: number): void {
    const path = this.paths.get(id) as Path;
    path.passed = path.ahead.shift() as Frame;
    if (path.ahead.length === 0 && !hasBody(path.passed, id)) this.paths.delete(id);
  }

  /** Forgets the cuts that no frame from this one on comes before. */
  forgetBefore({ revision }: Frame): void {
    for (const [id, path] of this.paths) {
      if (path.passed && path.passed.revision <= revision) path.passed = undefined;
      if (!path.passed && path.ahead.length === 0) this.paths.delete(id);
    }
  }

  /** The frames of a body since the last cut that the newest of them comes after. */
  newestPath(id: number, frames: Frame[]): Frame[] {
    const { passed, ahead = [] } = this.paths.get(id) ?? {};
    const revision = frames.at(-1)?.revision ?? 0;
    const start = [passed, ...ahead].filter((cut) => cut && cut.revision <= revision).at(-1);
    return framesBetween(id, frames, start);
  }

  /** The bodies whose paths are cut between the two frames of a span, or were after it. */
  across(span?: Span): Set<number> {
    const [from, to] = [span?.earlier.revision ?? 0, span?.later.revision ?? 0];
    const ids = new Set<number>();
    for (const [id, { passed, ahead }] of this.paths) {
      if ((passed && passed.revision > from) || ahead[0]?.revision <= to) ids.add(id);
    }
    return ids;
  }

  /** Where one of those bodies is at this tick, if anything is known of its path. */
  spanOf(id: number, tick: number, frames: Frame[]): Span | undefined {
    const { passed, ahead } = this.paths.get(id) as Path;
    const known = framesBetween(id, frames, passed, ahead[0]);
    if (known.length === 0) return undefined;
    const next = known.findIndex((frame) => frame.tick > tick);
    const at = next < 0 ? known.length - 1 : next;
    const [earlier, later] = [known[Math.max(0, at - 1)], known[at]];
    // No frame shows the last ticks before a cut, so the body goes on as it was going.
    const until = ahead.length > 0 ? tick : Math.min(tick, later.tick);
    return spanAt(until, narrowed(earlier, id), narrowed(later, id));
  }
}
