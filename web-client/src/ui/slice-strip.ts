import { isStatic } from "rotorwire";
import { extentOfPoints } from "../geometry/extent.ts";
import { AXIS_NAMES } from "../geometry/slice.ts";
import { type Span, spanOf } from "../geometry/solid.ts";
import type { WorldView } from "../render/world-view.ts";
import type { Viewer } from "../viewer.ts";
import { beginDrawing, element, fixed, h, setText } from "./dom.ts";
import { LiveNumberField } from "./field.ts";

/** Beyond this many bodies, the strip shows an even sample of them. */
const MAX_BARS = 400;
const MAX_LANES = 12;
const DRAW_EVERY_MS = 100;
/** The slider reaches this share of the world's width past each of its ends. */
const MARGIN = 0.15;
/** Unless it is selected, a body that has left by this many times the world's size is let go. */
const MAX_STRAY = 4;
/** Steps of the slider that an arrow in the number box makes. */
const ARROW_STEPS = 10;

interface Bar {
  span: Span;
  color: string;
  isSelected: boolean;
}

/** Where each moving body is along a hidden axis, measured from the slice. */
function barsAlong(axis: number, { world, slice, looks }: WorldView, viewer: Viewer): Bar[] {
  const { selectedId, settings } = viewer;
  const stride = Math.ceil(world.shown.bodies.size / MAX_BARS);
  const bars: Bar[] = [];
  for (const body of world.shown.bodies.values()) {
    const isSelected = body.id === selectedId;
    if (!isSelected && (body.id % stride !== 0 || isStatic(body))) continue;
    const { solid, paint } = looks.of(body);
    if (!solid || settings.hiddenLayers.includes(body.layer)) continue;
    bars.push({ span: spanOf(solid, slice.place(body.pose), axis), color: paint.css, isSelected });
  }
  for (const body of world.shown.softBodies.values()) {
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
  private readonly box: LiveNumberField;
  /** Where bodies have been, and how far out they are still followed. */
  private visited: Span = [-1, 1];
  private limits: Span = [-1, 1];
  private range: Span = [-1, 1];
  private decimals = 2;
  private isHeld = false;

  constructor(
    private readonly viewer: Viewer,
    readonly axis: number,
  ) {
    const name = AXIS_NAMES[axis];
    const set = (offset: number) => viewer.moveSlice(axis, offset);
    this.slider = h("input", { type: "range", ariaLabel: `Slice along ${name}` });
    this.slider.oninput = () => set(this.slider.valueAsNumber);
    this.slider.onpointerdown = () => {
      this.isHeld = true;
    };
    this.slider.onpointerup = this.slider.onpointercancel = () => {
      this.isHeld = false;
      viewer.refresh();
    };
    this.box = new LiveNumberField({
      label: `${name} in metres`,
      step: () => ARROW_STEPS * 10 ** -this.decimals,
      set,
      complain: viewer.session.complain,
    });
    const strip = h("div", { className: "strip" }, this.canvas, this.slider);
    this.root = h("div", { className: "row" }, h("var", {}, name), strip, this.box.input);
  }

  /** Starts from the world as it is now, which has this span here, and is this large. */
  startAt([low, high]: Span, size: number): void {
    this.visited = [low, high];
    this.limits = [low - MAX_STRAY * size, high + MAX_STRAY * size];
  }

  private visit(bars: Bar[], offset: number): void {
    for (const { span, isSelected } of bars) {
      const [low, high] = [span[0] + offset, span[1] + offset];
      if (!isSelected && (low < this.limits[0] || high > this.limits[1])) continue;
      this.visited = [Math.min(this.visited[0], low), Math.max(this.visited[1], high)];
    }
  }

  /** Takes in the bodies and the slice, in whole steps, so that the slider can come back to exactly 0. */
  private cover(offset: number): void {
    const [low, high] = this.visited;
    const width = Math.max(high - low, 1e-3);
    const step = 10 ** Math.floor(Math.log10(width / 100));
    this.decimals = Math.max(0, -Math.round(Math.log10(step)));
    const ends = [Math.min(low - MARGIN * width, offset), Math.max(high + MARGIN * width, offset)];
    const [min, max] = ends.map((end) => fixed(Math.round(end / step) * step, this.decimals));
    Object.assign(this.slider, { min, max, step: fixed(step, this.decimals) });
    this.range = [Number(min), Number(max)];
  }

  draw(view: WorldView): void {
    const offset = view.slice.offset[this.axis];
    const bars = barsAlong(this.axis, view, this.viewer);
    this.visit(bars, offset);
    // A scale that changed under the pointer would move the slice, and the body that it carries.
    if (!this.isHeld) this.cover(offset);
    this.slider.valueAsNumber = offset;
    this.box.showNumber(offset, fixed(offset, this.decimals));

    const context = beginDrawing(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = width / (this.range[1] - this.range[0]);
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
      const size = Math.max(...extent.map(([low, high]) => high - low));
      for (const row of rows)
        row.startAt(extent[row.axis].map((end) => end + offset[row.axis]) as Span, size);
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
