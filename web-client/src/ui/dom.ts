// Whatever comes from the server reaches the page as a text node or a property, never as HTML.

export function element<Kind extends Element>(id: string, kind: new () => Kind): Kind {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`index.html has no ${kind.name} "${id}"`);
  return found;
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text: string, onclick: () => void, ariaLabel?: string): HTMLButtonElement {
  return h("button", { type: "button", onclick, ariaLabel }, text);
}

export function onClick(id: string, listener: () => void): HTMLButtonElement {
  return Object.assign(element(id, HTMLButtonElement), { onclick: listener });
}

export function swatch(color: string): HTMLElement {
  const dot = h("span", { className: "swatch" });
  dot.style.background = color;
  return dot;
}

/** Leaves equal text alone, so that a screen reader does not announce it again. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

const builtFrom = new WeakMap<Element, string>();

/** Builds an element's children again only when `key` has changed: a busy world must not close a menu. */
export function rebuild(parent: Element, key: unknown, build: () => (Node | string)[]): void {
  const text = JSON.stringify(key);
  if (builtFrom.get(parent) !== text) parent.replaceChildren(...build());
  builtFrom.set(parent, text);
}

/** Brings a list up to date without replacing its rows, one of which may have the focus. */
export class KeyedList<Item> {
  private rows = new Map<string, Row<Item>>();

  constructor(
    private readonly parent: Element,
    private readonly make: (key: string) => Row<Item>,
  ) {}

  /** Keys that stay must keep their order. */
  show(items: Map<string, Item>): void {
    for (const [key, { root }] of this.rows) {
      if (!items.has(key)) root.remove();
    }
    const rows = [...items].map(([key, item], index) => {
      const row = this.rows.get(key) ?? this.make(key);
      if (!row.root.parentNode) this.parent.insertBefore(row.root, this.parent.children[index]);
      row.update(item);
      return [key, row] as const;
    });
    this.rows = new Map(rows);
  }
}

export interface Row<Item> {
  root: HTMLElement;
  update(item: Item): void;
}

export function setOptions(menu: HTMLSelectElement, names: string[], chosen: string): void {
  rebuild(menu, names, () => names.map((name) => new Option(name, name)));
  if (menu.value !== chosen) menu.value = chosen;
}

/** At most four digits, and no more than are needed. */
export function brief(value: number): string {
  return String(Number(value.toPrecision(4)));
}

/** Never "-0.00". */
export function fixed(value: number, decimals = 2): string {
  return (Number(value.toFixed(decimals)) + 0).toFixed(decimals);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** Clears a canvas, and scales it so that its pixels are the screen's. */
export function beginDrawing(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
