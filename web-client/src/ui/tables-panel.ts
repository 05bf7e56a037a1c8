import type { Client, Surface, World } from "rotorwire";
import { paletteColor } from "../render/colors.ts";
import type { Undo } from "../undo/undo.ts";
import type { Viewer } from "../viewer.ts";
import { brief, element, h, onClick, swatch } from "./dom.ts";
import { NumberField } from "./field.ts";
import { releaseFocus } from "./focus.ts";
import type { Panels } from "./panels.ts";
import { type Cell, Triangle } from "./triangle.ts";

const PROPERTIES = ["friction", "restitution"] as const;
const SURFACE_STEP = 0.05;

function checkbox(ariaLabel: string, read: () => boolean, write: (isOn: boolean) => unknown): Cell {
  const box = h("input", { type: "checkbox", ariaLabel, title: ariaLabel });
  // Until the server has answered, the world still has the old value.
  let isWriting = false;
  box.onchange = async () => {
    isWriting = true;
    await write(box.checked);
    isWriting = false;
  };
  const refresh = () => {
    if (!isWriting) box.checked = read();
  };
  return { nodes: [box], refresh };
}

/** A box for friction and one for restitution. An empty one shows what holds without it. */
function surfaceCell(
  subject: string,
  read: () => { given: Partial<Surface>; acting: Surface },
  write: (surface: Partial<Surface>) => void,
  complain: (sentence: string) => void,
): Cell {
  const fields = PROPERTIES.map((property) => {
    const set = (value?: number) => write({ ...read().given, [property]: value });
    return new NumberField({
      label: `${property} ${subject}`,
      step: () => SURFACE_STEP,
      min: 0,
      max: property === "restitution" ? 1 : undefined,
      set,
      clear: set,
      complain,
    });
  });
  const refresh = () => {
    const { given, acting } = read();
    PROPERTIES.forEach((property, index) => {
      fields[index].show(given[property] === undefined ? "" : brief(given[property]));
      fields[index].input.placeholder = String(Number(acting[property].toFixed(2)));
    });
  };
  return { nodes: fields.map(({ input }) => input), refresh };
}

function labelOf(name: string, names: string[]): Node {
  return h("span", {}, swatch(paletteColor(names.indexOf(name))), name);
}

function layerTable(viewer: Viewer, world: () => World): Triangle {
  const isShown = (layer: string) => !viewer.settings.hiddenLayers.includes(layer);
  const show = (layer: string, isOn: boolean) => {
    const others = viewer.settings.hiddenLayers.filter((each) => each !== layer);
    viewer.set({ hiddenLayers: isOn ? others : [...others, layer] });
  };
  const setRule = (a: string, b: string, collide: boolean) =>
    viewer.session.attempt("change the rule", (client) => client.setLayerRule({ a, b, collide }));
  return new Triangle(
    {
      prefix: "layer",
      maxRows: 10,
      ownTitles: ["shown"],
      label: (name) => labelOf(name, world().layers.names),
      own: (name) => [
        checkbox(
          `Show ${name}`,
          () => isShown(name),
          (isOn) => show(name, isOn),
        ),
      ],
      pair: (a, b) =>
        checkbox(
          `${a} collides with ${b}`,
          () => world().layers.collide(a, b),
          (isOn) => setRule(a, b, isOn),
        ),
    },
    viewer.refresh,
  );
}

function materialTable(viewer: Viewer, world: () => World): Triangle {
  const send = (act: (client: Client) => Promise<unknown>) =>
    viewer.session.attempt("change the material", act);
  const own = (name: string) =>
    surfaceCell(
      `of ${name}`,
      () => ({ given: world().materials.get(name), acting: world().materials.get(name) }),
      (surface) => send((client) => client.setMaterial({ name, ...surface })),
      viewer.session.complain,
    );
  const pair = (a: string, b: string) =>
    surfaceCell(
      `between ${a} and ${b}`,
      () => ({ given: world().materials.override(a, b), acting: world().materials.between(a, b) }),
      (surface) => send((client) => client.setMaterialPair({ a, b, ...surface })),
      viewer.session.complain,
    );
  const label = (name: string) => labelOf(name, world().materials.names);
  const parts = { prefix: "material", maxRows: 6, ownTitles: ["own"], label, pair };
  return new Triangle({ ...parts, own: (name) => [own(name)] }, viewer.refresh);
}

function onNewName(id: string, table: Triangle, add: (name: string) => Promise<unknown>): void {
  const form = element(id, HTMLFormElement);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const name = (form.elements[0] as HTMLInputElement).value.trim();
    releaseFocus();
    if (!(await add(name))) return;
    form.reset();
    table.reveal(name);
  };
}

/** Who may not change a table can still read it. */
function allow(selector: string, isAllowed: boolean): void {
  for (const field of document.querySelectorAll<HTMLInputElement>(selector)) {
    field.disabled = !isAllowed;
  }
}

export function addTablesPanel(viewer: Viewer, panels: Panels, undo: Undo): void {
  const { session } = viewer;
  const world = () => viewer.view?.world as World;
  const [layers, materials] = [layerTable(viewer, world), materialTable(viewer, world)];
  panels.whileOpen("tables", () => {
    layers.refresh(world().layers.names);
    materials.refresh(world().materials.names);
    allow("#layer-table .pair input", world().may("setLayerRule"));
    allow("#material-table input", world().may("setMaterial"));
  });
  onClick("reset-tables", () => undo.reset("the scene's"));
  onNewName("new-layer", layers, (name) =>
    session.attempt("add the layer", (client) => client.addLayer(name)),
  );
  // With the values that it has, so that a name typed twice loses nothing.
  onNewName("new-material", materials, (name) =>
    session.attempt("add the material", (client) =>
      client.setMaterial({ name, ...world().materials.get(name) }),
    ),
  );
}
