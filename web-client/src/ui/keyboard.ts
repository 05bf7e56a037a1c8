import {
  nudgeSlice,
  pushSelected,
  selectNext,
  stepOnce,
  toggleFollowing,
  togglePause,
} from "../actions.ts";
import { type PointerInput, TOOLS } from "../touch/pointer.ts";
import type { Undo } from "../undo/undo.ts";
import type { Viewer } from "../viewer.ts";
import { isKeyTaken, trackFocus } from "./focus.ts";
import type { Panels } from "./panels.ts";

type Shortcuts = Record<string, (event: KeyboardEvent) => void>;

/** Of the screen's height. */
const SLICE_STEP = 0.008;
const ZOOM_STEP = 1.15;
const PAN_PIXELS = 12;
/** Radians. */
const TURN_STEP = 0.04;
/** The screen's axis that each arrow points along, and the sign. */
const ARROWS = { arrowright: [0, 1], arrowleft: [0, -1], arrowup: [1, 1], arrowdown: [1, -1] };
/** With Shift, sideways pushes along w, and up along z. */
const SHIFTED_AXES = [3, 2];

function pressArrow(viewer: Viewer, axis: number, sign: number, isShifted: boolean): void {
  const { controls } = viewer.stage;
  const [right, up] = axis === 0 ? [sign, 0] : [0, sign];
  if (viewer.selectedId) {
    pushSelected(viewer, isShifted ? SHIFTED_AXES[axis] : axis, sign);
  } else if (!isShifted) {
    controls.pan(-right * PAN_PIXELS, up * PAN_PIXELS);
  } else if (controls.enableRotate) {
    controls.rotateLeft(-right * TURN_STEP);
    controls.rotateUp(up * TURN_STEP);
  }
}

export function addKeyboard(viewer: Viewer, input: PointerInput, panels: Panels, undo: Undo): void {
  const { canvas, controls } = viewer.stage;
  const back = () => {
    if (input.cancel()) return;
    if (panels.open) panels.show();
    else viewer.select(0);
  };
  const plain: Shortcuts = {
    " ": () => togglePause(viewer),
    ".": () => stepOnce(viewer),
    q: () => nudgeSlice(viewer, -SLICE_STEP),
    e: () => nudgeSlice(viewer, SLICE_STEP),
    n: ({ shiftKey }) => {
      selectNext(viewer, shiftKey ? -1 : 1);
      canvas.focus();
    },
    f: () => toggleFollowing(viewer),
    p: () => viewer.set({ projection: !viewer.settings.projection }),
    "+": () => controls.dollyIn(1 / ZOOM_STEP),
    "=": () => controls.dollyIn(1 / ZOOM_STEP),
    "-": () => controls.dollyIn(ZOOM_STEP),
    "?": () => panels.toggle("help"),
    home: () => viewer.frameWorld(),
    delete: () => undo.deleteBody(viewer.selectedId),
    escape: back,
  };
  TOOLS.forEach((tool, index) => {
    plain[index + 1] = () => {
      input.tool = tool;
      viewer.refresh();
    };
  });
  for (const [key, [axis, sign]] of Object.entries(ARROWS)) {
    plain[key] = ({ shiftKey }) => pressArrow(viewer, axis, sign, shiftKey);
  }
  const withControl: Shortcuts = { z: ({ shiftKey }) => shiftKey || undo.takeBack() };

  trackFocus();
  addEventListener("keydown", (event) => {
    // An Escape that has dropped what was typed does nothing more.
    if (event.defaultPrevented || event.altKey || isKeyTaken(event.key)) return;
    const act = (event.ctrlKey || event.metaKey ? withControl : plain)[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    act(event);
  });
}
