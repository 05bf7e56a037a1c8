// Text fields that show a live value, and change it only when the user means to.
import { h } from "./dom.ts";
import { releaseFocus } from "./focus.ts";

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** Beyond all that a world can hold. */
const MAX_NUMBER = 1e9;

/** Enter, or leaving the field, commits what was typed. Escape drops it. */
export class Field {
  /** The value's text, which the field shows unless the user is typing. */
  protected shown = "";
  protected isEdited = false;

  constructor(
    readonly input: HTMLInputElement,
    private readonly commit: (text: string) => void,
  ) {
    input.addEventListener("input", () => this.edit());
    input.addEventListener("keydown", (event) => this.press(event));
    input.addEventListener("focus", () => input.select());
    input.addEventListener("blur", () => {
      // It is still the active element if the whole window has lost the focus.
      if (document.activeElement !== input) this.finish();
    });
  }

  show(text: string): void {
    const { input } = this;
    this.shown = text;
    if (this.isEdited || input.value === text) return;
    input.value = text;
    // What the user types next replaces a value that changes under their hands.
    if (document.activeElement === input) input.select();
  }

  protected edit(): void {
    this.isEdited = true;
  }

  protected press(event: KeyboardEvent): void {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    if (event.key === "Enter") {
      this.finish();
    } else if (this.isEdited) {
      event.preventDefault();
      this.revert();
    }
    releaseFocus();
  }

  protected revert(): void {
    this.isEdited = false;
    this.show(this.shown);
  }

  private finish(): void {
    if (!this.isEdited) return;
    this.isEdited = false;
    this.commit(this.input.value.trim());
  }
}

/** Undefined unless the whole text is one number. A comma is a decimal point, as in much of the world. */
function parseNumber(text: string): number | undefined {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return DECIMAL.test(plain) && Math.abs(Number(plain)) < MAX_NUMBER ? Number(plain) : undefined;
}

export interface NumberRules {
  label: string;
  /** What an arrow adds, within `min` and `max`. */
  step(): number;
  min?: number;
  max?: number;
  set(value: number): void;
  /** Without this, an emptied field goes back to its value. */
  clear?(): void;
  /** Tells the user of a text that is no number. */
  complain(sentence: string): void;
}

/** The browser's own number field reads "0.9-" as empty and "0,7" as 7, so this is a text field. */
export class NumberField extends Field {
  constructor(protected readonly rules: NumberRules) {
    const { label, min = -1 } = rules;
    // A phone's decimal keypad may have no minus.
    const inputMode = min < 0 ? "text" : "decimal";
    const properties = { ariaLabel: label, title: label, inputMode, autocomplete: "off" } as const;
    super(h("input", { className: "number", ...properties }), (text) => this.read(text));
  }

  protected override press(event: KeyboardEvent): void {
    const sign = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!sign) {
      super.press(event);
      return;
    }
    event.preventDefault();
    const { step, min = -Infinity, max = Infinity } = this.rules;
    const from = parseNumber(this.input.value || this.input.placeholder);
    if (from === undefined) return;
    const value = Math.min(Math.max(Number((from + sign * step()).toFixed(9)), min), max);
    this.isEdited = false;
    this.show(String(value));
    this.rules.set(value);
  }

  private read(text: string): void {
    const { set, clear, complain } = this.rules;
    const value = parseNumber(text);
    if (value !== undefined) set(value);
    else if (text === "" && clear) clear();
    else this.revert();
    if (value === undefined && text !== "") complain(`"${text}" is not a number.`);
  }
}

/** For what only this page sees: each number takes effect as it is typed, until Escape takes it back. */
export class LiveNumberField extends NumberField {
  private value = 0;
  private beforeEdit = 0;

  /** A value that has changed in another way ends the typing. */
  showNumber(value: number, text: string): void {
    if (value !== this.value) this.isEdited = false;
    this.value = value;
    this.show(text);
  }

  protected override edit(): void {
    if (!this.isEdited) this.beforeEdit = this.value;
    super.edit();
    this.value = parseNumber(this.input.value) ?? this.value;
    this.rules.set(this.value);
  }

  protected override revert(): void {
    super.revert();
    this.rules.set(this.beforeEdit);
  }
}
