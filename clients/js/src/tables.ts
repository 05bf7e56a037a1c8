import type { LayerRule, Material, MaterialPair } from "#proto/index.js";

/** The layer and the material that every world has. */
export const DEFAULT_NAME = "default";
const DEFAULT_FRICTION = 0.5;

/** The cells of a symmetric table that have been set. */
class Pairs<Value> {
  private readonly cells = new Map<string, Value>();

  get(a: string, b: string): Value | undefined {
    return this.cells.get(Pairs.key(a, b));
  }

  set(a: string, b: string, value: Value): void {
    this.cells.set(Pairs.key(a, b), value);
  }

  private static key(a: string, b: string): string {
    return JSON.stringify([a || DEFAULT_NAME, b || DEFAULT_NAME].sort());
  }
}

/** The names of a table's rows. */
class Rows {
  private readonly indices = new Map([[DEFAULT_NAME, 0]]);

  get names(): string[] {
    return [...this.indices.keys()];
  }

  /** A name's row, which never changes. */
  indexOf(name: string): number {
    return this.indices.get(name) ?? -1;
  }

  protected addRow(name: string): void {
    if (!this.indices.has(name)) this.indices.set(name, this.indices.size);
  }
}

/** Which layers collide. */
export class LayerTable extends Rows {
  private readonly rules = new Pairs<boolean>();

  collide(a: string, b: string): boolean {
    return this.rules.get(a, b) ?? true;
  }

  update(added: readonly string[], rules: readonly LayerRule[]): void {
    for (const name of added) this.addRow(name);
    for (const { a, b, collide } of rules) this.rules.set(a, b, collide);
  }
}

export interface Surface {
  friction: number;
  restitution: number;
}

/** Friction and restitution, of each material and of each pair. */
export class MaterialTable extends Rows {
  private readonly materials = new Map<string, Surface & Pick<Material, "rollingResistance">>();
  private readonly pairs = new Pairs<MaterialPair>();

  get(name: string): Surface & Pick<Material, "rollingResistance"> {
    return this.materials.get(name) ?? { friction: DEFAULT_FRICTION, restitution: 0 };
  }

  /** What has been set for this pair itself, if anything. */
  override(a: string, b: string): Partial<Surface> {
    const { friction, restitution } = this.pairs.get(a, b) ?? {};
    return { friction, restitution };
  }

  /** What acts when the two touch. */
  between(a: string, b: string): Surface {
    const [first, second] = [this.get(a), this.get(b)];
    const {
      friction = Math.sqrt(first.friction * second.friction),
      restitution = Math.max(first.restitution, second.restitution),
    } = this.override(a, b);
    return { friction, restitution };
  }

  update(materials: readonly Material[], pairs: readonly MaterialPair[]): void {
    for (const { name, friction = DEFAULT_FRICTION, restitution, rollingResistance } of materials) {
      this.addRow(name || DEFAULT_NAME);
      this.materials.set(name || DEFAULT_NAME, { friction, restitution, rollingResistance });
    }
    for (const pair of pairs) this.pairs.set(pair.a, pair.b, pair);
  }
}
