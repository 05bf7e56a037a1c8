import { DEFAULT_NAME, evenBlades, planesOf, type proto, type World } from "rotorwire";
import { canMove, massOf, pushSelected, toggleFollowing } from "../actions.ts";
import { AXIS_NAMES, planeName } from "../geometry/slice.ts";
import type { InspectPoller } from "../inspect-poller.ts";
import type { WorldView } from "../render/world-view.ts";
import { nameOf, type Session } from "../session.ts";
import type { Undo } from "../undo/undo.ts";
import type { Viewer } from "../viewer.ts";
import { brief, button, element, fixed, h, onClick, rebuild, setOptions, setText } from "./dom.ts";
import { NumberField } from "./field.ts";

/** A token's id, or what the daemon makes of a tab's secret. */
const IDENTITY = /^~?[0-9a-f]{12,}$/;
const MAX_LISTED_LAYERS = 6;
const STATE_FIELDS = ["position", "velocity", "rotor"];
/** rad/s, the ends of a spin's slider. The box beside it takes more. */
const SLIDER_SPIN = 8;
const SPIN_STEP = 0.1;

function describe(world: World, id: number): string {
  const { shape } = world.bodies.get(id)?.definition ?? {};
  const kind = shape?.case === "polytope" ? shape.value.name : (shape?.case ?? "soft body");
  const mass = massOf(world, id);
  return `${kind.replace(/[A-Z]/g, " $&").toLowerCase()} · ${mass ? `${brief(mass)} kg` : "immovable"} · id ${id}`;
}

/** An owner is a player's identity, or any words that a scene gives. */
function describeOwner({ identity }: World, { clients }: Session, owner?: string): string {
  if (!owner) return "";
  if (owner === identity) return "Owned by you.";
  const present = [...clients.values()].find((client) => client.identity === owner);
  if (present) return `Owned by ${nameOf(present)}.`;
  return IDENTITY.test(owner) ? "Owned by somebody who is not here." : `Owned by ${owner}.`;
}

function describeLayer({ layers }: World, layer: string): string {
  const passed = layers.names.filter((other) => !layers.collide(layer, other));
  if (passed.length === 0) return "Collides with every layer.";
  const more = passed.length - MAX_LISTED_LAYERS;
  const listed = passed.slice(0, MAX_LISTED_LAYERS).join(", ");
  return `Passes through ${listed}${more > 0 ? ` and ${more} more` : ""}.`;
}

/** As a sum, such as 0.71 − 0.71 xw. */
function describeRotor(rotor: number[], dimension: number): string {
  const terms = evenBlades(dimension).flatMap((axes, index) => {
    const [size, blade] = [
      fixed(Math.abs(rotor[index])),
      axes.map((axis) => AXIS_NAMES[axis]).join(""),
    ];
    return Number(size) === 0
      ? []
      : [`${rotor[index] < 0 ? "−" : "+"}\u00a0${size}\u00a0${blade}`.trim()];
  });
  return terms.join(" ").replace(/^\+\s/, "");
}

interface SpinRow {
  root: HTMLElement;
  slider: HTMLInputElement;
  box: NumberField;
}

/** The panel of the selected body. */
export class Inspector {
  private readonly layer = element("layer", HTMLSelectElement);
  private readonly material = element("material", HTMLSelectElement);
  private readonly spins = element("spins", HTMLElement);
  private readonly follow = onClick("follow", () => toggleFollowing(this.viewer));
  private readonly find = onClick("find", () => this.sliceThrough());
  private readonly disable = onClick("disable", () => this.toggleDisabled());
  private spin: number[] = [];
  private spinRows: SpinRow[] = [];

  constructor(
    private readonly viewer: Viewer,
    poller: InspectPoller,
    undo: Undo,
  ) {
    const { session } = viewer;
    onClick("delete", () => undo.deleteBody(viewer.selectedId));
    onClick("deselect", () => viewer.select(0));
    this.layer.onchange = () => {
      const change = { body: viewer.selectedId, layer: this.layer.value };
      session.attempt("change the layer", (client) => client.setLayer(change));
    };
    this.material.onchange = () =>
      this.change("change the material", { material: this.material.value });
    viewer.refreshed.listen((view) => this.refresh(view));
    poller.read.listen(({ inspection: { body } }) => {
      if (body?.id === viewer.selectedId) this.showState(body);
    });
  }

  /** Of the selected body, be it rigid or soft. */
  private change(purpose: string, fields: { material?: string; disabled?: boolean }): void {
    const change = { id: this.viewer.selectedId, ...fields };
    this.viewer.session.attempt(purpose, (client) =>
      client.world.bodies.has(change.id) ? client.changeBody(change) : client.changeSoft(change),
    );
  }

