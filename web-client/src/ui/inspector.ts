import { isDynamic, type World, type WorldBody } from "../client/world.ts";
import { element, setText } from "./dom.ts";

export interface InspectorActions {
  setLayer(layer: string): void;
  sliceThrough(): void;
}

const MAX_LISTED_LAYERS = 6;

function describe(body: WorldBody): string {
  const { shape, mass = 0, id } = body.definition;
  const weight = isDynamic(body) ? `${Number(mass.toPrecision(3))} kg` : "static";
  return `${shape.case} · ${weight} · id ${id}`;
}

function describeLayer(world: World, layer: string): string {
  const passed = [...world.layers].filter((other) => !world.layersCollide(layer, other));
  if (passed.length === 0) return "Collides with every layer.";
  const more = passed.length - MAX_LISTED_LAYERS;
  const listed = passed.slice(0, MAX_LISTED_LAYERS).join(", ");
  return `Passes through ${listed}${more > 0 ? ` and ${more} more` : ""}.`;
}

/** The panel of the selected body. */
export class Inspector {
  private readonly panel = element("inspector", HTMLElement);
  private readonly name = element("body-name", HTMLElement);
  private readonly facts = element("body-facts", HTMLElement);
  private readonly layer = element("layer", HTMLSelectElement);
  private readonly layerNote = element("layer-note", HTMLElement);
  private readonly find = element("find", HTMLButtonElement);
  private listed?: { layers: Set<string>; count: number };
  private shown?: { body: WorldBody; layer: string };

  constructor(actions: InspectorActions) {
    this.layer.addEventListener("change", () => {
      // Whatever the server answers, the next `show` puts the menu right.
      this.shown = undefined;
      actions.setLayer(this.layer.value);
    });
    this.find.addEventListener("click", actions.sliceThrough);
  }

  /** Touches the menu only when it is out of date: a busy world must not close it. */
  show(world: World, body: WorldBody | undefined): void {
    this.panel.hidden = !body;
    if (!body) return;
    setText(this.name, body.definition.name || `Body ${body.definition.id}`);
    setText(this.facts, describe(body));
    setText(this.layerNote, describeLayer(world, body.layer));
    this.find.hidden = world.dimension <= 3;
    const { layers } = world;
    if (this.listed?.layers !== layers || this.listed.count !== layers.size) {
      this.layer.replaceChildren(...[...layers].map((layer) => new Option(layer, layer)));
      this.listed = { layers, count: layers.size };
      this.shown = undefined;
    }
    if (this.shown?.body !== body || this.shown.layer !== body.layer) this.layer.value = body.layer;
    this.shown = { body, layer: body.layer };
  }
}
