/** Undefined in a browser that is set to refuse storage. A value then lasts as long as the page. */
export function withStorage<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** Daemons behind one proxy share an origin, and with it the storage. */
export function storageKey(name: string): string {
  return `rotorwire.${name} ${new URL(".", location.href).pathname}`;
}
