import { wedge } from "rotorwire";
import { massOf } from "../actions.ts";
import { ink, type Marks } from "../render/marks.ts";
import { placeOf } from "../render/stage.ts";
import { difference, type Gesture, type Grip } from "./gesture.ts";

/** Metres a second, for each metre of the drag. */
const SPEED = 3;
/** The share of the lever that turns the body. All of it would make a flick mostly spin. */
const LEVERAGE = 0.25;
const ARROW = ink("#ffffff");

/** The drag aims an impulse, which is given on letting go. */
export class Flick implements Gesture {
  constructor(private readonly grip: Grip) {}

  mark(marks: Marks): void {
    const { view, id, start, origin } = this.grip;
    const { slice } = view;
    const moved = difference(view.world.bodies.get(id)?.pose.position ?? origin, origin, -1);
    const from = placeOf(slice.pointsToView(difference(start, moved)), slice.shown);
    const drag = slice.directionToView(difference(this.grip.point(), start));
    marks.arrow(from, placeOf(drag, slice.shown), 3, ARROW);
  }

  release(): void {
    const { session, view, id: body, start, origin } = this.grip;
    const linear = difference(this.grip.point(), start, SPEED * (massOf(view.world, body) ?? 0));
    // Not `point`: the picture trails the world, so the body is no longer where it was pressed.
    const isRigid = view.world.bodies.has(body);
    const angular = isRigid ? wedge(difference(start, origin, LEVERAGE), linear) : undefined;
    session.attempt("flick the body", (client) => client.impulse({ body, linear, angular }));
  }

  cancel(): void {}
}
