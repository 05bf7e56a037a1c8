// What is drawn over the world: the selection, velocities, contacts and joints.
import { isStatic, type proto } from "rotorwire";
import { Vector3 } from "three";
import { squareDepth } from "./geometry/linear.ts";
import type { InspectPoller } from "./inspect-poller.ts";
import { drawJoints } from "./joint-marks.ts";
import { ink, type Marks } from "./render/marks.ts";
import { placeOf } from "./render/stage.ts";
import type { WorldView } from "./render/world-view.ts";
import type { Viewer } from "./viewer.ts";

const SELECTION = ink("#ffffff", 0.7);
const VELOCITY = ink("#7dffb0");
const CONTACT = ink("#ff4df0");
const DISTANT_CONTACT = ink("#ff4df0", 0.35);
/** A velocity's arrow reaches to where the body will be after this many seconds. */
const ARROW_SECONDS = 0.25;
const LINK_WIDTH = 3.5;
const MIN_SPEED = 0.05;
/** More would hide the world. */
const MAX_MARKS = 1500;

/** It stays when the body leaves the slice, to say where it is. Gives the place of its top. */
export function ringAbout(id: number, view: WorldView, marks: Marks, color: number) {
  const bounds = view.boundsOf(id);
  if (!bounds?.radius) return undefined;
  const centre = placeOf(view.slice.pointsToView(bounds.centre), view.slice.shown);
  marks.ring(centre, bounds.radius, 1.5, color);
  return centre.setY(centre.y + bounds.radius);
}

function drawVelocities(view: WorldView, hiddenLayers: readonly string[], marks: Marks): void {
  const { world, slice, looks } = view;
  let count = 0;
  for (const body of world.shown.bodies.values()) {
    const { position } = slice.place(body.pose);
    const isNear = squareDepth(position, slice.shown) < (looks.of(body).solid?.radius ?? 0) ** 2;
    if (!isNear || isStatic(body) || hiddenLayers.includes(body.layer)) continue;
    const velocity = world.motionOf(body.id)?.velocity;
    if (!velocity || Math.hypot(...velocity) < MIN_SPEED) continue;
    const along = placeOf(slice.directionToView(velocity), slice.shown).multiplyScalar(
      ARROW_SECONDS,
    );
    marks.arrow(placeOf(position, slice.shown), along, 2, VELOCITY);
    if (++count === MAX_MARKS) return;
  }
}

/** Contacts seldom lie in a slice, so those beside it are projected into it, and drawn faintly. */
function drawContacts(
  { slice }: WorldView,
  inspection: proto.Inspection,
  length: number,
  marks: Marks,
) {
  const { dimension: n, shown } = slice;
  const points = slice.pointsToView(inspection.contactPoints.slice(0, n * MAX_MARKS));
  for (let at = 0; at < points.length; at += n) {
    const point = points.subarray(at, at + n);
    const color = squareDepth(point, shown) < length * length ? CONTACT : DISTANT_CONTACT;
    const normal = slice.directionToView(inspection.contactNormals.slice(at, at + n));
    const from = placeOf(point, shown);
    marks.dot(from, 7, color);
    marks.line(from, placeOf(normal, shown).multiplyScalar(length).add(from), 1.5, color);
  }
}

function drawLinks({ links: { positions, colors, lines } }: WorldView, cords: Marks): void {
  const endAt = (end: number) => new Vector3().fromArray(positions, 3 * lines.array[end]);
  for (let end = 0; end < lines.count; end += 2) {
    cords.line(endAt(end), endAt(end + 1), LINK_WIDTH, colors[lines.array[end]]);
  }
}

export function addOverlays(viewer: Viewer, poller: InspectPoller): void {
  let drawnContacts = "";
  poller.read.listen(({ inspection }) => {
    const contacts = inspection.contactPoints.join();
    if (contacts !== drawnContacts) viewer.redraw();
    drawnContacts = contacts;
  });
  viewer.drawing.listen(({ view, marks, cords }) => {
    const { overlays, hiddenLayers } = viewer.settings;
    if (overlays.includes("velocities")) drawVelocities(view, hiddenLayers, marks);
    if (overlays.includes("contacts") && poller.latest) {
      drawContacts(view, poller.latest.inspection, viewer.stage.halfHeight() / 20, marks);
    }
    drawLinks(view, cords);
    drawJoints(view, cords, overlays.includes("joints") ? marks : undefined);
    ringAbout(viewer.selectedId, view, marks, SELECTION);
  });
}
