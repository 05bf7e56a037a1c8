import {
  nudgeSlice,
  pushSelected,
  removeSelected,
  selectNext,
  stepOnce,
  toggleFollowing,
  togglePause,
} from "../actions.ts";
import { type PointerInput, TOOLS } from "../touch/pointer.ts";
import type { Viewer } from "../viewer.ts";
import type { Panels } from "./panels.ts";

/** Of the screen's height. */
const SLICE_STEP = 0.008;
const ZOOM_STEP = 1.15;
/** The axis that each arrow pushes along, the one with Shift, and the sign. */
const ARROWS: Record<string, [number, number, number]> = {
  ArrowRight: [0, 3, 1],
  ArrowLeft: [0, 3, -1],
  ArrowUp: [1, 2, 1],
  ArrowDown: [1, 2, -1],
};

/** Whether the control that has the focus wants this key for itself. */
function isTaken({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, #gate")) return true;
  if (key === "Escape") return false;
  if (target.matches("select, input:not([type=range], [type=checkbox])")) return true;
  return key === " "
    ? target.matches("button, input, summary")
    : key === "Home" && target.matches("input");
}

export function addKeyboard(viewer: Viewer, input: PointerInput, panels: Panels): void {
  const { stage } = viewer;
  const zoom = (factor: number) => {
    stage.camera.position.lerp(stage.controls.target, 1 - factor);
    stage.controls.update();
  };
  const back = () => {
    if (input.cancel()) return;
    if (panels.open) panels.show();
    else viewer.select(0);
  };
  const keys: Record<string, (event: KeyboardEvent) => void> = {
    " ": () => togglePause(viewer),
    ".": () => stepOnce(viewer),
    q: () => nudgeSlice(viewer, -SLICE_STEP),
    e: () => nudgeSlice(viewer, SLICE_STEP),
    n: ({ shiftKey }) => {
      selectNext(viewer, shiftKey ? -1 : 1);
      stage.canvas.focus();
    },
    f: () => toggleFollowing(viewer),
    p: () => viewer.set({ projection: !viewer.settings.projection }),
    "+": () => zoom(1 / ZOOM_STEP),
    "=": () => zoom(1 / ZOOM_STEP),
    "-": () => zoom(ZOOM_STEP),
    "?": () => panels.toggle("help"),
    home: () => viewer.frameWorld(),
    delete: () => removeSelected(viewer),
    backspace: () => removeSelected(viewer),
    escape: back,
  };
  TOOLS.forEach((tool, index) => {
    keys[index + 1] = () => {
      input.tool = tool;
      viewer.refresh();
    };
  });

  const onKey = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
    const [axis, shiftedAxis, sign] = ARROWS[event.key] ?? [];
    const pushes = sign && viewer.selectedId && event.target === stage.canvas;
    const act = pushes
      ? () => pushSelected(viewer, event.shiftKey ? shiftedAxis : axis, sign)
      : keys[event.key.toLowerCase()];
    if (!act) return;
    event.preventDefault();
    // The camera's controls take the arrows that no body does.
    event.stopPropagation();
    act(event);
  };
  addEventListener("keydown", onKey, { capture: true });
}
