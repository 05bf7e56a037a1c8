// How often, and on how fine a grid, the viewer asks for a world's snapshots.
import { proto, type World } from "rotorwire";

/** Steps a metre. This is the daemon's default, and a finer grid costs more bits. */
const COARSEST = 512;
/** The least number of steps across a body. */
const STEPS_ACROSS = 32;
/** Metres. The engine takes nothing thinner. */
const THINNEST = 0.001;

function least(numbers: number[]): number {
  return numbers.reduce((a, b) => Math.min(a, b), Infinity);
}

function spreadOf(numbers: number[]): number {
  return numbers.reduce((a, b) => Math.max(a, b)) - least(numbers);
}

/** Metres, roughly. Infinity for the shapes that never move. */
function thicknessOf(shape: proto.Body["shape"]): number {
  switch (shape.case) {
    case "ball":
    case "capsule":
      return 2 * shape.value.radius;
    case "cylinder":
      return 2 * Math.min(shape.value.radius, shape.value.halfLength);
    case "box":
      return 2 * least(shape.value.halfExtents);
    case "polytope":
      return shape.value.edge;
    case "hull": {
      const { points } = shape.value;
      return least(points[0].v.map((_, axis) => spreadOf(points.map(({ v }) => v[axis] ?? 0))));
    }
    case "compound":
      return least(shape.value.parts.map((part) => thicknessOf(part.shape)));
    default:
      return Infinity;
  }
}

/** A power of two, so that the viewers of a world share a stream. */
export function stepsPerMetreFor(bodies: proto.Body[]): number {
  const moving = bodies.filter(({ kind }) => kind !== proto.Body_Kind.STATIC);
  const thickness = Math.max(THINNEST, least(moving.map(({ shape }) => thicknessOf(shape))));
  return Math.max(COARSEST, 2 ** Math.ceil(Math.log2(STEPS_ACROSS / thickness)));
}

/** Bodies and nodes. From here on, decoding a snapshot would take a fair share of a frame. */
const LARGE_WORLD = 2000;

export function isLarge({ bodies, softBodies }: World): boolean {
  let count = bodies.size;
  for (const { definition } of softBodies.values()) count += definition.nodes.length;
  return count > LARGE_WORLD;
}

/** Snapshots a second. */
export function snapshotRateFor(world: World): number {
  return isLarge(world) ? 20 : 30;
}
