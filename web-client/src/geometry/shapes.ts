// From the schema's shapes to those that can be cut.
import { makePose, padded, type proto } from "rotorwire";
import { makeCylinder, makeRound } from "./cut-round.ts";
import { boundaryOf, edgesOf, type Simplices } from "./cut-simplices.ts";
import { farthest } from "./linear.ts";
import { outlineOf } from "./outline.ts";
import { makeBox, makePolytope, type Polytope } from "./polytope.ts";
import type { Compound, Shell, Solid } from "./solid.ts";

type Shape = proto.Body["shape"];

/** What is drawn of a soft body. */
export interface SoftMesh {
  faces: Simplices;
  cells: Simplices;
  /** Pairs of nodes: the edges of the surface, or the links where there is no surface. */
  edges: Uint32Array;
  /** Of a body with cells: the fewer edges that its wireframe has. */
  outline?(): Uint32Array;
}

/** With more nodes than this, a body that links every pair is drawn as a chain through them. */
const MAX_FULLY_LINKED = 64;

function polytopeOf(polyhedron: proto.Polyhedron, n: number): Polytope {
  const { vertices, edges, normals, offsets, facetSizes, facetVertices } = polyhedron;
  let end = 0;
  const facets = facetSizes.map((size, facet) => {
    end += size;
    return {
      normal: normals.slice(facet * n, (facet + 1) * n),
      offset: offsets[facet],
      vertices: facetVertices.slice(end - size, end),
    };
  });
  return makePolytope(n, vertices, edges, facets);
}

function shellOf(vertices: Float64Array, simplices: number[], n: number): Shell {
  const faces = { size: n, vertices: Uint32Array.from(simplices) };
  return { kind: "shell", radius: farthest(vertices, n), vertices, faces };
}

/** Each way through a cell of a grid by single steps, as the samples that it visits. */
function pathsFrom(sample: number, strides: number[]): number[][] {
  if (strides.length === 0) return [[sample]];
  return strides.flatMap((stride) =>
    pathsFrom(
      sample + stride,
      strides.filter((other) => other !== stride),
    ).map((rest) => [sample, ...rest]),
  );
}

function heightFieldOf({ counts, spacing, heights }: proto.HeightField, n: number): Shell {
  const strides = counts.map((_, k) => counts.slice(0, k).reduce((all, count) => all * count, 1));
  const steps = pathsFrom(0, strides).flat();
  const vertices = new Float64Array(heights.length * n);
  const simplices: number[] = [];
  heights.forEach((height, sample) => {
    const place = counts.map((count, k) => Math.floor(sample / strides[k]) % count);
    const [x, ...others] = place.map(
      (index, k) => (index - (counts[k] - 1) / 2) * (spacing[k] ?? spacing.at(-1) ?? 1),
    );
    vertices.set([x, height, ...others], sample * n);
    if (place.some((index, k) => index === counts[k] - 1)) return;
    for (const step of steps) simplices.push(sample + step);
  });
  return shellOf(vertices, simplices, n);
}

function compoundOf(
  { parts: given }: proto.Compound,
  n: number,
  geometry?: proto.Geometry,
): Compound {
  const parts = given.flatMap(({ shape, position, rotor }, index) => {
    const solid = solidOf(shape, n, geometry, index);
    return solid ? [{ solid, pose: makePose(n, position, rotor) }] : [];
  });
  const reaches = parts.map(({ solid, pose }) => solid.radius + Math.hypot(...pose.position));
  return { kind: "compound", radius: Math.max(0, ...reaches), parts };
}

/** Undefined for a half-space, and for a shape of a newer server. */
export function solidOf(
  shape: Shape,
  n: number,
  geometry?: proto.Geometry,
  part = 0,
): Solid | undefined {
  switch (shape.case) {
    case "ball":
      return makeRound(shape.value.radius);
    case "capsule":
      return makeRound(shape.value.radius, shape.value.halfLength);
    case "cylinder": {
      const { radius, halfLength } = shape.value;
      return n > 2 ? makeCylinder(radius, halfLength) : makeBox([radius, halfLength]);
    }
    case "box": {
      const given = shape.value.halfExtents;
      return makeBox(Array.from({ length: n }, (_, axis) => given[axis] ?? given.at(-1)));
    }
    case "hull":
    case "polytope": {
      const polyhedron = geometry?.polyhedra.find((each) => each.part === part);
      return polyhedron && polytopeOf(polyhedron, n);
    }
    case "compound":
      return compoundOf(shape.value, n, geometry);
    case "mesh": {
      const points = shape.value.points.flatMap(({ v }) => [...padded(v, n)]);
      return shellOf(Float64Array.from(points), shape.value.simplices, n);
    }
    case "heightField":
      return heightFieldOf(shape.value, n);
    default:
      return undefined;
  }
}

/** The outward unit normal of a half-space. */
export function normalOf(shape: Shape, n: number): Float64Array | undefined {
  if (shape.case !== "halfSpace") return undefined;
  const normal = padded(shape.value.normal.length > 0 ? shape.value.normal : [0, 1], n);
  const length = Math.hypot(...normal);
  return normal.map((part) => part / length);
}

function linksOf({ links, sparse, nodes: { length } }: proto.SoftBody): Uint32Array {
  if (sparse || links.length > 0) return Uint32Array.from(links.flatMap(({ a, b }) => [a, b]));
  const nodes = Uint32Array.from({ length }, (_, node) => node);
  if (length <= MAX_FULLY_LINKED) return edgesOf({ size: length, vertices: nodes });
  return Uint32Array.from([...nodes.subarray(1)].flatMap((node) => [node - 1, node]));
}

function restOf({ nodes }: proto.SoftBody, n: number): Float64Array {
  return Float64Array.from(
    nodes.flatMap(({ restPosition, position }) => [
      ...padded(restPosition.length > 0 ? restPosition : position, n),
    ]),
  );
}

export function softMeshOf(body: proto.SoftBody, n: number): SoftMesh {
  const pack = (size: number, simplices: proto.SoftBody_Simplex[]) => ({
    size,
    vertices: Uint32Array.from(simplices.flatMap(({ nodes }) => nodes)),
  });
  const cells = pack(n + 1, body.cells);
  const faces = body.faces.length > 0 ? pack(n, body.faces) : boundaryOf(cells);
  const edges = faces.vertices.length > 0 ? edgesOf(faces) : linksOf(body);
  if (cells.vertices.length === 0) return { faces, cells, edges };
  let outline: Uint32Array | undefined;
  return { faces, cells, edges, outline: () => (outline ??= outlineOf(faces, restOf(body, n))) };
}
