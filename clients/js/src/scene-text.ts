import { toJson } from "@bufbuild/protobuf";
import { type Scene, SceneSchema } from "#proto/index.js";

/** The fewest digits that read back as the same 32-bit float: 0.1, and not 0.10000000149011612. */
function shortest(value: unknown): unknown {
  if (typeof value !== "number" || Number.isInteger(value)) return value;
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return value;
}

/** A scene as the text of a scene file, with a line for each body. */
export function sceneToText(scene: Scene): string {
  const line = (value: unknown) => JSON.stringify(value, (_, inner) => shortest(inner));
  const fields = Object.entries(toJson(SceneSchema, scene) as object).map(([key, value]) => {
    const isTable = Array.isArray(value) && typeof value[0] === "object";
    return `  "${key}": ${isTable ? `[\n    ${value.map(line).join(",\n    ")}\n  ]` : line(value)}`;
  });
  return `{\n${fields.join(",\n")}\n}\n`;
}
