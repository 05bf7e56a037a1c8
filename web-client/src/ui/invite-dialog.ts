import { encode } from "uqr";
import type { Invitation } from "../invitation.ts";
import type { Viewer } from "../viewer.ts";
import { element, onClick, setText } from "./dom.ts";

/** Modules of white around the code, as the standard asks. */
const QUIET_ZONE = 4;
const LOOPBACK = /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])[:/]/;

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

/** A link as a QR code, large enough for a room to scan. */
export function addInviteDialog({ session }: Viewer): void {
  const field = element("invitation", HTMLInputElement);
  const code = element("qr", HTMLCanvasElement);
  let own: Invitation;
  const show = (link: string) => {
    const { role } = own;
    const notes = [];
    if (!link && role === "admin")
      notes.push("Your own link makes admins. Paste the one for players or for viewers.");
    if (link === own.link)
      notes.push(`Whoever opens this joins as ${role === "admin" ? "an" : "a"} ${role}.`);
    if (LOOPBACK.test(link))
      notes.push("It works only on this computer. serve --share prints links for others.");
    setText(element("invitation-note", HTMLElement), notes.join(" "));
    code.hidden = !link;
    showOwn.hidden = Boolean(link);
    if (link) drawCode(code, link);
  };
  const offer = (link: string) => {
    field.value = link;
    show(link);
    field.select();
  };
  const showOwn = onClick("show-own", () => offer(own.link));
  field.oninput = () => show(field.value.trim());
  onClick("invite", async () => {
    const found = await session.attempt("make an invitation", () => session.invitation());
    if (!found) return;
    own = found.value;
    element("inviting", HTMLDialogElement).showModal();
    // An admin's screen is often the one that the whole room sees.
    offer(session.token && own.role === "admin" ? "" : own.link);
  });
}
