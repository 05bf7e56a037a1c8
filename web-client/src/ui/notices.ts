import type { Viewer } from "../viewer.ts";
import { element, setText } from "./dom.ts";

const ERROR_SHOWN_MS = 10_000;
const GENERAL_HINT =
  "Drag a body to throw it, or click it to look inside. Drag elsewhere to look around.";
const VIEWER_HINT = "You are watching. Click a body to look inside, and drag to look around.";

/** Errors, and a scene's sentence on what to try, which stays until the user tries something. */
export function addNotices(viewer: Viewer): void {
  const error = element("error", HTMLElement);
  let timer: number | undefined;
  viewer.session.failed.listen((text) => {
    error.textContent = text;
    clearTimeout(timer);
    timer = setTimeout(() => setText(error, ""), ERROR_SHOWN_MS);
  });

  const hint = element("hint", HTMLElement);
  viewer.entered.listen(({ scene, role }) => {
    setText(hint, role === "viewer" ? VIEWER_HINT : scene.description || GENERAL_HINT);
    setText(element("description", HTMLElement), scene.description);
    hint.classList.remove("faded");
  });
  viewer.stage.canvas.addEventListener("pointerup", () => hint.classList.add("faded"));
}
