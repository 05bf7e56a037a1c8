import { makePose, padded, proto } from "rotorwire";
import { Vector3 } from "three";
import { compose, squareDepth } from "./geometry/linear.ts";
import { ink, type Marks } from "./render/marks.ts";
import { placeOf } from "./render/stage.ts";
import type { WorldView } from "./render/world-view.ts";

const { ROD, ROPE, SPRING, DRAG, GEAR, TENDON } = proto.Joint_Kind;
const [CORD, DISTANT_CORD] = [ink("#dfe6f7"), ink("#dfe6f7", 0.3)];
const [JOINT, LEVER] = [ink("#ffe14d"), ink("#ffe14d", 0.5)];
const DISABLED = ink("#808080", 0.4);
/** Metres. A cord that is farther from the slice is drawn faintly. */
const CORD_REACH = 0.5;
const SPRING_BENDS = 16;
/** More would hide the world. */
const MAX_JOINTS = 2000;

/** In view coordinates: an anchor, and the body that it is on, which for the world is the anchor. */
function endOf({ world, slice }: WorldView, id: number, mount?: proto.Mount) {
  const n = world.dimension;
  const body = world.shown.bodies.get(id)?.pose;
  const own = padded(mount?.position ?? [], n);
  const anchor = body ? compose(body, makePose(n, own, [])).position : own;
  return {
    anchor: slice.pointsToView(anchor),
    centre: slice.pointsToView(body?.position ?? anchor),
  };
}

function drawSpring(from: Vector3, to: Vector3, color: number, marks: Marks): void {
  const side = marks.across(from, to, 6);
  const pointAt = (bend: number) => {
    const sign = bend === 0 || bend === SPRING_BENDS ? 0 : (-1) ** bend;
    return new Vector3().lerpVectors(from, to, bend / SPRING_BENDS).addScaledVector(side, sign);
  };
  for (let bend = 0; bend < SPRING_BENDS; bend++)
    marks.line(pointAt(bend), pointAt(bend + 1), 1.5, color);
}

/** Rods, ropes and springs are always drawn. `overlay` gets every joint's anchors and levers. */
export function drawJoints(view: WorldView, cords: Marks, overlay?: Marks): void {
  const { shown } = view.slice;
  let count = 0;
  for (const { kind, body, base, onBody, onBase, disabled } of view.world.shown.joints.values()) {
    const isCord = kind === ROD || kind === ROPE || kind === SPRING;
    if (kind === DRAG || kind === GEAR || kind === TENDON || !(isCord || overlay)) continue;
    if (++count > MAX_JOINTS) return;
    const ends = [endOf(view, body, onBody), endOf(view, base, onBase)];
    const [from, to] = ends.map(({ anchor }) => placeOf(anchor, shown));
    const isNear = ends.some(({ anchor }) => squareDepth(anchor, shown) < CORD_REACH ** 2);
    const color = disabled ? DISABLED : isNear ? CORD : DISTANT_CORD;
    if (kind === SPRING) drawSpring(from, to, color, cords);
    else if (isCord) cords.line(from, to, kind === ROD ? 2.5 : 1.5, color);
    for (const { anchor, centre } of ends) {
      overlay?.line(
        placeOf(centre, shown),
        placeOf(anchor, shown),
        1.5,
        disabled ? DISABLED : LEVER,
      );
      overlay?.dot(placeOf(anchor, shown), 8, disabled ? DISABLED : JOINT);
    }
  }
}
