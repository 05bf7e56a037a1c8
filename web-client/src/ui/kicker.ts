import { Plane, Vector3 } from "three";
import { isDynamic, type WorldBody } from "../client/world.ts";
import { Arrow } from "../render/markers.ts";
import type { Stage } from "../render/stage.ts";
import { type Hit, placeOf } from "../render/world-view.ts";

export interface KickerActions {
  pick(event: PointerEvent): Hit | undefined;
  select(body: WorldBody | undefined): void;
  /** `lever` runs from the body's centre to where it was grabbed. Both are in metres. */
  kick(body: WorldBody, drag: Vector3, lever: Vector3): void;
  invalidate(): void;
}

interface Aim {
  body: WorldBody;
  lever: Vector3;
  start: Vector3;
  drag: Vector3;
}

/** A pointer that moves fewer pixels than this has clicked. */
const CLICK_PIXELS = 5;

/** A click selects. A drag that starts on a dynamic body kicks it; any other moves the camera. */
export class Kicker {
  readonly arrow = new Arrow();
  private press?: { event: PointerEvent; hit?: Hit };
  private aim?: Aim;

  constructor(
    private readonly stage: Stage,
    private readonly actions: KickerActions,
  ) {
    const { canvas } = stage;
    // In the capture phase, to come before the camera's controls.
    canvas.addEventListener("pointerdown", (event) => this.down(event), { capture: true });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.up(event));
    canvas.addEventListener("pointercancel", () => this.cancel());
    addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      if (!this.aim) actions.select(undefined);
      this.cancel();
    });
  }

  /** Keeps the arrow on its body, which may be moving. */
  update(): void {
    if (!this.aim) return;
    const from = placeOf(this.aim.body.pose, new Vector3()).add(this.aim.lever);
    this.arrow.show(from, this.aim.drag, this.stage.halfHeight() / 160);
  }

  cancel(): void {
    this.press = undefined;
    this.aim = undefined;
    this.stage.controls.enabled = true;
    this.arrow.hide();
    this.actions.invalidate();
  }

  private down(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary) return;
    const hit = this.actions.pick(event);
    this.press = { event, hit };
    if (!hit || !isDynamic(hit.body)) return;
    const lever = hit.point.clone().sub(placeOf(hit.body.pose, new Vector3()));
    this.aim = { body: hit.body, lever, start: hit.point, drag: new Vector3() };
    this.stage.controls.enabled = false;
    this.stage.canvas.setPointerCapture(event.pointerId);
    this.actions.select(hit.body);
  }

  private move(event: PointerEvent): void {
    if (!this.aim || event.pointerId !== this.press?.event.pointerId) return;
    const { start, drag } = this.aim;
    const facing = this.stage.camera.getWorldDirection(new Vector3());
    const plane = new Plane().setFromNormalAndCoplanarPoint(facing, start);
    const end = this.stage.rayThrough(event).ray.intersectPlane(plane, new Vector3());
    if (end) drag.subVectors(end, start);
    this.actions.invalidate();
  }

  private up(event: PointerEvent): void {
    const { press, aim } = this;
    if (event.pointerId !== press?.event.pointerId) return;
    this.move(event);
    const { clientX, clientY } = press.event;
    const pixels = Math.hypot(event.clientX - clientX, event.clientY - clientY);
    if (pixels < CLICK_PIXELS) this.actions.select(press.hit?.body);
    else if (aim) this.actions.kick(aim.body, aim.drag, aim.lever);
    this.cancel();
  }
}
