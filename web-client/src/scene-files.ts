// The scene files that were opened in this browser, kept so that their worlds can outlast a restart.
import { storageKey, withStorage } from "./storage.ts";

type Files = [world: string, sceneText: string][];

const KEY = storageKey("files");
const MAX_KEPT = 10;
/** A world's name has 64 characters at most, and may need a number. */
const MAX_STEM = 56;

/** Those for which the browser's storage had no room. */
const unstored = new Map<string, string>();

function stored(): Files {
  return withStorage(() => JSON.parse(localStorage.getItem(KEY) ?? "[]")) ?? [];
}

function store(files: Files): boolean {
  const stores = () => {
    localStorage.setItem(KEY, JSON.stringify(files));
    return true;
  };
  return withStorage(stores) ?? false;
}

export function fileOf(world: string): string | undefined {
  return unstored.get(world) ?? stored().find(([name]) => name === world)?.[1];
}

export function forgetFile(world: string): void {
  unstored.delete(world);
  store(stored().filter(([name]) => name !== world));
}

/** The oldest make room for it. */
export function keepFile(world: string, sceneText: string): void {
  forgetFile(world);
  const files: Files = [[world, sceneText], ...stored()];
  for (let count = Math.min(files.length, MAX_KEPT); count > 0; count--) {
    if (store(files.slice(0, count))) return;
  }
  unstored.set(world, sceneText);
}

export function worldNameFor(file: File, taken: ReadonlySet<string>): string {
  const words = file.name.replace(/\.json$/i, "").match(/[a-z0-9]+/gi) ?? ["scene"];
  const stem = words.join("-").slice(0, MAX_STEM);
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  return name;
}

/** Windows may save a file as UTF-16, which its byte-order mark then says. */
export async function readSceneFile(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.trim() === "") throw new Error("the file is empty");
  if (text.includes("\0")) throw new Error("it is not a scene file, which is text in JSON");
  return text;
}
