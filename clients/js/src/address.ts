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

/** Gives a world or a role. One that is given twice goes on twice, for the server to refuse. */
function choose(key: "world" | "role", addresses: URL[], options: AddressOptions): string[] {
  const lists = addresses.map(({ searchParams }) => searchParams.getAll(key).filter(Boolean));
  const option = options[key];
  return option == null ? (lists.find((list) => list.length > 0) ?? []) : [option];
}

function socketOf(given: URL, all: URL[], options: AddressOptions): URL {
  const url = new URL("ws", given);
  url.protocol = ["https:", "wss:"].includes(given.protocol) ? "wss:" : "ws:";
  const parameters = {
    world: choose("world", all, options),
    role: choose("role", all, options),
    name: [options.name],
    quiet: [options.quiet && "true"],
  };
  for (const [key, values] of Object.entries(parameters)) {
    for (const value of values) {
      if (!value) continue;
      // The server would refuse these without a reason that a browser can see.
      if (/[\r\n\0]/.test(value))
        throw new TypeError(`the ${key} must not hold a line break or NUL`);
      url.searchParams.append(key, value);
    }
  }
  return url;
}

/**
 * The socket that belongs to an address: "HOST:PORT", the address of the viewer (also under a
 * proxy's sub-path), or that of the socket itself. It never has the token, which proxies would log.
 */
export function socketUrl(address: string | URL, options: AddressOptions = {}): URL {
  const given = parse(address);
  return socketOf(given, [given], options);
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

/** The sockets' addresses, and the token. A world, a role or a token in one holds for them all. */
export function locate(
  addresses: Addresses,
  options: AddressOptions,
): { urls: URL[]; token: string } {
  const all = [addresses].flat();
  if (all.length === 0) throw new TypeError("give at least one address");
  const parsed = all.map(parse);
  return {
    urls: parsed.map((each) => socketOf(each, parsed, options)),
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
