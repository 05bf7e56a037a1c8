// A capsule is the union of the balls along its core, and so is its cross-section: a surface of
// revolution about the core's shadow in the slice.
import type { Pose } from "rotorwire";
import { clamp, tangentsOf } from "./linear.ts";
import { type MeshBuffer, type PackedColor, packNormal } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";

/** A capsule along its own y axis, or with no length a ball. */
export interface Round {
  kind: "round";
  /** Of a ball about the origin that holds it. */
  radius: number;
  thickness: number;
  halfLength: number;
}

/** A circle of the surface, where it touches the ball at `t` along the core, from -1 to 1. */
interface Ring {
  t: number;
  radius: number;
  /** Of the angle between the surface's normal and the axis. */
  cosine: number;
}

const SECTORS = 24;
/** Radians. */
const CAP_STEP = Math.PI / 14;
const BULGE_STEPS = 12;
const TINY = 1e-9;
const AROUND = Array.from({ length: SECTORS }, (_, k) => (2 * Math.PI * k) / SECTORS);
const [COSINES, SINES] = [AROUND.map(Math.cos), AROUND.map(Math.sin)];

const polygon = new Polygon();
const tangents = new Float64Array(6);

export function makeRound(thickness: number, halfLength = 0): Round {
  return { kind: "round", radius: thickness + halfLength, thickness, halfLength };
}

function capRings(ring: Ring, from: number, to: number): Ring[] {
  const [start, end] = [Math.acos(from), Math.acos(to)];
  if (start - end < 1e-3) return [];
  const steps = Math.ceil((start - end) / CAP_STEP);
  return Array.from({ length: steps + 1 }, (_, step) => ({
    ...ring,
    cosine: Math.cos(start + ((end - start) * step) / steps),
  }));
}

/** `length` is that of the half core's shadow. Empty if the slice misses the capsule. */
function profileOf(round: Round, pose: Pose, shown: number, length: number): Ring[] {
  const { position, orientation } = pose;
  const n = position.length;
  // The ball at t is cut to a square radius of c - 2 b t - a t^2.
  let [a, b, c] = [0, 0, round.thickness ** 2];
  for (let axis = shown; axis < n; axis++) {
    const along = round.halfLength * orientation[n + axis];
    a += along * along;
    b += along * position[axis];
    c -= position[axis] ** 2;
  }
  const squareAt = (t: number) => c - 2 * b * t - a * t * t;
  const tapers = a > (TINY * round.radius) ** 2;
  const widest = tapers ? -b / a : 0;
  if (squareAt(clamp(widest, -1, 1)) <= 0) return [];

  // Beyond these the balls shrink faster than they move on, and lie within the earlier ones.
  const spread = tapers ? length * Math.sqrt(squareAt(widest) / (a * (a + length ** 2))) : 1;
  const [first, last] = [clamp(widest - spread, -1, 1), clamp(widest + spread, -1, 1)];
  const steps = tapers ? BULGE_STEPS : 1;
  const middle = Array.from({ length: steps + 1 }, (_, step) => {
    const t = first + ((last - first) * (1 - Math.cos((Math.PI * step) / steps))) / 2;
    const radius = Math.sqrt(Math.max(squareAt(t), TINY ** 2));
    return { t, radius, cosine: tapers ? clamp((b + a * t) / (radius * length), -1, 1) : 0 };
  });
  return [
    ...capRings(middle[0], -1, middle[0].cosine).slice(0, -1),
    ...middle,
    ...capRings(middle[steps], middle[steps].cosine, 1).slice(1),
  ];
}

/** Adds the cross-section of a capsule or a ball whose pose is in view coordinates. */
export function cutRound(
  round: Round,
  pose: Pose,
  shown: number,
  color: PackedColor,
  out: MeshBuffer,
): void {
  const n = pose.position.length;
  const centre = [0, 1, 2].map((axis) => (axis < shown ? pose.position[axis] : 0));
  const core = [0, 1, 2].map((axis) => (axis < shown ? pose.orientation[n + axis] : 0));
  const slant = Math.hypot(...core);
  const [x, y, z] = slant > TINY ? core.map((part) => part / slant) : [0, 1, 0];
  const length = Math.max(slant * round.halfLength, TINY * round.radius);
  const rings = profileOf(round, pose, shown, length);

  if (shown === 2) {
    polygon.begin(0, 0, 1);
    for (const side of [1, -1]) {
      for (const { t, radius, cosine } of side > 0 ? rings : rings.slice(1, -1).reverse()) {
        const along = t * length + radius * cosine;
        const across = side * radius * Math.sqrt(1 - cosine * cosine);
        polygon.add(along * x + across * y, along * y - across * x, 0);
      }
    }
    out.face(polygon, centre, color);
    return;
  }

  tangentsOf(x, y, z, tangents);
  rings.forEach(({ t, radius, cosine }, ring) => {
    const sine = Math.sqrt(1 - cosine * cosine);
    const first = out.count;
    for (let sector = 0; sector < SECTORS; sector++) {
      const [u, v] = [sine * COSINES[sector], sine * SINES[sector]];
      const nx = cosine * x + u * tangents[0] + v * tangents[3];
      const ny = cosine * y + u * tangents[1] + v * tangents[4];
      const nz = cosine * z + u * tangents[2] + v * tangents[5];
      const here = out.vertex(
        centre[0] + t * length * x + radius * nx,
        centre[1] + t * length * y + radius * ny,
        centre[2] + t * length * z + radius * nz,
        packNormal(nx, ny, nz),
        color,
      );
      const next = first + ((sector + 1) % SECTORS);
      if (ring === 0) continue;
      out.triangle(here - SECTORS, next - SECTORS, next);
      out.triangle(here - SECTORS, next, here);
    }
  });
}
