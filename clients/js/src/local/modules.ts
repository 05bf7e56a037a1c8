// Finds and compiles the engine's WebAssembly modules, each once.
import { RotorwireError } from "../errors.ts";

/** Written out, so that bundlers see the files and take them along. */
const OWN_MODULES: Record<number, () => URL> = {
  2: () => new URL("./rotorwire-2d.wasm", import.meta.url),
  3: () => new URL("./rotorwire-3d.wasm", import.meta.url),
  4: () => new URL("./rotorwire-4d.wasm", import.meta.url),
  5: () => new URL("./rotorwire-5d.wasm", import.meta.url),
  6: () => new URL("./rotorwire-6d.wasm", import.meta.url),
};

const compiled = new Map<string, Promise<WebAssembly.Module>>();

export function hasModule(dimension: number): boolean {
  return dimension in OWN_MODULES;
}

/** `folder` has the modules, if they are not beside this code. */
export function moduleUrl(dimension: number, folder?: string | URL): URL {
  if (!folder) return OWN_MODULES[dimension]();
  const file = `${String(folder).replace(/\/$/, "")}/rotorwire-${dimension}d.wasm`;
  return new URL(file, globalThis.location?.href ?? import.meta.url);
}

async function read(url: URL): Promise<BufferSource> {
  // Not a literal, so that a bundler for browsers leaves it alone.
  const files = "node:fs/promises";
  if (url.protocol === "file:") return (await import(/* @vite-ignore */ files)).readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

export function compileModule(url: URL): Promise<WebAssembly.Module> {
  const module =
    compiled.get(url.href) ??
    read(url)
      .then((bytes) => WebAssembly.compile(bytes))
      .catch((error) => {
        compiled.delete(url.href);
        const hint = error.code === "ENOENT" ? "this package was built without it" : error.message;
        throw new RotorwireError("UNAVAILABLE", `cannot load the engine from ${url}: ${hint}`);
      });
  compiled.set(url.href, module);
  return module;
}
