import { farthest } from "./linear.ts";
import type { PackedColor } from "./mesh-buffer.ts";

/** As a share of a polytope's radius. */
export const TOLERANCE = 1e-7;

/** The colour of each facet, or one for all. */
export type Shades = Int32Array | PackedColor;

/** A convex polytope: the points x with normal . x <= offset for every facet. */
export interface Polytope {
  kind: "polytope";
  /** Of a ball about the origin that holds it. */
  radius: number;
  vertices: Float64Array;
  /** Two vertices an edge. */
  edges: Uint32Array;
  /** n numbers a facet, of length 1. */
  normals: Float64Array;
  offsets: Float64Array;
  /** For each facet, the numbers of its edges. */
  facetEdges: Uint32Array[];
  /** For each facet, all the facets that bound it. */
  neighbours: Uint32Array[];
  /** What `cutByEdges` has learnt of it. Boxes of any size share theirs. */
  plans: Map<number, Uint16Array>;
}

export interface Facet {
  normal: ArrayLike<number>;
  offset: number;
  vertices: Iterable<number>;
}

/** Facets that meet in a ridge share at least n - 1 vertices. */
function neighboursOf(facets: Facet[], facetsAt: number[][], n: number): Uint32Array[] {
  return facets.map(({ vertices }, facet) => {
    const shared = new Map<number, number>();
    for (const vertex of vertices) {
      for (const other of facetsAt[vertex]) shared.set(other, (shared.get(other) ?? 0) + 1);
    }
    const bounding = [...shared].filter(([other, count]) => other !== facet && count >= n - 1);
    return Uint32Array.from(bounding, ([other]) => other);
  });
}

export function makePolytope(
  n: number,
  points: ArrayLike<number>,
  edges: ArrayLike<number>,
  facets: Facet[],
): Polytope {
  const vertices = Float64Array.from(points);
  const facetsAt: number[][] = Array.from({ length: vertices.length / n }, () => []);
  facets.forEach((facet, index) => {
    for (const vertex of facet.vertices) facetsAt[vertex].push(index);
  });
  const facetEdges: number[][] = facets.map(() => []);
  for (let at = 0; at < edges.length; at += 2) {
    const atOtherEnd = new Set(facetsAt[edges[at + 1]]);
    for (const facet of facetsAt[edges[at]]) {
      if (atOtherEnd.has(facet)) facetEdges[facet].push(at / 2);
    }
  }
  return {
    kind: "polytope",
    radius: farthest(vertices, n),
    vertices,
    edges: Uint32Array.from(edges),
    normals: Float64Array.from(facets.flatMap(({ normal }) => Array.from(normal))),
    offsets: Float64Array.from(facets, ({ offset }) => offset),
    facetEdges: facetEdges.map((list) => Uint32Array.from(list)),
    neighbours: neighboursOf(facets, facetsAt, n),
    plans: new Map(),
  };
}

const cubes: Polytope[] = [];

/** Bit k of a vertex's number says at which end of axis k it is. */
function makeCube(n: number): Polytope {
  const axes = [...Array(n).keys()];
  const corners = [...Array(1 << n).keys()];
  const signOf = (corner: number, axis: number) => (corner & (1 << axis) ? -1 : 1);
  const points = corners.flatMap((corner) => axes.map((axis) => signOf(corner, axis)));
  const edges = corners.flatMap((corner) =>
    axes.flatMap((axis) => (signOf(corner, axis) > 0 ? [corner, corner | (1 << axis)] : [])),
  );
  const facets = axes.flatMap((axis) =>
    [1, -1].map((sign) => ({
      normal: axes.map((other) => (other === axis ? sign : 0)),
      offset: 1,
      vertices: corners.filter((corner) => signOf(corner, axis) === sign),
    })),
  );
  return makePolytope(n, points, edges, facets);
}

/** Facets 2k and 2k + 1 are the two ends of axis k. All boxes of a dimension share their normals. */
export function makeBox(halfExtents: readonly number[]): Polytope {
  const n = halfExtents.length;
  cubes[n] ??= makeCube(n);
  return {
    ...cubes[n],
    radius: Math.hypot(...halfExtents),
    vertices: cubes[n].vertices.map((sign, index) => sign * halfExtents[index % n]),
    offsets: cubes[n].offsets.map((_, facet) => halfExtents[facet >> 1]),
  };
}
