import { Emitter } from "../emitter.ts";
import type { WorldView } from "../render/world-view.ts";
import type { Viewer } from "../viewer.ts";
import { element } from "./dom.ts";

export type PanelName = "worlds" | "add" | "look" | "tables" | "numbers" | "help";

/** The panels that the bar's buttons open, one at a time. */
export class Panels {
  open?: PanelName;
  private readonly buttons = [...document.querySelectorAll<HTMLButtonElement>("[aria-controls]")];
  private readonly refreshed = new Emitter<WorldView>();

  constructor(private readonly viewer: Viewer) {
    viewer.refreshed.listen((view) => this.refreshed.emit(view));
    for (const button of this.buttons) {
      button.onclick = () => this.toggle(button.getAttribute("aria-controls") as PanelName);
    }
  }

  toggle(name: PanelName): void {
    this.show(this.open === name ? undefined : name);
  }

  /** Closes the open panel, and opens this one if it is given. */
  show(name?: PanelName): void {
    this.open = name;
    for (const button of this.buttons) {
      const panel = element(button.getAttribute("aria-controls") as string, HTMLElement);
      if (panel.id !== name && panel.contains(document.activeElement)) button.focus();
      panel.hidden = panel.id !== name;
      button.ariaExpanded = String(!panel.hidden);
    }
    document.body.classList.toggle("has-panel", name !== undefined);
    // A shut panel is out of date, and could be read or used before the next frame.
    if (this.viewer.view) this.refreshed.emit(this.viewer.view);
  }

  /** A shut panel costs nothing. */
  whileOpen(name: PanelName, refresh: (view: WorldView) => void): void {
    this.refreshed.listen((view) => {
      if (this.open === name) refresh(view);
    });
  }
}
