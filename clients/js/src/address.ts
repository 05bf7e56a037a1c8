export interface AddressOptions {
  /** Which of the daemon's worlds. By default the one in the address, or else "default". */
  world?: string;
  /** By default the one in the address, as an invitation link has it after `#token=`. */
  token?: string;
  /** A lower role than the token gives. By default the one in the address. */
  role?: "viewer" | "player";
  /** What other clients see this one as. */
  name?: string;
  /** No bodies in `world`, and no snapshots until it subscribes: for a script that only commands. */
  quiet?: boolean;
}

/** One daemon, or several nodes of a cluster, to be tried in turn. */
export type Addresses = string | URL | readonly (string | URL)[];

function parse(address: string | URL): URL {
  const text = String(address).trim();
  const url = new URL(text.includes("://") ? text : `http://${text}`);
  if (!/^(http|ws)s?:$/.test(url.protocol)) {
    throw new TypeError(`"${text.replace(/[?#].*/, "")}" is not an http, https, ws or wss address`);
  }
  return url;
}

/**
 * The socket that belongs to an address: "HOST:PORT", the address of the viewer (also under a
 * proxy's sub-path), or that of the socket itself. It never has the token, which proxies would log.
 */
export function socketUrl(address: string | URL, options: AddressOptions = {}): URL {
  const given = parse(address);
  const url = new URL("ws", given);
  url.protocol = ["https:", "wss:"].includes(given.protocol) ? "wss:" : "ws:";
  const world = options.world ?? given.searchParams.get("world");
  if (world) url.searchParams.set("world", world);
  const role = options.role ?? given.searchParams.get("role");
  if (role) url.searchParams.set("role", role);
  if (options.name) url.searchParams.set("name", options.name);
  if (options.quiet) url.searchParams.set("quiet", "true");
  return url;
}

export function isToken(text: string): boolean {
  return /^\w{1,100}$/.test(text);
}

/** "" if there is none. */
export function tokenOf(address: string | URL, options: AddressOptions = {}): string {
  const { hash, searchParams } = parse(address);
  const inAddress = new URLSearchParams(hash.slice(1)).get("token") ?? searchParams.get("token");
  const token = (options.token ?? inAddress ?? "").trim();
  if (token && !isToken(token)) {
    throw new TypeError(
      "a token has at most 100 letters, digits and underscores, and nothing else",
    );
  }
  return token;
}

/** The sockets' addresses, and the token. A world or a token in one address holds for them all. */
export function locate(
  addresses: Addresses,
  options: AddressOptions,
): { urls: URL[]; token: string } {
  const all = [addresses].flat();
  if (all.length === 0) throw new TypeError("give at least one address");
  const worlds = all.map((each) => parse(each).searchParams.get("world"));
  const world = options.world ?? worlds.find(Boolean) ?? undefined;
  return {
    urls: all.map((each) => socketUrl(each, { ...options, world })),
    token: all.map((each) => tokenOf(each, options)).find(Boolean) ?? "",
  };
}

/** For the option `ownerSecret`. Node 18 has no global `crypto`. */
export function newOwnerSecret(): string {
  const words = new Uint32Array(4);
  const random =
    globalThis.crypto?.getRandomValues(words) ?? words.map(() => Math.random() * 2 ** 32);
  return Array.from(random, (word) => word.toString(16).padStart(8, "0")).join("");
}
