import { planesOf } from "rotorwire";
import { AXIS_NAMES, planeName, type Slice } from "../geometry/slice.ts";
import { AXIS_COLORS } from "../render/colors.ts";
import type { Coloring } from "../render/looks.ts";
import { OVERLAYS } from "../settings.ts";
import type { Viewer } from "../viewer.ts";
import { element, h, onClick, rebuild, setText, swatch } from "./dom.ts";
import type { Panels } from "./panels.ts";

const DEGREE = Math.PI / 180;

function addSwitches(viewer: Viewer, panels: Panels): void {
  for (const name of ["projection", "ghosts", "flat"] as const) {
    const box = element(name, HTMLInputElement);
    box.onchange = () => viewer.set({ [name]: box.checked });
    panels.whileOpen("look", ({ slice }) => {
      box.checked = viewer.settings[name];
      const applies = { projection: true, ghosts: slice.cuts, flat: slice.dimension > 2 };
      (box.parentElement as HTMLElement).hidden = !applies[name];
    });
  }
  const boxes = OVERLAYS.map((name) => element(name, HTMLInputElement));
  boxes.forEach((box, index) => {
    box.onchange = () =>
      viewer.set({ overlays: OVERLAYS.filter((_, each) => boxes[each].checked) });
    panels.whileOpen("look", () => {
      box.checked = viewer.settings.overlays.includes(OVERLAYS[index]);
    });
  });
}

function addColoring(viewer: Viewer, panels: Panels): void {
  const menu = element("coloring", HTMLSelectElement);
  menu.onchange = () => viewer.set({ coloring: menu.value as Coloring });
  panels.whileOpen("look", ({ world }) => {
    menu.value = viewer.settings.coloring;
    const axes = menu.value === "cell" ? [...AXIS_NAMES.slice(0, world.dimension)] : [];
    rebuild(element("cell-key", HTMLElement), axes, () =>
      axes.map((name, axis) => h("span", {}, swatch(AXIS_COLORS[axis]), name)),
    );
  });
}

/** A slider for each plane that leads out of the slice. */
function addTurning(viewer: Viewer, panels: Panels): void {
  const sliders = element("turns", HTMLElement);
  const rowFor = (name: string, plane: number) => {
    const slider = h("input", {
      type: "range",
      min: "-180",
      max: "180",
      ariaLabel: `Turn in ${name}`,
    });
    slider.dataset.plane = String(plane);
    slider.oninput = () => {
      const angles = [...(viewer.view as { slice: Slice }).slice.angles];
      angles[plane] = slider.valueAsNumber * DEGREE;
      viewer.turnSlice(angles);
    };
    return h(
      "div",
      { className: "row" },
      h("var", {}, name),
      slider,
      h("span", { className: "figure" }),
    );
  };
  onClick("straighten", () => viewer.turnSlice([]));
  panels.whileOpen("look", ({ slice }) => {
    element("turning", HTMLElement).hidden = !slice.cuts;
    rebuild(sliders, [slice.dimension, slice.shown], () =>
      planesOf(slice.dimension).flatMap((plane, index) =>
        plane[1] < slice.shown ? [] : [rowFor(planeName(plane), index)],
      ),
    );
    for (const slider of sliders.querySelectorAll("input")) {
      slider.valueAsNumber = Math.round(slice.angles[Number(slider.dataset.plane)] / DEGREE);
      setText(slider.nextElementSibling as HTMLElement, `${slider.value}°`);
    }
  });
}

export function addLookPanel(viewer: Viewer, panels: Panels): void {
  for (const add of [addSwitches, addColoring, addTurning]) add(viewer, panels);
  onClick("frame", () => viewer.frameWorld());
}
