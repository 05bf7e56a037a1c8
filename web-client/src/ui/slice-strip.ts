import { isStatic } from "rotorwire";
import { extentOfPoints } from "../geometry/extent.ts";
import { AXIS_NAMES } from "../geometry/slice.ts";
import { type Span, spanOf } from "../geometry/solid.ts";
import type { WorldView } from "../render/world-view.ts";
import type { Viewer } from "../viewer.ts";
import { beginDrawing, element, fixed, h, setText, setValue } from "./dom.ts";

/** Beyond this many bodies, the strip shows an even sample of them. */
const MAX_BARS = 400;
const MAX_LANES = 12;
const DRAW_EVERY_MS = 100;
/** The slider reaches this share of the world's width past each of its ends. */
const MARGIN = 0.15;

interface Bar {
  span: Span;
  color: string;
  isSelected: boolean;
}

/** Where each moving body is along a hidden axis, measured from the slice. */
function barsAlong(axis: number, { world, slice, looks }: WorldView, viewer: Viewer): Bar[] {
  const { selectedId, settings } = viewer;
  const stride = Math.ceil(world.bodies.size / MAX_BARS);
  const bars: Bar[] = [];
  for (const body of world.bodies.values()) {
    const isSelected = body.id === selectedId;
    if (!isSelected && (body.id % stride !== 0 || isStatic(body))) continue;
    const { solid, paint } = looks.of(body);
    if (!solid || settings.hiddenLayers.includes(body.layer)) continue;
    bars.push({ span: spanOf(solid, slice.place(body.pose), axis), color: paint.css, isSelected });
  }
  for (const body of world.softBodies.values()) {
    if (settings.hiddenLayers.includes(body.layer)) continue;
    const span = extentOfPoints(slice.pointsToView(body.positions), world.dimension)[axis];
    bars.push({ span, color: looks.ofSoft(body).paint.css, isSelected: body.id === selectedId });
  }
  return bars;
}

/** The slider of one hidden axis, over a picture of where the bodies are along it. */
class AxisRow {
  readonly root: HTMLElement;
  private readonly canvas = h("canvas", { ariaHidden: "true" });
  private readonly slider: HTMLInputElement;
  private readonly box: HTMLInputElement;
  private range: Span = [-1, 1];
  private decimals = 2;

  constructor(
    private readonly viewer: Viewer,
    readonly axis: number,
  ) {
    const name = AXIS_NAMES[axis];
    this.slider = h("input", { type: "range", ariaLabel: `Slice along ${name}` });
    this.box = h("input", { type: "number", step: "any", ariaLabel: `${name} in metres` });
    for (const field of [this.slider, this.box]) {
      field.oninput = () => {
        if (Math.abs(field.valueAsNumber) < 1e9) viewer.moveSlice(axis, field.valueAsNumber);
      };
    }
    const strip = h("div", { className: "strip" }, this.canvas, this.slider);
    this.root = h("div", { className: "row" }, h("var", {}, name), strip, this.box);
  }

  /** In whole steps, so that the slider can come back to exactly 0. */
  cover([low, high]: Span): void {
    const width = Math.max(high - low, 1e-3);
    const step = 10 ** Math.floor(Math.log10(width / 100));
    this.decimals = Math.max(0, -Math.round(Math.log10(step)));
    const [min, max] = [low - MARGIN * width, high + MARGIN * width].map((end) =>
      fixed(Math.round(end / step) * step, this.decimals),
    );
    Object.assign(this.slider, { min, max, step: fixed(step, this.decimals) });
    this.range = [Number(min), Number(max)];
  }

  draw(view: WorldView): void {
    const offset = view.slice.offset[this.axis];
    if (offset < this.range[0]) this.cover([offset, this.range[1]]);
    if (offset > this.range[1]) this.cover([this.range[0], offset]);
    this.slider.valueAsNumber = offset;
    setValue(this.box, fixed(offset, this.decimals));

    const context = beginDrawing(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = width / (this.range[1] - this.range[0]);
    const bars = barsAlong(this.axis, view, this.viewer);
    const lanes = Math.min(bars.length, MAX_LANES);
    const lane = Math.min((height - 4) / lanes, 7);
    bars.forEach(({ span: [low, high], color, isSelected }, index) => {
      const top = (height - lanes * lane) / 2 + (index % lanes) * lane;
      context.globalAlpha = isSelected || (low <= 0 && high >= 0) ? 1 : 0.45;
      context.fillStyle = isSelected ? "#ffffff" : color;
      context.fillRect(
        (low + offset - this.range[0]) * scale,
        top,
        Math.max(1, (high - low) * scale),
        0.75 * lane,
      );
    });
  }
}

export function addSliceStrip(viewer: Viewer): void {
  let rows: AxisRow[] = [];
  let coveredAngles: string | undefined;
  viewer.replaced.listen(({ slice: { dimension, shown, cuts } }) => {
    rows = Array.from({ length: dimension - shown }, (_, k) => new AxisRow(viewer, shown + k));
    coveredAngles = undefined;
    element("axes", HTMLElement).replaceChildren(...rows.map(({ root }) => root));
    element("slice", HTMLElement).hidden = !cuts;
    setText(element("slice-title", HTMLElement), `A ${shown}D slice of a ${dimension}D world`);
  });

  const draw = (view: WorldView) => {
    const { angles, offset, cuts } = view.slice;
    if (cuts && angles.join() !== coveredAngles) {
      const extent = view.measure().whole;
      for (const row of rows)
        row.cover(extent[row.axis].map((end) => end + offset[row.axis]) as Span);
    }
    coveredAngles = angles.join();
    for (const row of rows) row.draw(view);
  };
  viewer.refreshed.listen(draw);

  let isDue = false;
  viewer.drawing.listen(() => {
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      if (viewer.view) draw(viewer.view);
    }, DRAW_EVERY_MS);
  });
}
