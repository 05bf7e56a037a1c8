// The cross-section of a capsule or a cylinder is a surface of revolution about the shadow of its
// axis in the slice.
import type { Pose } from "rotorwire";
import { clamp, tangentsOf } from "./linear.ts";
import { type MeshBuffer, type PackedColor, packNormal } from "./mesh-buffer.ts";
import { Polygon } from "./polygon.ts";

/** A capsule or a cylinder along its own y axis. A capsule with no length is a ball. */
export interface Round {
  kind: "round";
  /** Of a ball about the origin that holds it. */
  radius: number;
  thickness: number;
  halfLength: number;
  isCylinder: boolean;
}

/** A circle of the surface, by how far it is along the axis and from it. */
interface Ring {
  along: number;
  across: number;
  /** Of the angle between the surface's normal and the axis. */
  cosine: number;
  isRim?: boolean;
}

/** Where the surface has this normal on a ball about a point of the axis. */
interface Touch {
  centre: number;
  radius: number;
  cosine: number;
}

const SECTORS = 24;
/** Radians. */
const CAP_STEP = Math.PI / 14;
const BULGE_STEPS = 12;
const ELLIPSE_STEPS = 14;
const TINY = 1e-9;
const AROUND = Array.from({ length: SECTORS }, (_, k) => (2 * Math.PI * k) / SECTORS);
const [COSINES, SINES] = [AROUND.map(Math.cos), AROUND.map(Math.sin)];

const polygon = new Polygon();
const tangents = new Float64Array(6);

export function makeRound(thickness: number, halfLength = 0): Round {
  return {
    kind: "round",
    radius: thickness + halfLength,
    thickness,
    halfLength,
    isCylinder: false,
  };
}

export function makeCylinder(thickness: number, halfLength: number): Round {
  const radius = Math.hypot(thickness, halfLength);
  return { kind: "round", radius, thickness, halfLength, isCylinder: true };
}

/** From the first to the last, and closer together near both. */
function spaced(first: number, last: number, steps: number): number[] {
  return Array.from(
    { length: steps + 1 },
    (_, step) => first + ((last - first) * (1 - Math.cos((Math.PI * step) / steps))) / 2,
  );
}

function capRings(ring: Touch, from: number, to: number): Touch[] {
  const [start, end] = [Math.acos(from), Math.acos(to)];
  if (start - end < 1e-3) return [];
  const steps = Math.ceil((start - end) / CAP_STEP);
  return Array.from({ length: steps + 1 }, (_, step) => ({
    ...ring,
    cosine: Math.cos(start + ((end - start) * step) / steps),
  }));
}

/**
 * A capsule is the union of the balls along its core, and so is its cross-section. `slant` is the
 * length of the axis's shadow. The profile is empty if the slice misses the shape.
 */
function capsuleProfile(round: Round, pose: Pose, shown: number, slant: number): Ring[] {
  const length = Math.max(slant * round.halfLength, TINY * round.radius);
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
  const middle = spaced(first, last, steps).map((t) => {
    const radius = Math.sqrt(Math.max(squareAt(t), TINY ** 2));
    return {
      centre: t * length,
      radius,
      cosine: tapers ? clamp((b + a * t) / (radius * length), -1, 1) : 0,
    };
  });
  return [
    ...capRings(middle[0], -1, middle[0].cosine).slice(0, -1),
    ...middle,
    ...capRings(middle[steps], middle[steps].cosine, 1).slice(1),
  ].map(({ centre, radius, cosine }) => ({
    along: centre + radius * cosine,
    across: radius * Math.sqrt(1 - cosine * cosine),
    cosine,
  }));
}

/** That of a cylinder is an ellipsoid, or an endless cylinder, from which its caps cut the ends. */
function cylinderProfile(round: Round, pose: Pose, shown: number, slant: number): Ring[] {
  const { position, orientation } = pose;
  const n = position.length;
  // At u along the shadow, y is level + slant u, and the square radius is c + 2 b u - a u^2.
  let [a, level, c] = [TINY ** 2, 0, round.thickness ** 2];
  for (let axis = shown; axis < n; axis++) {
    a += orientation[n + axis] ** 2;
    level -= orientation[n + axis] * position[axis];
    c -= position[axis] ** 2;
  }
  const b = slant * level;
  c += level * level;
  const spread = Math.sqrt(c / a + (b / a) ** 2);
  const [low, high] = [-1, 1].map((end) => (end * round.halfLength - level) / (slant + TINY));
  const [first, last] = [Math.max(b / a - spread, low), Math.min(b / a + spread, high)];
  if (!(first < last)) return [];

  const side = spaced(first, last, a > TINY ? ELLIPSE_STEPS : 1).map((u) => {
    const across = Math.sqrt(Math.max(c + 2 * b * u - a * u * u, TINY ** 2));
    const slope = a * u - b;
    return { along: u, across, cosine: slope / Math.hypot(slope, across) };
  });
  const capAt = (rim: Ring, cosine: number) => [
    { ...rim, cosine, isRim: true },
    { ...rim, cosine, across: 0 },
  ];
  return [
    ...(first === low ? capAt(side[0], -1).reverse() : []),
    ...side,
    ...(last === high ? capAt(side[side.length - 1], 1) : []),
  ];
}

/** Adds the cross-section of a round solid whose pose is in view coordinates. */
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
  const rings = (round.isCylinder ? cylinderProfile : capsuleProfile)(round, pose, shown, slant);

  if (shown === 2) {
    polygon.begin(0, 0, 1);
    const outline = rings.filter(({ isRim }) => !isRim);
    for (const side of [1, -1]) {
      for (const { along, across } of side > 0 ? outline : outline.slice(1, -1).reverse()) {
        polygon.add(along * x + side * across * y, along * y - side * across * x, 0);
      }
    }
    out.face(polygon, centre, color);
    return;
  }

  tangentsOf(x, y, z, tangents);
  rings.forEach(({ along, across, cosine, isRim }, ring) => {
    const sine = Math.sqrt(1 - cosine * cosine);
    const first = out.count;
    const joins =
      ring > 0 && (along !== rings[ring - 1].along || across !== rings[ring - 1].across);
    for (let sector = 0; sector < SECTORS; sector++) {
      const [u, v] = [COSINES[sector], SINES[sector]];
      const outX = u * tangents[0] + v * tangents[3];
      const outY = u * tangents[1] + v * tangents[4];
      const outZ = u * tangents[2] + v * tangents[5];
      const here = out.vertex(
        centre[0] + along * x + across * outX,
        centre[1] + along * y + across * outY,
        centre[2] + along * z + across * outZ,
        packNormal(cosine * x + sine * outX, cosine * y + sine * outY, cosine * z + sine * outZ),
        color,
      );
      const next = first + ((sector + 1) % SECTORS);
      if (!joins) continue;
      out.triangle(here - SECTORS, next - SECTORS, next);
      out.triangle(here - SECTORS, next, here);
    }
    if (isRim) out.lines.loop(first, SECTORS);
  });
}
