// Messages as people write them: the keys of a scene file, with no wrappers around a oneof.
import {
  create,
  type DescField,
  type DescMessage,
  isMessage,
  type Message,
  type MessageShape,
  ScalarType,
} from "@bufbuild/protobuf";
import type { Vector } from "#proto/index.js";
import { RotorwireError } from "./errors.ts";

type Oneof = { case: string | undefined };
type Cases<M> = Extract<M[keyof M], { case: string; value: unknown }>;
type OrdinaryKey<M, K extends keyof M> = K extends `$${string}`
  ? never
  : M[K] extends Oneof
    ? never
    : K;
type PlainMessage<M> = { [K in keyof M as OrdinaryKey<M, K>]?: Plain<M[K]> } & {
  [C in Cases<M> as C["case"]]?: Plain<C["value"]>;
};
/** An enum is a number that not every number is. It may be given by name. */
type PlainNumber<T extends number> = `${number}` extends `${T}` ? number : T | string;

/** What may be given for a value of the schema. A message that was received will do as well. */
export type Plain<T> = T extends Uint8Array | string | boolean | undefined
  ? T
  : T extends bigint
    ? bigint | number
    : T extends number
      ? PlainNumber<T>
      : T extends (infer Item)[]
        ? ArrayLike<Plain<Item>> | (Item extends Vector ? ArrayLike<number> : never)
        : T extends Vector
          ? ArrayLike<number> | PlainMessage<T>
          : T | PlainMessage<T>;

/** Where a value is in a message, and the dimension of the world or the scene that it is for. */
interface Place {
  path: string;
  dimension?: number;
}

const DEFAULT_DIMENSION = 3;

function refuse(path: string, problem: string): never {
  throw new RotorwireError("INVALID", `${path}: ${problem}`);
}

function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function isWhole(value: unknown, least: number, most: number): boolean {
  return Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
}

/** What the value should have been, or undefined if it is right. The server judges its range. */
function wanted(type: ScalarType, value: unknown): string | undefined {
  switch (type) {
    case ScalarType.STRING:
      return typeof value === "string" ? undefined : "a string";
    case ScalarType.BOOL:
      return typeof value === "boolean" ? undefined : "true or false";
    case ScalarType.BYTES:
      return value instanceof Uint8Array ? undefined : "a Uint8Array";
    case ScalarType.FLOAT:
    case ScalarType.DOUBLE:
      return typeof value === "number" ? undefined : "a number";
    case ScalarType.UINT32:
      return isWhole(value, 0, 2 ** 32 - 1) ? undefined : "a whole number from 0 to 4294967295";
    case ScalarType.UINT64:
      return isWhole(Number(value), 0, 2 ** 64) ? undefined : "a whole number, 0 or more";
    default:
      return isWhole(value, -(2 ** 31), 2 ** 31 - 1) ? undefined : "a whole number";
  }
}

function readItem(field: DescField, value: unknown, { path, dimension }: Place): unknown {
  if (field.message) return fromPlain(field.message, value, dimension, path);
  if (field.enum) {
    const { values } = field.enum;
    const known = values.find((each) => [each.number, each.name].includes(asEnumKey(value)));
    return known?.number ?? refuse(path, `must be one of ${values.map(({ name }) => name)}`);
  }
  const type = field.scalar as ScalarType;
  const problem = wanted(type, value);
  if (problem) refuse(path, `must be ${problem}, but is ${String(value)}`);
  if (type === ScalarType.UINT64) return BigInt(value as number);
  // A double too large for a float goes as infinity, for the server to refuse by name.
  return type === ScalarType.FLOAT ? Math.fround(value as number) : value;
}

function asEnumKey(value: unknown): string | number {
  return typeof value === "number" ? value : String(value).toUpperCase();
}

/** Cuts a flat list of coordinates into points. */
function pointsOf(flat: ArrayLike<unknown>, { path, dimension }: Place): unknown[][] {
  if (!dimension) refuse(path, "must be a list of points, since the dimension is not known");
  if (flat.length % dimension !== 0)
    refuse(path, `has ${flat.length} numbers, but each point in ${dimension}D takes ${dimension}`);
  return Array.from({ length: flat.length / dimension }, (_, point) =>
    Array.from({ length: dimension }, (_, axis) => flat[point * dimension + axis]),
  );
}

function readField(field: DescField, value: unknown, place: Place): unknown {
  if (field.fieldKind !== "list") return readItem(field, value, place);
  const { path, dimension } = place;
  if ((value as { isQuaternion?: boolean }).isQuaternion)
    refuse(path, "must be an array; rotorFromQuaternion gives a quaternion's rotor");
  if (!isList(value)) refuse(path, "must be an array");
  const isFlat = field.message?.name === "Vector" && typeof value[0] === "number";
  return Array.from(isFlat ? pointsOf(value, place) : value, (item, index) =>
    readItem(field, item, { path: `${path}[${index}]`, dimension }),
  );
}

/**
 * Throws a RotorwireError that names the place of a wrong key or type. A flat list of points has
 * the world's dimension, or that of the scene that it is in.
 */
export function fromPlain<Schema extends DescMessage>(
  schema: Schema,
  plain: unknown,
  worldDimension?: number,
  path = "",
): MessageShape<Schema> {
  if (isMessage(plain, schema)) return plain;
  if (schema.name === "Vector" && isList(plain))
    return fromPlain(schema, { v: plain }, worldDimension, path);
  if (typeof plain !== "object" || !plain || isList(plain)) refuse(path, "must be an object");

  const dimension =
    schema.name === "Scene"
      ? Number((plain as { dimension?: number }).dimension) || DEFAULT_DIMENSION
      : worldDimension;
  const message: Message & Record<string, unknown> = create(schema as DescMessage);
  for (const [key, value] of Object.entries(plain)) {
    if (value === undefined || value === null) continue;
    const place = path ? `${path}.${key}` : key;
    const field = schema.fields.find(({ jsonName, name }) => key === jsonName || key === name);
    if (!field) {
      refuse(
        place,
        `unknown key (the keys are ${schema.fields.map((f) => f.jsonName).join(", ")})`,
      );
    }
    const read = readField(field, value, { path: place, dimension });
    if (!field.oneof) {
      message[field.localName] = read;
      continue;
    }
    const rival = (message[field.oneof.localName] as Oneof).case;
    if (rival) refuse(path, `give either "${rival}" or "${key}", not both`);
    message[field.oneof.localName] = { case: field.localName, value: read };
  }
  return message as MessageShape<Schema>;
}
