// A scene in which all that a checkpoint must hold is in play.
import { ball, box, ground } from "./support.mjs";

/** Boxes that topple under a chain and onto a jelly, beside a sleeping ball. */
export function pile(dimension = 3) {
  const boxes = Array.from({ length: 10 }, (_, i) =>
    box({ position: [0.33 * i, 0.6 + 1.1 * i], spin: [i % 3] }),
  );
  const links = [1, 2, 3].map((i) => ball({ name: `link${i}`, position: [1.2 * i - 4, 5] }));
  const joints = links.map((link, i) => ({
    kind: i === 1 ? "HINGE" : "POINT",
    bodyName: link.name,
    ...(i > 0 && { baseName: links[i - 1].name }),
    anchor: [link.position[0] - 0.6, 5],
  }));
  const sleeper = ball({ position: [-20, 0.5] });
  const softBodies = [{ block: { halfExtents: [0.5], counts: [2] }, position: [2, 1.2], mass: 3 }];
  return { dimension, bodies: [ground, ...boxes, ...links, sleeper], joints, softBodies };
}
