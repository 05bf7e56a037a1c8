import type { Pose } from "rotorwire";
import { cutPolytope } from "./cut-polytope.ts";
import { cutRound, type Round } from "./cut-round.ts";
import { cutSimplices, type Simplices } from "./cut-simplices.ts";
import { compose, placeAll, Scratch, squareDepth } from "./linear.ts";
import type { MeshBuffer, PackedColor } from "./mesh-buffer.ts";
import type { Polytope } from "./polytope.ts";

export interface Compound {
  kind: "compound";
  radius: number;
  parts: { solid: Solid; pose: Pose }[];
}

/** A surface of simplices. */
export interface Shell {
  kind: "shell";
  radius: number;
  vertices: Float64Array;
  faces: Simplices;
}

/** A bounded shape in its body's frame. `radius` is that of a ball about the origin that holds it. */
export type Solid = Round | Polytope | Compound | Shell;

export interface Paint {
  color: PackedColor;
  /** A colour for each facet, by its normal. Without this, all get `color`. */
  shadesOf?(normals: Float64Array): Int32Array;
}

/** The least and the greatest coordinate. */
export type Span = [number, number];

const scratch = new Scratch();

/** Adds the cross-section of a solid whose pose is in view coordinates. */
export function cutSolid(solid: Solid, pose: Pose, shown: number, paint: Paint, out: MeshBuffer) {
  if (squareDepth(pose.position, shown) >= solid.radius ** 2) return;
  switch (solid.kind) {
    case "round":
      cutRound(solid, pose, shown, paint.color, out);
      break;
    case "polytope": {
      const shades = shown > 2 ? paint.shadesOf?.(solid.normals) : undefined;
      cutPolytope(solid, pose, shown, shades ?? paint.color, out);
      break;
    }
    case "compound":
      for (const part of solid.parts) {
        cutSolid(part.solid, compose(pose, part.pose), shown, paint, out);
      }
      break;
    case "shell": {
      const { length } = solid.vertices;
      const points = placeAll(solid.vertices, pose, scratch.take(length)).subarray(0, length);
      cutSimplices(
        solid.faces,
        points,
        { dimension: pose.position.length, shown },
        paint.color,
        out,
      );
      break;
    }
  }
}

/** Where a solid is along an axis. */
export function spanOf(solid: Solid, pose: Pose, axis: number): Span {
  const { position, orientation } = pose;
  const n = position.length;
  if (solid.kind === "round") {
    const along = orientation[n + axis];
    const across = solid.isCylinder ? Math.sqrt(Math.max(1 - along * along, 0)) : 1;
    const half = solid.thickness * across + Math.abs(solid.halfLength * along);
    return [position[axis] - half, position[axis] + half];
  }
  if (solid.kind === "compound") {
    const ends = solid.parts.flatMap((part) => spanOf(part.solid, compose(pose, part.pose), axis));
    return [Math.min(...ends), Math.max(...ends)];
  }
  let [least, most] = [Infinity, -Infinity];
  for (let start = 0; start < solid.vertices.length; start += n) {
    let along = position[axis];
    for (let j = 0; j < n; j++) along += orientation[j * n + axis] * solid.vertices[start + j];
    least = Math.min(least, along);
    most = Math.max(most, along);
  }
  return [least, most];
}
