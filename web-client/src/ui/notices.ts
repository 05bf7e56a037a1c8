import type { proto, World } from "rotorwire";
import type { Undo } from "../undo/undo.ts";
import type { Viewer } from "../viewer.ts";
import { counted, element, onClick, setText } from "./dom.ts";

const ERROR_SHOWN_MS = 10_000;
const OVERLOAD_SHOWN_MS = 20_000;
const UNDO_SHOWN_MS = 30_000;
const GENERAL_HINT =
  "Drag a body to throw it, or click it to look inside. Drag elsewhere to look around.";
const VIEWER_HINT = "You are watching. Click a body to look inside, and drag to look around.";

function describeShare(overloads: proto.Overload[], author: string): string {
  const total = (kind: "bodies" | "joints") =>
    overloads.reduce((sum, each) => sum + each[kind].length, 0);
  const [bodies, joints] = [total("bodies"), total("joints")];
  const things = [
    bodies && counted(bodies, "body", "bodies"),
    joints && counted(joints, "joint"),
  ].filter(Boolean);
  return things.length > 0 ? `${things.join(" and ")} that ${author} added or moved` : "";
}

function describeOverloads(overloads: proto.Overload[], { identity }: World): string {
  const own = overloads.filter(({ player }) => player && player === identity);
  const others = overloads.filter((each) => !own.includes(each));
  const shares = [describeShare(own, "you"), describeShare(others, "somebody else")];
  const list = shares.filter(Boolean).join(", and ");
  return `The world was overloaded, so the server disabled ${list}. Nothing was deleted.`;
}

/** One overload may bring several notices in a row, which are summed up. */
function addOverloadNotice(viewer: Viewer): void {
  const notice = element("overload", HTMLElement);
  let shown: proto.Overload[] = [];
  let timer: number | undefined;
  const clear = () => {
    shown = [];
    setText(notice, "");
  };
  viewer.session.overloaded.listen((overload) => {
    shown.push(overload);
    setText(notice, describeOverloads(shown, viewer.session.client.world));
    clearTimeout(timer);
    timer = setTimeout(clear, OVERLOAD_SHOWN_MS);
  });
  viewer.session.welcomed.listen(clear);
}

function addUndoNotice(undo: Undo): void {
  const button = onClick("undo", () => undo.takeBack());
  let timer: number | undefined;
  const show = (summary: string) => {
    setText(element("done", HTMLElement), summary);
    button.hidden = !summary;
    clearTimeout(timer);
    if (summary) timer = setTimeout(() => show(""), UNDO_SHOWN_MS);
  };
  undo.changed.listen(show);
}

/** Errors, overloads, the offer to undo, and a scene's sentence on what to try, which stays until the user does. */
export function addNotices(viewer: Viewer, undo: Undo): void {
  addUndoNotice(undo);
  addOverloadNotice(viewer);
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
