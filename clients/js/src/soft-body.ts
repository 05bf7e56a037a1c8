// A soft body's definition after what the server has announced of it.
import { create } from "@bufbuild/protobuf";
import {
  type ChangeSoftBody,
  ChangeSoftBodySchema,
  type SoftBody,
  type SoftBody_Link,
  SoftBody_LinkSchema,
  type SoftBody_Simplex,
} from "#proto/index.js";
import { padded } from "./pose.ts";

const SETTINGS = ChangeSoftBodySchema.fields.filter(({ fieldKind }) => fieldKind === "scalar");

/** With the names, settings, pins and attachments that the change gives. Motion is left to snapshots. */
export function changed(body: SoftBody, change: ChangeSoftBody): SoftBody {
  const given = SETTINGS.map(({ localName }) => [
    localName,
    change[localName as keyof ChangeSoftBody],
  ]);
  const detached = new Set(change.detach);
  return {
    ...body,
    ...Object.fromEntries(given.filter(([, value]) => (value ?? "") !== "")),
    data: change.data ?? body.data,
    nodes: repinned(body.nodes, change),
    attachments: [...body.attachments.filter(({ node }) => !detached.has(node)), ...change.attach],
  };
}

function repinned(nodes: SoftBody["nodes"], change: ChangeSoftBody): SoftBody["nodes"] {
  const pins = change.nodes.filter(({ pinned }) => pinned !== undefined);
  const result = pins.length > 0 ? [...nodes] : nodes;
  for (const { node, pinned = false } of pins) result[node] = { ...nodes[node], pinned };
  return result;
}

/** The positions of all nodes, n numbers each. Undefined if the change does not place every one. */
export function placed({ nodes }: SoftBody, change: ChangeSoftBody, n: number) {
  const given = change.nodes.filter(({ position }) => position.length > 0);
  if (new Set(given.map(({ node }) => node)).size < nodes.length) return undefined;
  const positions = new Float64Array(nodes.length * n);
  for (const { node, position } of given) positions.set(padded(position, n), node * n);
  return positions;
}

/** Without its attachments to bodies that are gone. */
export function released(body: SoftBody, gone: ReadonlySet<number>): SoftBody {
  return { ...body, attachments: body.attachments.filter((each) => !gone.has(each.body)) };
}

/** A body that is not sparse, and has no links, has one between every two nodes. */
function linksOf({ links, nodes, sparse }: SoftBody): SoftBody_Link[] {
  if (sparse || links.length > 0) return links;
  return nodes.flatMap((_, b) =>
    Array.from({ length: b }, (_, a) => create(SoftBody_LinkSchema, { a, b })),
  );
}

/** Without the links between these pairs of nodes, and the cells and faces that had them. */
export function torn(body: SoftBody, pairs: number[]): SoftBody {
  const keyOf = (a: number, b: number) => Math.min(a, b) * body.nodes.length + Math.max(a, b);
  const gone = new Set(pairs.map((node, at) => keyOf(node, pairs[at ^ 1])));
  const isWhole = ({ nodes }: SoftBody_Simplex) =>
    nodes.every((a) => nodes.every((b) => !gone.has(keyOf(a, b))));
  return {
    ...body,
    sparse: true,
    restLengths: [],
    links: linksOf(body).filter(({ a, b }) => !gone.has(keyOf(a, b))),
    cells: body.cells.filter(isWhole),
    faces: body.faces.filter(isWhole),
  };
}
