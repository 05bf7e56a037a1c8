import type { Client, Surface, World } from "rotorwire";
import { paletteColor } from "../render/colors.ts";
import type { Viewer } from "../viewer.ts";
import { brief, element, h, setValue, swatch } from "./dom.ts";
import type { Panels } from "./panels.ts";
import { type Cell, Triangle } from "./triangle.ts";

const PROPERTIES = ["friction", "restitution"] as const;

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
): Cell {
  const fields = PROPERTIES.map((property) => {
    const ariaLabel = `${property} ${subject}`;
    const field = h("input", {
      type: "number",
      min: "0",
      step: "any",
      ariaLabel,
      title: ariaLabel,
    });
    field.onchange = () =>
      write({ ...read().given, [property]: field.value === "" ? undefined : field.valueAsNumber });
    return field;
  });
  const refresh = () => {
    const { given, acting } = read();
    PROPERTIES.forEach((property, index) => {
      setValue(fields[index], given[property] === undefined ? "" : brief(given[property]));
      fields[index].placeholder = String(Number(acting[property].toFixed(2)));
    });
  };
  for (const field of fields) field.onblur = refresh;
  return { nodes: fields, refresh };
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
    );
  const pair = (a: string, b: string) =>
    surfaceCell(
      `between ${a} and ${b}`,
      () => ({ given: world().materials.override(a, b), acting: world().materials.between(a, b) }),
      (surface) => send((client) => client.setMaterialPair({ a, b, ...surface })),
    );
  const label = (name: string) => labelOf(name, world().materials.names);
  const parts = { prefix: "material", maxRows: 6, ownTitles: ["own"], label, pair };
  return new Triangle({ ...parts, own: (name) => [own(name)] }, viewer.refresh);
}

function onNewName(id: string, add: (name: string) => Promise<unknown>): void {
  const form = element(id, HTMLFormElement);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (await add((form.elements[0] as HTMLInputElement).value.trim())) form.reset();
  };
}

/** Who may not change a table can still read it. */
function allow(selector: string, isAllowed: boolean): void {
  for (const field of document.querySelectorAll<HTMLInputElement>(selector)) {
    field.disabled = !isAllowed;
  }
}

export function addTablesPanel(viewer: Viewer, panels: Panels): void {
  const { session } = viewer;
  const world = () => viewer.view?.world as World;
  const [layers, materials] = [layerTable(viewer, world), materialTable(viewer, world)];
  panels.whileOpen("tables", () => {
    layers.refresh(world().layers.names);
    materials.refresh(world().materials.names);
    allow("#layer-table .pair input", world().may("setLayerRule"));
    allow("#material-table input", world().may("setMaterial"));
  });
  onNewName("new-layer", (name) =>
    session.attempt("add the layer", (client) => client.addLayer(name)),
  );
  // With the values that it has, so that a name typed twice loses nothing.
  onNewName("new-material", (name) =>
    session.attempt("add the material", (client) =>
      client.setMaterial({ name, ...world().materials.get(name) }),
    ),
  );
}
