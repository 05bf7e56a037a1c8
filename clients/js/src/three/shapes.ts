// Shapes and bodies from the geometries and the objects of three.js, such as a loaded glTF.
import { makePose } from "../pose.ts";
import { hullPoints } from "./hull-points.ts";
import { type Placement, placementOf } from "./poses.ts";
import { dot, minus, type Point, Surface } from "./surface.ts";
import type { Attribute, BufferGeometry, Mesh, Object3D } from "./types.ts";

interface Hull {
  hull: { points: Point[] };
}

interface Shapes {
  /** The triangles themselves, which only a static body can have. */
  mesh: { kind: "STATIC"; mesh: { points: Point[]; simplices: number[] } };
  /** One convex hull about all. */
  hull: Hull;
  /** A convex hull about each mesh. */
  compound: { compound: { parts: Hull[] } };
}

export interface ShapeOptions {
  /** A hull keeps at most this many of the outermost points. Default 256, from 8 to 1,024. */
  maxHullPoints?: number;
}

export interface BodyOptions<Node> extends ShapeOptions {
  /** False leaves an object out, with all below it. */
  filter?(object: Node): boolean;
}

/** The triangles of one mesh or instance, and how to find a vertex in the body's frame. */
interface Piece {
  name: string;
  geometry: BufferGeometry;
  vertexAt(index: number): Point;
}

const DEFAULT_HULL_POINTS = 256;
const [FEWEST_HULL_POINTS, MOST_HULL_POINTS] = [8, 1024];

function addTriangles({ name, geometry, vertexAt }: Piece, surface: Surface): Surface {
  const { index, attributes, drawRange } = geometry;
  const vertices = (attributes.position as Attribute | undefined)?.count ?? 0;
  const end = Math.min(index?.count ?? vertices, drawRange.start + drawRange.count);
  const read = (vertex: number) => {
    if (vertex >= vertices)
      throw new TypeError(`${name} has ${vertices} vertices, but an index of ${vertex}`);
    // As the server gets them, so that what is one point there is one here.
    const point = vertexAt(vertex).map(Math.fround) as Point;
    if (!point.every(Number.isFinite))
      throw new TypeError(`vertex ${vertex} of ${name} is not finite: [${point}]`);
    return point;
  };
  const points = new Array<Point>(vertices);
  const cornerAt = (at: number) => {
    const vertex = index ? index.getX(at) : at;
    points[vertex] ??= read(vertex);
    return points[vertex];
  };
  for (let at = drawRange.start; at + 3 <= end; at += 3)
    surface.add([cornerAt(at), cornerAt(at + 1), cornerAt(at + 2)]);
  return surface;
}

function shapeOf<Kind extends keyof Shapes>(
  name: string,
  pieces: Piece[],
  kind: Kind,
  { maxHullPoints: most = DEFAULT_HULL_POINTS }: ShapeOptions,
): Shapes[Kind] {
  if (!Number.isInteger(most) || most < FEWEST_HULL_POINTS || most > MOST_HULL_POINTS) {
    const range = `${FEWEST_HULL_POINTS} to ${MOST_HULL_POINTS}`;
    throw new TypeError(`maxHullPoints must be a whole number from ${range}, but is ${most}`);
  }
  const hullOf = ({ points }: Surface) => ({ hull: { points: hullPoints(points, most) } });
  const makers: { [Each in keyof Shapes]: (surfaces: Surface[]) => Shapes[Each] } = {
    mesh: ([{ points, simplices }]) => ({ kind: "STATIC", mesh: { points, simplices } }),
    hull: ([all]) => hullOf(all),
    compound: (each) => ({ compound: { parts: each.map(hullOf) } }),
  };
  if (!Object.hasOwn(makers, kind))
    throw new TypeError(`the shape must be "mesh", "hull" or "compound", but is ${kind}`);
  const surfaces = (kind === "compound" ? pieces.map((piece) => [piece]) : [pieces])
    .map((group) => group.reduce((surface, piece) => addTriangles(piece, surface), new Surface()))
    .filter(({ points }) => points.length > 0);
  if (surfaces.length === 0) throw new TypeError(`${name} has no triangles`);
  return makers[kind](surfaces);
}

/** The keys that give a body the shape of a BufferGeometry, in that geometry's own coordinates. */
export function shapeFromGeometry<Kind extends "mesh" | "hull">(
  geometry: BufferGeometry,
  kind: Kind,
  options: ShapeOptions = {},
): Shapes[Kind] {
  if (!geometry?.attributes)
    throw new TypeError("this is not a BufferGeometry; bodyFromObject takes a Mesh or a Group");
  const position = geometry.attributes.position as Attribute;
  const vertexAt = (at: number): Point => [position.getX(at), position.getY(at), position.getZ(at)];
  const name = "the geometry";
  return shapeOf(name, [{ name, geometry, vertexAt }], kind, options);
}

/** By the 4 x 4 matrix that starts at `at`. */
function transformed(point: Point, matrix: ArrayLike<number>, at = 0): Point {
  const rowTimes = (row: number) =>
    dot([matrix[row], matrix[row + 4], matrix[row + 8]], point) + matrix[row + 12];
  return [rowTimes(at), rowTimes(at + 1), rowTimes(at + 2)];
}

function nameOf({ name }: Object3D): string {
  return name ? `the object "${name}"` : "the object";
}

function piecesOf(mesh: Mesh, toBody: (point: Point) => Point): Piece[] {
  const name = nameOf(mesh);
  if (mesh.isBatchedMesh) throw new TypeError(`${name} is a BatchedMesh; give its geometries`);
  const { geometry, instanceMatrix, matrixWorld } = mesh;
  const scratch = mesh.position.clone();
  return Array.from({ length: instanceMatrix ? mesh.count : 1 }, (_, instance) => ({
    name,
    geometry,
    vertexAt(index) {
      const { x, y, z } = mesh.getVertexPosition(index, scratch);
      const own: Point = [x, y, z];
      const inMesh = instanceMatrix ? transformed(own, instanceMatrix.array, 16 * instance) : own;
      return toBody(transformed(inMesh, matrixWorld.elements));
    },
  }));
}

/**
 * A body that is where an object is, with the shape of all meshes in it as they are now drawn.
 * Scales and mirrors become part of the shape.
 */
export function bodyFromObject<Node extends Object3D, Kind extends keyof Shapes>(
  object: Node,
  kind: Kind,
  options: BodyOptions<Node["children"][number]> = {},
): Placement & Shapes[Kind] {
  if (!object?.matrixWorld)
    throw new TypeError("this is not an Object3D; of a loaded glTF, give its scene");
  const placement = placementOf(object);
  object.updateMatrixWorld(true);
  const { orientation } = makePose(3, [], placement.rotor);
  const axes = [0, 3, 6].map((at) => [...orientation.subarray(at, at + 3)] as Point);
  const toBody = (point: Point) => {
    const offset = minus(point, placement.position as Point);
    return axes.map((axis) => dot(axis, offset)) as Point;
  };
  const piecesIn = (node: Object3D): Piece[] => [
    ...((node as Mesh).isMesh ? piecesOf(node as Mesh, toBody) : []),
    ...node.children.filter((child) => options.filter?.(child) ?? true).flatMap(piecesIn),
  ];
  return { ...placement, ...shapeOf(nameOf(object), piecesIn(object), kind, options) };
}
