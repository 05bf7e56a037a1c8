// Who holds which body: told to the other clients, and shown as a ring with a name.
import type { proto } from "rotorwire";
import { ringAbout } from "../overlays.ts";
import { paletteColor } from "../render/colors.ts";
import { ink, type Marks } from "../render/marks.ts";
import type { WorldView } from "../render/world-view.ts";
import { nameOf } from "../session.ts";
import { element, h } from "../ui/dom.ts";
import type { Viewer } from "../viewer.ts";

/** The text is the body's id, or 0 on letting go. */
const TOPIC = "viewer.hold";
/** A hold is told again and again, for those who have come or come back since. */
const REPEAT_MS = 700;

export class Holders {
  private readonly tags = element("tags", HTMLElement);
  /** By the holder's id. */
  private readonly holds = new Map<number, { body: number; tag: HTMLElement }>();
  private repeater?: number;

  constructor(private readonly viewer: Viewer) {
    const { session } = viewer;
    session.heard.listen((said) => this.hear(said));
    session.changed.listen(() => {
      for (const holder of this.holds.keys()) {
        if (!session.clients.has(holder) || !session.client.isConnected) this.forget(holder);
      }
    });
    viewer.drawing.listen(({ view, marks }) => this.draw(view, marks));
  }

  /** The mark is a courtesy: if it cannot be sent, the drag goes on without it. */
  announce(body: number): void {
    const { session } = this.viewer;
    const say = () => session.client.say({ topic: TOPIC, text: String(body) }).catch(() => {});
    clearInterval(this.repeater);
    if (body) this.repeater = setInterval(say, REPEAT_MS);
    say();
  }

  private hear({ sender, topic, text }: proto.Said): void {
    if (topic !== TOPIC || !sender || this.holds.get(sender.id)?.body === Number(text)) return;
    this.forget(sender.id);
    if (!Number(text)) return;
    const tag = h("span", { hidden: true }, nameOf(sender));
    tag.style.background = paletteColor(sender.id);
    this.tags.append(tag);
    this.holds.set(sender.id, { body: Number(text), tag });
  }

  private forget(holder: number): void {
    this.holds.get(holder)?.tag.remove();
    this.holds.delete(holder);
    this.viewer.redraw();
  }

  private draw(view: WorldView, marks: Marks): void {
    const { stage } = this.viewer;
    for (const [holder, { body: id, tag }] of this.holds) {
      const top = ringAbout(id, view, marks, ink(paletteColor(holder)));
      const at = top && stage.toScreen(top);
      tag.hidden = !at;
      if (at) tag.style.translate = `calc(${at.x}px - 50%) calc(${at.y}px - 130%)`;
    }
  }
}
