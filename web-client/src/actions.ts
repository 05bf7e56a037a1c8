// What the bar, the panels and the keyboard all can do to a world.
import { isDynamic, isStatic, type World } from "rotorwire";
import type { Viewer } from "./viewer.ts";

/** Metres a second that one push adds, whatever the mass. */
const PUSH_SPEED = 3;

/** Undefined for a body that nothing can push. */
export function massOf(world: World, id: number): number | undefined {
  const body = world.bodies.get(id);
  if (body) return isDynamic(body) ? body.definition.mass : undefined;
  return world.softBodies.get(id)?.definition.nodes.reduce((sum, { mass = 1 }) => sum + mass, 0);
}

export function canMove(world: World, id: number): boolean {
  return Boolean(massOf(world, id)) && world.mayTouch(id) && !world.isDisabled(id);
}

export function togglePause({ session, view }: Viewer): void {
  const paused = !view?.world.paused;
  session.attempt(paused ? "pause" : "resume", (client) => client.pause({ paused }));
}

export function stepOnce({ session }: Viewer): void {
  session.attempt("step", async (client) => {
    if (!client.world.paused) await client.pause({ paused: true });
    await client.step({ ticks: 1 });
  });
}

/** Along an axis of the view, or with a negative sign against it. */
export function pushSelected(
  { session, view, selectedId: body }: Viewer,
  axis: number,
  sign: number,
) {
  const mass = view && massOf(view.world, body);
  if (!mass || axis >= view.world.dimension) return;
  const impulse = new Float64Array(view.world.dimension).fill(
    sign * PUSH_SPEED * mass,
    axis,
    axis + 1,
  );
  const linear = view.slice.directionToWorld(impulse);
  session.attempt("push the body", (client) => client.impulse({ body, linear }));
}

/** Goes through the bodies that move, forward or with a negative step back. */
export function selectNext(viewer: Viewer, step: number): void {
  if (!viewer.view) return;
  const { bodies, softBodies } = viewer.view.world;
  const rigid = [...bodies.values()].filter((body) => !isStatic(body));
  const ids = [...rigid.map(({ id }) => id), ...softBodies.keys()];
  const index = ids.indexOf(viewer.selectedId);
  viewer.select(ids.at((index < 0 ? Math.min(step, 0) : index + step) % ids.length) ?? 0);
}

export function toggleFollowing(viewer: Viewer): void {
  const { selectedId, settings } = viewer;
  viewer.set({ followed: settings.followed === selectedId ? 0 : selectedId });
}

/** Along the first axis that is hidden, by this share of the screen's height. */
export function nudgeSlice(viewer: Viewer, share: number): void {
  const slice = viewer.view?.slice;
  if (!slice?.cuts) return;
  viewer.moveSlice(slice.shown, slice.offset[slice.shown] + 2 * share * viewer.stage.halfHeight());
}
