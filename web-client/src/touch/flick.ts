import { wedge } from "rotorwire";
import { massOf } from "../actions.ts";
import { ink, type Marks } from "../render/marks.ts";
import { placeOf } from "../render/stage.ts";
import { type Drag, difference, type Gesture, isTethered } from "./gesture.ts";

/** Metres a second, for each metre of the drag. */
const SPEED = 3;
/** The share of the lever that turns the body. All of it would make a flick mostly spin. */
const LEVERAGE = 0.25;
/** About the share of a soft body that an impulse at a point reaches. */
const STRUCK_SHARE = 0.2;
const ARROW = ink("#ffffff");

/** The drag aims an impulse, which is given on letting go. */
export class Flick implements Gesture {
  constructor(private readonly drag: Drag) {}

  mark(marks: Marks): void {
    const { view, id, start, origin } = this.drag;
    const { slice } = view;
    const moved = difference(view.boundsOf(id)?.centre ?? origin, origin, -1);
    const from = placeOf(slice.pointsToView(difference(start, moved)), slice.shown);
    const arrow = slice.directionToView(difference(this.drag.point(), start));
    marks.arrow(from, placeOf(arrow, slice.shown), 3, ARROW);
  }

  release(): void {
    const { session, view, id: body, start, origin } = this.drag;
    const soft = view.world.softBodies.get(body);
    const isPoked = soft && isTethered(soft);
    const mass = (massOf(view.world, body) ?? 0) * (isPoked ? STRUCK_SHARE : 1);
    const linear = difference(this.drag.point(), start, SPEED * mass);
    // No `point` for a free body: the picture trails the world, so it is no longer where it was pressed.
    const impulse = isPoked
      ? { body, linear, point: start }
      : { body, linear, angular: wedge(difference(start, origin, LEVERAGE), linear) };
    session.attempt("flick the body", (client) => client.impulse(impulse));
  }

  cancel(): void {}
}
