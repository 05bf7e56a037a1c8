import type { World } from "../client/world.ts";
import { element, setText } from "./dom.ts";

const ERROR_SHOWN_MS = 8000;

/** The world's name and size, the state of the connection, the pause button and errors. */
export class StatusBar {
  private readonly title = element("title", HTMLElement);
  private readonly summary = element("summary", HTMLElement);
  private readonly connection = element("connection", HTMLElement);
  private readonly pause = element("pause", HTMLButtonElement);
  private readonly error = element("error", HTMLElement);
  private errorTimer?: number;

  constructor(togglePause: () => void) {
    this.pause.addEventListener("click", togglePause);
  }

  showWorld({ name, dimension, bodies, paused }: World): void {
    const count = `${bodies.size.toLocaleString("en")} ${bodies.size === 1 ? "body" : "bodies"}`;
    document.title = `${name} · rotorwire`;
    setText(this.title, name);
    setText(this.summary, `${dimension}D · ${count}`);
    setText(this.pause, paused ? "Resume" : "Pause");
    this.showConnection(paused ? "paused" : "live", paused ? "Paused" : "Live");
  }

  showLost(reason: string): void {
    this.showConnection("lost", `No connection${reason ? ` (${reason})` : ""}. Trying again…`);
  }

  showError(text: string): void {
    this.error.textContent = text;
    clearTimeout(this.errorTimer);
    this.errorTimer = setTimeout(() => setText(this.error, ""), ERROR_SHOWN_MS);
  }

  private showConnection(state: "live" | "paused" | "lost", text: string): void {
    document.body.dataset.connection = state;
    setText(this.connection, text);
    this.pause.disabled = state === "lost";
  }
}
