import type { proto, World } from "rotorwire";
import { nameOf } from "../session.ts";
import { button, element, h, rebuild, setText } from "../ui/dom.ts";
import type { Viewer } from "../viewer.ts";
import { Pad } from "./pad.ts";
import { Predicting } from "./predicting.ts";

const MAX_CAPTION_LENGTH = 80;

/** A world's data is shown if it looks meant for people, as a score is. */
function captionOf({ data }: World): string {
  return data.length <= MAX_CAPTION_LENGTH && !/^\s*[[{]/.test(data) ? data : "";
}

function mayTake(world: World, { name, reserved, driver, identity }: proto.Seat): boolean {
  const isFree = !driver || (!!identity && identity === world.identity);
  const isAllowed = world.onlySeat ? world.onlySeat === name : !reserved || world.role === "admin";
  return isFree && isAllowed && world.may("sit");
}

/** The card of a world that has seats: who sits where, and the controls of one's own. */
export class SeatPanel {
  private readonly caption = h("h2", { ariaLive: "polite" });
  private readonly seats = h("div", { className: "buttons" });
  private readonly pad = new Pad((values) => this.drive(values));
  private readonly card = h("section", { id: "seats", className: "panel", ariaLabel: "Seats" });
  private readonly predicting: Predicting;

  constructor(private readonly viewer: Viewer) {
    this.predicting = new Predicting(viewer.session);
    this.card.hidden = true;
    this.card.append(this.caption, this.seats, this.pad.element);
    element("picture", HTMLElement).append(this.card);
    viewer.refreshed.listen(({ world }) => this.refresh(world));
    viewer.entered.listen(({ onlySeat, seats }) => seats.has(onlySeat) && this.sit(onlySeat));
    // A world at rest asks for no frames, and the first push may take two to show.
    viewer.drawing.listen(() => this.pad.isHeld && viewer.redraw());
  }

  private drive(values: number[]): void {
    const { client } = this.viewer.session;
    if (client.seat) client.drive(values);
    this.viewer.redraw();
  }

  private async sit(name: string): Promise<void> {
    const { viewer } = this;
    const purpose = name ? "take the seat" : "leave the seat";
    if (!(await viewer.session.attempt(purpose, (client) => client.sit(name)))) return;
    if (name) this.predicting.start();
    // The camera stays with the seat's body, and from 4D on the slice does too.
    const inputs = viewer.session.client.world.seats.get(name)?.inputs ?? [];
    viewer.set({ followed: inputs.find(({ body }) => body)?.body ?? 0 });
    viewer.stage.canvas.focus();
  }

  private refresh(world: World): void {
    const { client, clients } = this.viewer.session;
    this.card.hidden = world.seats.size === 0;
    setText(this.caption, captionOf(world));
    this.caption.hidden = !this.caption.textContent;
    // A driver needs the room for its controls.
    const own = world.seats.get(client.seat);
    const entries = (own ? [own] : [...world.seats.values()]).map((seat) => {
      const driver = clients.get(seat.driver);
      const isOwn = seat === own;
      const other = driver ? `${seat.name}: ${nameOf(driver)}` : seat.name;
      const isOpen = mayTake(world, seat);
      const text = isOwn ? `Leave ${seat.name}` : isOpen ? `Drive ${seat.name}` : other;
      return { text, takes: isOwn ? "" : isOpen ? seat.name : undefined };
    });
    rebuild(this.seats, entries, () =>
      entries.map(({ text, takes }) =>
        takes === undefined
          ? h("span", { className: "muted" }, text)
          : button(text, () => this.sit(takes)),
      ),
    );
    this.pad.show(own);
  }
}
