// Usage: node list-scenes.mjs OUTPUT SCENE...
// Writes the index of the viewer's gallery, by dimension and then by name.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const [output, ...paths] = process.argv.slice(2);
const entries = paths.map((path) => {
  const id = basename(path, ".json");
  const { name = id, dimension = 3, description = "" } = JSON.parse(readFileSync(path, "utf8"));
  return { id, name, dimension, description };
});
entries.sort((a, b) => a.dimension - b.dimension || a.name.localeCompare(b.name, "en"));
writeFileSync(output, JSON.stringify(entries));
