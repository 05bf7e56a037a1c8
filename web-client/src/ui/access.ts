// What the page shows of its rights: the way in, the role, and only the controls that would work.
import { type CommandName, isToken } from "rotorwire";
import type { Viewer } from "../viewer.ts";
import { element, setText } from "./dom.ts";

const ROLES = {
  viewer: "You can look, and inspect bodies.",
  driver: "You are a driver: you can watch, and play from a seat.",
  player: "You can add, move and delete bodies, except those that others own.",
  admin: "You can also change the rules, the time and the worlds.",
};

/** Where a pasted invitation leads. A token alone is for this page. */
function destinationOf(text: string): string | undefined {
  if (isToken(text)) return `#token=${text}`;
  return /^https?:\/\/\S+[#&]token=/.test(text) ? text : undefined;
}

/** Stands in for the whole viewer while the daemon does not let it in. */
function addGate({ session }: Viewer): void {
  const gate = element("gate", HTMLFormElement);
  const field = element("gate-link", HTMLInputElement);
  const reason = element("gate-reason", HTMLElement);
  let shown: string | undefined;
  session.changed.listen(() => {
    const { refusal, token } = session;
    if (refusal === shown) return;
    shown = refusal;
    gate.hidden = refusal === undefined;
    element("viewer", HTMLElement).hidden = !gate.hidden;
    setText(reason, token && refusal ? `Your invitation does not work: ${refusal}.` : "");
    if (!gate.hidden) field.focus();
  });
  gate.onsubmit = (event) => {
    event.preventDefault();
    const destination = destinationOf(field.value.trim());
    if (!destination) {
      setText(reason, "That is not an invitation. One starts with http, and has #token= in it.");
      return;
    }
    gate.reset();
    location.assign(destination);
  };
}

function addRole({ session }: Viewer): void {
  const badge = element("role", HTMLElement);
  session.welcomed.listen((world) => {
    // Somebody who runs a daemon for themselves need not hear of roles.
    badge.hidden = world.role === "admin" && !session.token;
    badge.title = ROLES[world.role];
    setText(badge, world.role);
    setText(element("rights", HTMLElement), badge.hidden ? "" : ROLES[world.role]);
    for (const control of document.querySelectorAll<HTMLElement>("[data-needs]")) {
      control.classList.toggle("forbidden", !world.may(control.dataset.needs as CommandName));
    }
  });
}

export function addAccess(viewer: Viewer): void {
  addGate(viewer);
  addRole(viewer);
}
