import type { World } from "rotorwire";
import { Emitter } from "./emitter.ts";
import type { Quality } from "./render/graphics.ts";
import { Marks } from "./render/marks.ts";
import { placeOf, Stage } from "./render/stage.ts";
import { WorldView } from "./render/world-view.ts";
import type { Session } from "./session.ts";
import { parseViewpoint, type Settings, type Viewpoint } from "./settings.ts";

/** Playback measures the stream's jitter in each frame, so frames go on this long after a move. */
const LINGER_MS = 600;

/** The picture of a session's world, and how the user has chosen to look at it. */
export class Viewer {
  readonly stage: Stage;
  /** Another world is being shown, whose viewpoint a listener may now set. */
  readonly entered = new Emitter<World>();
  /** `view` is a new one, which has not been framed yet. */
  readonly replaced = new Emitter<WorldView>();
  /** At most once a frame: something that the controls show may be out of date. */
  readonly refreshed = new Emitter<WorldView>();
  /** A picture is being made, and may be marked. */
  readonly drawing = new Emitter<{ view: WorldView; marks: Marks; cords: Marks }>();
  /** Undefined until the first world has come. */
  view?: WorldView;
  settings: Settings = parseViewpoint("", 3).settings;
  /** A body's id, or 0. */
  selectedId = 0;
  /** What the last picture took of the page's own time. */
  frameMs = 0;
  private readonly marks = new Marks("marks");
  private readonly cords = new Marks("cords");
  private needsPicture = true;
  private needsRefresh = true;
  private isFrameDue = false;
  private playedUntil = 0;
  private movedAt = -Infinity;

  constructor(
    canvas: HTMLCanvasElement,
    quality: Quality,
    readonly session: Session,
  ) {
    this.stage = new Stage(canvas, quality, this.redraw);
    this.stage.scene.add(this.marks.object, this.cords.object);
    session.welcomed.listen((world) => this.open(world));
    session.changed.listen(this.refresh);
    session.snapshotReceived.listen(() => {
      if (!this.isFrameDue && this.play(performance.now())) this.redraw();
    });
  }

  readonly redraw = (): void => {
    this.needsPicture = true;
    this.askForFrame();
  };

  readonly refresh = (): void => {
    this.needsRefresh = true;
    this.redraw();
  };

  select(id: number): void {
    this.selectedId = id;
    this.refresh();
  }

  set(change: Partial<Settings>): void {
    const { flat } = this.settings;
    this.settings = { ...this.settings, ...change };
    if (this.settings.flat !== flat) this.show({ ...this.viewpoint(), camera: undefined });
    this.refresh();
  }

  /** The slice stops following a body when the user moves it. */
  moveSlice(axis: number, offset: number): void {
    if (!this.view || axis >= this.view.slice.dimension) return;
    this.view.slice.offset[axis] = offset;
    this.set({ followed: 0 });
  }

  /** Turns the slice about the point that the camera looks at. */
  turnSlice(angles: ArrayLike<number>): void {
    if (!this.view) return;
    const pivot = this.view.slice.pointToWorld(this.stage.controls.target.toArray());
    this.view.slice.turn(angles);
    this.centreOn(pivot);
    this.refresh();
  }

  frameWorld(): void {
    if (this.view) this.stage.frame(this.view.boxesToFrame(this.settings.projection));
    this.set({ followed: 0 });
  }

  viewpoint(): Viewpoint {
    const { offset = [], angles = [], shown = 3 } = this.view?.slice ?? {};
    return {
      settings: this.settings,
      offsets: Array.from(offset, (value, axis) => (axis < shown ? undefined : value)),
      angles: [...angles],
      camera: this.stage.framing.shot(),
    };
  }

  /** What the viewpoint leaves open is chosen to suit the world. */
  show(viewpoint: Viewpoint, world = this.view?.world): void {
    if (!world) return;
    const view = this.cut(viewpoint, world);
    if (viewpoint.camera) this.stage.look(viewpoint.camera);
    else this.stage.frame(view.boxesToFrame(this.settings.projection));
  }

