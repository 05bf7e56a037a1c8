import { Box2, Box3, Vector2, Vector3 } from "three";

/** A lone small body is not blown up to fill the screen: the camera keeps this many metres away, */
const MIN_DISTANCE = 1.5;
/** or this many times the size of all that it sees, if that is less. */
const MIN_DISTANCE_IN_SIZES = 4;
/** Perspective shifts what is near more than what is far, so centring takes a few rounds. */
const ROUNDS = 4;

/**
 * The nearest place, in the direction `back`, from which all the points are seen within these slopes
 * to each side, and the point in their middle to look at.
 */
export function fit(points: Vector3[], back: Vector3, slopes: Vector2) {
  const right = new Vector3(0, 1, 0).cross(back).normalize();
  const up = back.clone().cross(right);
  const seen = points.map((point) => new Vector3(point.dot(right), point.dot(up), point.dot(back)));
  const box = new Box3().setFromPoints(seen);
  const middle = box.getCenter(new Vector3());
  const size = box.getSize(new Vector3()).length();
  const nearest = size > 0 ? Math.min(MIN_DISTANCE, MIN_DISTANCE_IN_SIZES * size) : MIN_DISTANCE;
  let distance = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const arms = seen.map((point) => point.clone().sub(middle));
    distance = arms.reduce(
      (most, { x, y, z }) =>
        Math.max(most, z + Math.abs(x) / slopes.x, z + Math.abs(y) / slopes.y, 1.1 * z),
      nearest,
    );
    const picture = arms.map(({ x, y, z }) =>
      new Vector2(x, y).multiplyScalar(distance / (distance - z)),
    );
    const { x, y } = new Box2().setFromPoints(picture).getCenter(new Vector2());
    middle.add({ x, y, z: 0 });
  }
  const at = right
    .multiplyScalar(middle.x)
    .addScaledVector(up, middle.y)
    .addScaledVector(back, middle.z);
  return { from: at.clone().addScaledVector(back, distance), at };
}
