import { encode } from "uqr";
import {
  type Invitation,
  isLoopback,
  newInvitation,
  ownInvitation,
  type Role,
} from "../inviting.ts";
import type { Viewer } from "../viewer.ts";
import { element, onClick, setText } from "./dom.ts";

/** Modules of white around the code, as the standard asks. */
const QUIET_ZONE = 4;

/** A pixel for each module, which the style enlarges. */
function drawCode(canvas: HTMLCanvasElement, text: string): void {
  const { size, data } = encode(text, { ecc: "M", border: QUIET_ZONE });
  canvas.width = canvas.height = size;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  data.forEach((row, y) => {
    row.forEach((isDark, x) => {
      context.fillStyle = isDark ? "#000" : "#fff";
      context.fillRect(x, y, 1, 1);
    });
  });
}

function describe({ role, expires }: Invitation): string {
  const time = { dateStyle: "medium", timeStyle: "short" } as const;
  const until = expires ? ` It works until ${expires.toLocaleString("en", time)}.` : "";
  return `Whoever opens this joins as ${role === "admin" ? "an" : "a"} ${role}.${until}`;
}

/** A link as a QR code, large enough for a room to scan. */
export function addInviteDialog({ session }: Viewer): void {
  const field = element("invitation", HTMLInputElement);
  const code = element("qr", HTMLCanvasElement);
  const menu = element("invited-role", HTMLSelectElement);
  let own: Invitation;
  let offered: Invitation | undefined;
  const show = () => {
    const link = field.value.trim();
    const notes = link === offered?.link ? [describe(offered)] : [];
    if (isLoopback(link))
      notes.push("Only this computer can open it. To let others in, serve with --share.");
    setText(element("invitation-note", HTMLElement), notes.join(" "));
    code.hidden = !link;
    if (link) drawCode(code, link);
  };
  const offer = (invitation?: Invitation) => {
    offered = invitation;
    field.value = invitation?.link ?? "";
    show();
  };
  const offerNew = async () => {
    const role = menu.value as Role;
    offer();
    const made = await session.attempt("make an invitation", () => newInvitation(session, role));
    if (role === menu.value) offer(made?.value);
  };
  const showOwn = onClick("show-own", () => offer(own));
  field.oninput = show;
  menu.onchange = offerNew;
  onClick("invite", async () => {
    const found = await session.attempt("make an invitation", () => ownInvitation(session));
    if (!found) return;
    own = found.value;
    const isAdmin = own.role === "admin";
    element("inviting-as", HTMLElement).hidden = showOwn.hidden = !isAdmin;
    // An admin's screen is often the one that the whole room sees, so it never starts with an admin's link.
    menu.value = "player";
    if (isAdmin) await offerNew();
    else offer(own);
    element("inviting", HTMLDialogElement).showModal();
  });
}