  /** Takes all of a viewpoint but its camera. */
  private cut({ settings, offsets, angles }: Viewpoint, world: World): WorldView {
    const shown = settings.flat || world.dimension === 2 ? 2 : 3;
    if (this.view?.world !== world || this.view.slice.shown !== shown) {
      this.view?.dispose();
      this.view = new WorldView(world, shown);
      this.stage.scene.add(this.view.object);
      this.replaced.emit(this.view);
    }
    const { slice } = this.view;
    this.settings = settings;
    slice.offset.fill(0);
    slice.turn(angles);
    const hiddenSpans = slice.cuts ? this.view.measure().whole : [];
    for (let axis = shown; axis < world.dimension; axis++) {
      const [low, high] = hiddenSpans[axis];
      slice.offset[axis] = offsets[axis] ?? (low <= 0 && high >= 0 ? 0 : (low + high) / 2);
    }
    this.stage.setFlat(shown === 2);
    this.refresh();
    return this.view;
  }

  /** After a reset or a reconnection the same scene is seen as before. */
  private open(world: World): void {
    const identity = (each?: World) =>
      JSON.stringify([each?.name, each?.scene.name, each?.dimension]);
    if (identity(this.view?.world) === identity(world)) {
      this.forgetRemoved();
      this.cut(this.viewpoint(), world);
      return;
    }
    this.selectedId = 0;
    this.show(parseViewpoint(world.scene.view, world.dimension), world);
    this.entered.emit(world);
  }

  /** A reset may give the id of a body that has gone to another. */
  private forgetRemoved(): void {
    const { bodies, softBodies } = this.view?.world ?? {};
    const isGone = (id: number) => id !== 0 && !bodies?.has(id) && !softBodies?.has(id);
    if (isGone(this.selectedId)) this.select(0);
    if (isGone(this.settings.followed)) this.set({ followed: 0 });
  }

  private centreOn(point: ArrayLike<number>): void {
    if (!this.view) return;
    const { slice } = this.view;
    slice.moveThrough(point);
    this.stage.shiftTo(placeOf(slice.pointsToView(point), slice.shown));
  }

  private askForFrame(): void {
    if (!this.isFrameDue) requestAnimationFrame(this.onFrame);
    this.isFrameDue = true;
  }

  /** Brings the poses up to this time. False if none has moved. */
  private play(now: number): boolean {
    const seconds = Math.max(0, now - this.playedUntil) / 1000;
    this.playedUntil = Math.max(now, this.playedUntil);
    const world = this.view?.world;
    const revision = world?.shown.revision;
    const hasMoved = world?.advance(seconds) ?? false;
    if (world?.shown.revision !== revision) this.needsRefresh = true;
    if (hasMoved) this.movedAt = now;
    return hasMoved;
  }

  /** Draws only when something has changed. A world at rest is not even asked for frames. */
  private readonly onFrame = (now: number): void => {
    this.isFrameDue = false;
    const started = performance.now();
    const { view, stage, marks, cords } = this;
    const hasMoved = this.play(now);
    if (!view) return;
    if (!view.world.paused && now < this.movedAt + LINGER_MS) this.askForFrame();
    if (!hasMoved && !this.needsPicture) return;

    this.forgetRemoved();
    const followed = view.boundsOf(this.settings.followed);
    if (followed) this.centreOn(followed.centre);
    const { needsRefresh } = this;
    this.needsPicture = false;
    this.needsRefresh = false;
    if (needsRefresh) this.refreshed.emit(view);
    view.update(this.settings, stage.surroundings());
    for (const each of [marks, cords]) each.begin(stage);
    this.drawing.emit({ view, marks, cords });
    for (const each of [marks, cords]) each.finish();
    this.frameMs = performance.now() - started;
    stage.render();
  };
}
