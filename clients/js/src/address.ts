export interface AddressOptions {
  /** Which of the daemon's worlds. By default the one in the address, or else "default". */
  world?: string;
  token?: string;
  /** What other clients see this one as. */
  name?: string;
  /** No bodies in `world`, and no snapshots until it subscribes: for a script that only commands. */
  quiet?: boolean;
}

/**
 * The socket that belongs to an address: "HOST:PORT", the address of the viewer (also under a
 * proxy's sub-path), or that of the socket itself.
 */
export function socketUrl(address: string | URL, options: AddressOptions = {}): URL {
  const text = String(address).trim();
  const given = new URL(text.includes("://") ? text : `http://${text}`);
  if (!/^(http|ws)s?:$/.test(given.protocol)) {
    throw new TypeError(`"${text}" is not an http, https, ws or wss address`);
  }
  const url = new URL("ws", given);
  url.protocol = ["https:", "wss:"].includes(given.protocol) ? "wss:" : "ws:";
  for (const name of ["world", "token"] as const) {
    const value = options[name] ?? given.searchParams.get(name);
    if (value) url.searchParams.set(name, value);
  }
  if (options.name) url.searchParams.set("name", options.name);
  if (options.quiet) url.searchParams.set("quiet", "true");
  return url;
}
