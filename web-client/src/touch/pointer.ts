import { Plane, Vector3 } from "three";
import { canMove, nudgeSlice } from "../actions.ts";
import { type Hit, pick } from "../render/pick.ts";
import type { WorldView } from "../render/world-view.ts";
import type { Viewer } from "../viewer.ts";
import { Carry } from "./carry.ts";
import { Flick } from "./flick.ts";
import type { Drag, Gesture } from "./gesture.ts";
import { Holders } from "./holders.ts";
import { RigidGrip } from "./rigid-grip.ts";
import { SoftGrip } from "./soft-grip.ts";
import { Spin } from "./spin.ts";

export const TOOLS = ["grab", "flick", "spin"] as const;
export type Tool = (typeof TOOLS)[number];

interface Press {
  first: PointerEvent;
  last: PointerEvent;
  hit?: Hit;
  hasMoved: boolean;
  /** The slice's, when it was last looked at. */
  offset: string;
  /** If the press is on a body that can be moved. */
  drag?: Drag;
  gesture?: Gesture;
}

/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_PIXELS = 5;
/** With Grab, a press that lasts this long has caught the body, even without moving. */
const CATCH_MS = 350;
/** Of the screen's height, for a notch of the wheel. */
const WHEEL_STEP = 0.015;

/** A click selects. A drag that starts on a body uses the tool on it; any other moves the camera. */
export class PointerInput {
  tool: Tool = "grab";
  /** Of the spin tool, by its place in a bivector. */
  plane = 0;
  private press?: Press;
  private readonly holders: Holders;

  constructor(private readonly viewer: Viewer) {
    const { canvas } = viewer.stage;
    this.holders = new Holders(viewer);
    // In the capture phase, to come before the camera's controls.
    canvas.addEventListener("pointerdown", (event) => this.down(event), { capture: true });
    canvas.addEventListener("wheel", (event) => this.wheel(event), {
      capture: true,
      passive: false,
    });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.up(event));
    canvas.addEventListener("pointercancel", () => this.cancel());
    document.addEventListener("visibilitychange", () => this.cancel());
    viewer.drawing.listen(({ marks }) => this.press?.gesture?.mark?.(marks));
    viewer.refreshed.listen((view) => {
      const drag = this.press?.drag;
      if (drag && (drag.view !== view || !canMove(view.world, drag.id))) this.cancel();
      else this.noticeSlice(performance.now());
    });
  }

  /** False if there was nothing to give up. */
  cancel(): boolean {
    const gesture = this.press?.gesture;
    gesture?.cancel();
    this.letGo();
    return gesture !== undefined;
  }

  private down(event: PointerEvent): void {
    const { view, stage, settings } = this.viewer;
    if (event.button !== 0 || !event.isPrimary || !view) return;
    this.cancel();
    const hit = pick(view, settings, stage.rayThrough(event));
    const offset = view.slice.offset.join();
    const press: Press = { first: event, last: event, hit, hasMoved: false, offset };
    this.press = press;
    if (!hit || hit.isGhost || !canMove(view.world, hit.id)) return;
    press.drag = this.dragOn(hit, view, press);
    stage.controls.enabled = false;
    stage.canvas.setPointerCapture(event.pointerId);
    if (this.tool === "grab") setTimeout(() => this.press === press && this.begin(press), CATCH_MS);
  }

  /** The pointer moves in the plane through the pressed point that faces the camera. */
  private dragOn({ id, point }: Hit, view: WorldView, press: Press): Drag {
    const { stage, session } = this.viewer;
    const facing = stage.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, point);
    const start = view.slice.pointToWorld(point.toArray());
    const pointer = () =>
      stage.rayThrough(press.last).intersectPlane(plane, new Vector3()) ?? point;
    return {
      session,
      view,
      id,
      start,
      origin: Array.from(view.boundsOf(id)?.centre ?? start),
      orientation: [...(view.world.bodies.get(id)?.pose.orientation ?? [])],
      point: () => view.slice.pointToWorld(pointer().toArray()),
      pixelsRight: () => press.last.clientX - press.first.clientX,
    };
  }

  private begin(press: Press): void {
    const { drag, first } = press;
    if (!drag || press.gesture) return;
    const soft = drag.view.world.softBodies.get(drag.id);
    const flicks = first.shiftKey || this.tool === "flick";
    if (flicks) press.gesture = new Flick(drag);
    else if (soft) press.gesture = new Carry(drag, new SoftGrip(drag, soft), first.timeStamp);
    else if (this.tool === "spin") press.gesture = new Spin(drag, this.plane);
    else press.gesture = new Carry(drag, new RigidGrip(drag), first.timeStamp);
    // A camera that follows the body would run from the pointer for ever.
    if (!flicks && this.viewer.settings.followed === drag.id) this.viewer.set({ followed: 0 });
    this.holders.announce(drag.id);
    this.viewer.stage.canvas.classList.add("holding");
  }

  private move(event: PointerEvent): void {
    const { press } = this;
    if (event.pointerId !== press?.first.pointerId) return;
    press.last = event;
    this.noticeSlice(event.timeStamp);
    const { clientX, clientY } = press.first;
    press.hasMoved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) >= CLICK_PIXELS;
    if (press.hasMoved) this.begin(press);
    press.gesture?.moved?.(event.timeStamp);
    if (press.gesture?.mark) this.viewer.redraw();
  }

  private wheel(event: WheelEvent): void {
    const movesSlice = this.viewer.view?.slice.cuts && (this.press?.drag || event.shiftKey);
    if (!movesSlice) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const delta = event.deltaY || event.deltaX;
    const notches = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? delta / 100 : Math.sign(delta);
    nudgeSlice(this.viewer, -notches * WHEEL_STEP);
    this.noticeSlice(event.timeStamp);
  }

  /** The pointer lies in the slice, so it has moved if that has. */
  private noticeSlice(time: number): void {
    const { press } = this;
    const offset = press?.drag?.view.slice.offset.join();
    if (!press || offset === undefined || offset === press.offset) return;
    press.offset = offset;
    press.hasMoved = true;
    this.begin(press);
    press.gesture?.moved?.(time);
  }

  private up(event: PointerEvent): void {
    const { press } = this;
    if (event.pointerId !== press?.first.pointerId) return;
    this.move(event);
    if (press.hasMoved) {
      press.gesture?.release(event.timeStamp);
    } else {
      press.gesture?.cancel();
      this.viewer.select(press.hit?.id ?? 0);
    }
    this.letGo();
  }

  private letGo(): void {
    if (this.press?.gesture) {
      this.holders.announce(0);
      this.viewer.redraw();
    }
    this.press = undefined;
    this.viewer.stage.controls.enabled = true;
    this.viewer.stage.canvas.classList.remove("holding");
  }
}
