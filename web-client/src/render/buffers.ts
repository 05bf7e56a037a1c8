import { BufferAttribute, BufferGeometry, DynamicDrawUsage, Sphere, Vector3 } from "three";

/** For what is refilled every frame: never culled, and never measured again. */
export const EVERYWHERE = new Sphere(new Vector3(), Infinity);

/** Has only the first `count` items of an attribute sent to the GPU. */
export function upload(attribute: BufferAttribute, count: number): void {
  if (count === 0) return;
  attribute.clearUpdateRanges();
  attribute.addUpdateRange(0, count * attribute.itemSize);
  attribute.needsUpdate = true;
}

/** A geometry that is refilled every frame and grows as needed. Each attribute has 3 numbers. */
export class VertexStream {
  readonly geometry = new BufferGeometry();
  /** In the order of the attributes' names. `append` may replace them. */
  arrays: Float32Array[] = [];
  count = 0;

  constructor(private readonly names: readonly string[]) {
    this.geometry.boundingSphere = EVERYWHERE;
    this.allocate(1024);
  }

  /** Makes room for more vertices, and returns where the first starts in each array. */
  append(vertices: number): number {
    const start = 3 * this.count;
    this.count += vertices;
    if (3 * this.count > this.arrays[0].length) this.allocate(2 * this.count);
    return start;
  }

  finish(): void {
    this.geometry.setDrawRange(0, this.count);
    for (const name of this.names) {
      upload(this.geometry.getAttribute(name) as BufferAttribute, this.count);
    }
  }

  private allocate(capacity: number): void {
    this.geometry.dispose();
    this.arrays = this.names.map((name, index) => {
      const array = new Float32Array(3 * capacity);
      array.set(this.arrays[index] ?? []);
      this.geometry.setAttribute(name, new BufferAttribute(array, 3).setUsage(DynamicDrawUsage));
      return array;
    });
  }
}
