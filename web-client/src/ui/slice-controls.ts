import type { Extent } from "../geometry/extent.ts";
import type { Slice } from "../geometry/slice.ts";
import { element } from "./dom.ts";

const AXIS_NAMES = "xyzwvuts";

function input(type: string, label: string, properties: Record<string, string>): HTMLInputElement {
  return Object.assign(document.createElement("input"), { type, ariaLabel: label }, properties);
}

/** A slider for each axis beyond z, with a box to type a value that lies outside its range. */
export class SliceControls {
  private readonly setters: ((value: number) => void)[] = [];

  constructor(
    private readonly slice: Slice,
    extent: Extent,
    private readonly invalidate: () => void,
  ) {
    const rows = [];
    for (let axis = 3; axis < slice.dimension; axis++) rows.push(this.makeRow(axis, extent));
    element("axes", HTMLElement).replaceChildren(...rows);
    element("slice", HTMLElement).hidden = rows.length === 0;
  }

  moveThrough(point: ArrayLike<number>): void {
    this.setters.forEach((set, axis) => {
      set(point[axis]);
    });
  }

  private makeRow(axis: number, extent: Extent): HTMLElement {
    const name = AXIS_NAMES[axis];
    const width = extent.max[axis] - extent.min[axis];
    const step = 10 ** Math.floor(Math.log10(width / 100));
    const decimals = Math.max(0, -Math.round(Math.log10(step)));
    // In whole steps, so that the slider can come back to exactly 0.
    const rounded = (value: number) => (Math.round(value / step) * step).toFixed(decimals);
    const slider = input("range", `Slice along ${name}`, {
      min: rounded(extent.min[axis] - width / 10),
      max: rounded(extent.max[axis] + width / 10),
      step: rounded(step),
    });
    const box = input("number", `${name} in metres`, { step: "any" });
    const set = (value: number, source?: HTMLInputElement) => {
      if (!Number.isFinite(value)) return;
      this.slice.origin[axis] = value;
      for (const field of [slider, box]) if (field !== source) field.value = rounded(value);
      this.invalidate();
    };
    for (const field of [slider, box]) field.oninput = () => set(field.valueAsNumber, field);
    this.setters[axis] = set;
    const holdsZero = extent.min[axis] <= 0 && extent.max[axis] >= 0;
    set(holdsZero ? 0 : extent.min[axis] + width / 2);

    const row = document.createElement("div");
    row.append(Object.assign(document.createElement("var"), { textContent: name }), slider, box);
    return row;
  }
}
