import type { proto } from "rotorwire";
import { h } from "../ui/dom.ts";
import { type Control, captionOf, controlsOf } from "./keys.ts";

function isTyping({ target }: KeyboardEvent): boolean {
  return target instanceof Element && !!target.closest("input, select, textarea, dialog");
}

/** Turns the keyboard, and a button for each key, into the values of a seat's inputs. */
export class Pad {
  readonly element = h("div", { className: "pad" });
  private controls: Control[] = [];
  private readonly buttons = new Map<Control, HTMLElement>();
  /** By the key or the pointer that holds each. */
  private readonly held = new Map<string | number, Control[]>();
  private layout = "";

  /** It must be made before the viewer's own keys are added, so that it is asked first. */
  constructor(private readonly drive: (values: number[]) => void) {
    addEventListener("keydown", (event) => this.onKeyDown(event), { capture: true });
    addEventListener("keyup", ({ code }) => this.hold(code), { capture: true });
    for (const name of ["pointerup", "pointercancel"] as const) {
      addEventListener(name, ({ pointerId }) => this.hold(pointerId));
    }
    // The page hears of no key that is released elsewhere.
    addEventListener("blur", () => {
      for (const holder of this.held.keys()) this.hold(holder);
    });
  }

  get isHeld(): boolean {
    return this.held.size > 0;
  }

  show(seat?: proto.Seat): void {
    const controls = seat ? controlsOf(seat) : [];
    const layout = JSON.stringify([seat?.name, controls]);
    if (layout === this.layout) return;
    [this.controls, this.layout] = [controls, layout];
    this.held.clear();
    this.buttons.clear();
    const groups = (seat?.inputs ?? []).map((_, input) => {
      const own = controls.filter((each) => each.input === input);
      const name = h("span", { className: "muted" }, own[0]?.name ?? "");
      return h("div", {}, ...own.map((each) => this.buttonFor(each)), name);
    });
    this.element.replaceChildren(...groups);
  }

  private buttonFor(control: Control): HTMLElement {
    const ariaLabel = `${captionOf(control)} for ${control.name}`;
    // The keyboard has its own keys for these.
    const made = h("button", { type: "button", tabIndex: -1, ariaLabel }, captionOf(control));
    made.onpointerdown = (event) => {
      event.preventDefault();
      this.hold(event.pointerId, [control]);
    };
    made.oncontextmenu = (event) => event.preventDefault();
    this.buttons.set(control, made);
    return made;
  }

  private onKeyDown(event: KeyboardEvent): void {
    const controls = this.controls.filter(({ key }) => key === event.code);
    if (controls.length === 0 || event.ctrlKey || event.metaKey || isTyping(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    this.hold(event.code, controls);
  }

  /** Without controls, it lets go. */
  private hold(holder: string | number, controls?: Control[]): void {
    if (controls) this.held.set(holder, controls);
    else if (!this.held.delete(holder)) return;
    const active = new Set([...this.held.values()].flat());
    const values: number[] = [];
    for (const { input, value } of this.controls.filter((each) => active.has(each))) {
      while (values.length <= input) values.push(0);
      values[input] += value;
    }
    for (const [control, button] of this.buttons) button.ariaPressed = String(active.has(control));
    this.drive(values);
  }
}