  private toggleDisabled(): void {
    const disabled = !this.viewer.view?.world.isDisabled(this.viewer.selectedId);
    this.change(`${disabled ? "disable" : "enable"} the body`, { disabled });
  }

  private refresh({ world, slice }: WorldView): void {
    const id = this.viewer.selectedId;
    const body = world.bodies.get(id) ?? world.softBodies.get(id);
    element("inspector", HTMLElement).hidden = !body;
    if (!body) return;
    const [isRigid, isOurs] = [world.bodies.has(id), world.mayTouch(id)];
    const [moves, isDisabled] = [canMove(world, id), world.isDisabled(id)];
    setText(
      element("owner", HTMLElement),
      describeOwner(world, this.viewer.session, body.definition.owner),
    );
    setText(element("body-name", HTMLElement), body.definition.name || `Body ${id}`);
    setText(element("body-facts", HTMLElement), describe(world, id));
    setText(element("layer-note", HTMLElement), describeLayer(world, body.layer));
    setOptions(this.layer, world.layers.names, body.layer);
    setOptions(this.material, world.materials.names, body.definition.material || DEFAULT_NAME);
    this.layer.disabled = this.material.disabled = !isOurs;
    element("delete", HTMLElement).hidden = this.disable.hidden = !isOurs;
    setText(this.disable, isDisabled ? "Enable" : "Disable");
    element("disabled-note", HTMLElement).hidden = !isDisabled;
    this.find.hidden = !slice.cuts;
    this.follow.ariaPressed = String(this.viewer.settings.followed === id);
    element("body-state", HTMLElement).hidden = !isRigid;
    element("spinning", HTMLElement).hidden = !isRigid || !massOf(world, id) || isDisabled;
    element("pushing", HTMLElement).hidden = !moves;

    const n = world.dimension;
    rebuild(this.spins, [n, id], () => {
      // These are another body's, until the daemon has answered.
      for (const name of STATE_FIELDS) setText(element(name, HTMLElement), "…");
      this.spin = [];
      this.spinRows = planesOf(n).map((plane, index) => this.spinRow(id, planeName(plane), index));
      return this.spinRows.map(({ root }) => root);
    });
    for (const field of this.spins.querySelectorAll("input")) field.disabled = !isOurs;
    rebuild(element("pushes", HTMLElement), n, () =>
      [...AXIS_NAMES.slice(0, n)].flatMap((name, axis) => [
        button(`+${name}`, () => pushSelected(this.viewer, axis, 1), `Push along +${name}`),
        button(`−${name}`, () => pushSelected(this.viewer, axis, -1), `Push along −${name}`),
      ]),
    );
  }

  private spinRow(id: number, name: string, plane: number): SpinRow {
    const { session } = this.viewer;
    const set = (rate: number) => {
      // A box commits when it loses the focus, also if that is because its body has gone.
      if (id !== this.viewer.selectedId) return;
      this.spin[plane] = rate;
      const spin = Array.from(this.spin, (each = 0) => each);
      session.attempt("spin the body", (client) => client.changeBody({ id, spin }));
    };
    const range = { min: String(-SLIDER_SPIN), max: String(SLIDER_SPIN), step: String(SPIN_STEP) };
    const slider = h("input", { type: "range", ariaLabel: `Spin in ${name}`, ...range });
    slider.oninput = () => set(slider.valueAsNumber);
    const box = new NumberField({
      label: `${name} in radians a second`,
      step: () => SPIN_STEP,
      set,
      complain: session.complain,
    });
    const root = h("div", { className: "row" }, h("var", {}, name), slider, box.input);
    return { root, slider, box };
  }

  private showState({ position, velocity, rotor, spin, asleep }: proto.BodyState): void {
    const listed = (vector: number[]) => vector.map((value) => fixed(value)).join(", ");
    setText(element("position", HTMLElement), listed(position));
    setText(element("velocity", HTMLElement), asleep ? "asleep" : listed(velocity));
    setText(element("rotor", HTMLElement), describeRotor(rotor, position.length));
    this.spin = spin;
    this.spinRows.forEach(({ slider, box }, plane) => {
      if (!slider.matches(":active")) slider.valueAsNumber = spin[plane] ?? 0;
      box.show(fixed(spin[plane] ?? 0));
    });
  }

  private sliceThrough(): void {
    const { view, selectedId } = this.viewer;
    const bounds = view?.boundsOf(selectedId);
    if (bounds) view?.slice.moveThrough(bounds.centre);
    this.viewer.refresh();
  }
}
