import { type Argument, planesOf } from "rotorwire";
import { clearOf, narrowestGap } from "../geometry/walls.ts";
import { paletteColor } from "../render/colors.ts";
import type { WorldView } from "../render/world-view.ts";
import { withStorage } from "../storage.ts";
import type { Viewer } from "../viewer.ts";
import { button, element, rebuild } from "./dom.ts";
import type { Panels } from "./panels.ts";

/** A name, and the shape that reaches about this far from its centre. */
type Item = [string, (radius: number) => Argument<"spawn">];

const KEEP_OWN_KEY = "rotorwire.keep-own";
/** Half the picture's height, in radii of a new body. */
const RADII_IN_VIEW = 7;
/** No shape of the palette reaches farther than this many radii, however it is turned. */
const MAX_REACH = 2;
const GOLDEN = (1 + Math.sqrt(5)) / 2;
const BALLS = ["Disc", "Ball", "Glome"];
const CUBES = ["Square", "Cube", "Tesseract", "Penteract", "Hexeract"];
const SIMPLICES = ["Triangle", "Tetrahedron", "5-cell"];
const ORTHOPLEXES = ["Diamond", "Octahedron", "16-cell"];
/** The edge of each polytope that only one dimension has, for a radius of 1. */
const EXCEPTIONAL: Record<number, Record<string, number>> = {
  3: { dodecahedron: 2 / (Math.sqrt(3) * GOLDEN), icosahedron: 2 / Math.hypot(1, GOLDEN) },
  4: { "24-cell": 1, "120-cell": Math.SQRT1_2 / GOLDEN ** 2, "600-cell": 1 / GOLDEN },
};

function polytope(title: string, name: string, edge: number): Item {
  return [title, (radius) => ({ polytope: { name, edge: edge * radius } })];
}

function paletteFor(n: number): Item[] {
  // In 2D it would be one more rectangle.
  const cylinder: Item = [
    "Cylinder",
    (r) => ({ cylinder: { radius: 0.7 * r, halfLength: 0.5 * r } }),
  ];
  return [
    [BALLS[n - 2] ?? `${n}-ball`, (r) => ({ ball: { radius: 0.75 * r } })],
    [CUBES[n - 2] ?? `${n}-cube`, (r) => ({ box: { halfExtents: [0.6 * r] } })],
    ["Plank", (r) => ({ box: { halfExtents: [1.6 * r, 0.15 * r, 0.5 * r].slice(0, n) } })],
    ["Capsule", (r) => ({ capsule: { radius: 0.45 * r, halfLength: 0.65 * r } })],
    ...(n > 2 ? [cylinder] : []),
    polytope(SIMPLICES[n - 2] ?? `${n}-simplex`, "simplex", 1.3 * Math.sqrt(2 + 2 / n)),
    polytope(ORTHOPLEXES[n - 2] ?? `${n}-orthoplex`, "orthoplex", 1.1 * Math.SQRT2),
    ...Object.entries(EXCEPTIONAL[n] ?? {}).map(([name, edge]) =>
      polytope(name[0].toUpperCase() + name.slice(1), name, edge),
    ),
  ];
}

/** Drops it into the slice, a little askew, from above the middle of the picture, and between the walls. */
function spawn({ stage, session }: Viewer, view: WorldView, [title, shapeOf]: Item) {
  const { slice, world } = view;
  const walls = view.walls();
  const fitting = narrowestGap(walls) / (2 * MAX_REACH);
  const radius = Math.min(Number((stage.halfHeight() / RADII_IN_VIEW).toPrecision(1)), fitting);
  const scale = Math.min(stage.halfHeight(), 2 * RADII_IN_VIEW * radius);
  const scatter = () => Math.random() - 0.5;
  const { x, y, z } = stage.controls.target;
  const above = [x + 0.6 * scale * scatter(), y + 0.6 * scale, z + 0.3 * scale * scatter()];
  const body = {
    ...shapeOf(radius),
    name: title.toLowerCase(),
    position: clearOf(walls, slice.pointToWorld(above), MAX_REACH * radius),
    rotation: planesOf(world.dimension).map(scatter),
    color: paletteColor(world.bodies.size),
    owner: element("keep-own", HTMLInputElement).checked ? world.identity : undefined,
  } as Argument<"spawn">;
  session.attempt(`add the ${title.toLowerCase()}`, (client) => client.spawn(body));
}

export function addPalette(viewer: Viewer, panels: Panels): void {
  const keepOwn = element("keep-own", HTMLInputElement);
  keepOwn.checked = withStorage(() => sessionStorage.getItem(KEEP_OWN_KEY)) === "true";
  keepOwn.onchange = () =>
    withStorage(() => sessionStorage.setItem(KEEP_OWN_KEY, String(keepOwn.checked)));
  const buttonFor = (item: Item) =>
    button(item[0], () => viewer.view && spawn(viewer, viewer.view, item));
  panels.whileOpen("add", ({ world: { dimension, identity } }) => {
    (keepOwn.parentElement as HTMLElement).hidden = !identity;
    rebuild(element("palette", HTMLElement), dimension, () => paletteFor(dimension).map(buttonFor));
  });
}
