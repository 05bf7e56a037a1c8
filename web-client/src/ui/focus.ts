// Who gets a key: the control that has the focus, or the world.
import { element } from "./dom.ts";

const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];
const SLIDER_KEYS = /^(Arrow|Page|Home|End)/;

/** Whether the focus was last moved by a pointer, and not by Tab. */
let isPointing = false;

function isTextField(target: Element): boolean {
  return target.matches("input:not([type=range], [type=checkbox])");
}

/** A dialog, or a menu while it is open, has all the keys. */
function isModal(focused: Element): boolean {
  const isOpenMenu = CSS.supports("selector(:open)") && focused.matches("select:open");
  return isOpenMenu || focused.closest("dialog, #gate") !== null;
}

/** A control that was chosen by pointer is done with. One that was reached by Tab keeps the focus. */
export function releaseFocus(): void {
  if (isPointing) element("view", HTMLCanvasElement).focus();
}

/** The focus stays where it was clicked until a key comes, so that Tab goes on from there. */
export function trackFocus(): void {
  const notePointer = () => {
    isPointing = true;
  };
  const noteKey = ({ key }: KeyboardEvent) => {
    const focused = document.activeElement ?? document.body;
    if (key === "Tab") isPointing = false;
    if (!MODIFIERS.includes(key) && !isTextField(focused) && !isModal(focused)) releaseFocus();
  };
  addEventListener("pointerdown", notePointer, { capture: true });
  addEventListener("keydown", noteKey, { capture: true });
}

/** Whether the control that has the focus wants this key for itself. */
export function isKeyTaken(key: string): boolean {
  const focused = document.activeElement;
  if (!focused?.matches("button, input, select, dialog")) return false;
  if (isModal(focused)) return true;
  if (key === "Escape") return false;
  if (isTextField(focused) || focused.matches("select")) return true;
  // On a control, Delete would seem to be about that.
  if (key === " " || key === "Delete") return true;
  return focused.matches("[type=range]") && SLIDER_KEYS.test(key);
}
