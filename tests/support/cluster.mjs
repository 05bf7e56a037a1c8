// Starts real NATS servers on free ports of this machine, and clusters of daemons on them.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { binary, scratchFile, startDaemon } from "./daemon.mjs";

/** @typedef {import("./daemon.mjs").Daemon & {name: string}} Node */

/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

/** scripts/setup unpacks nats-server into build/tools, and Debian installs it in /usr/sbin. */
const PATH = [
  fileURLToPath(new URL("../../build/tools", import.meta.url)),
  process.env.PATH,
  "/usr/sbin",
].join(delimiter);

/** @type {Set<import("node:child_process").ChildProcess>} */
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
});

/**
 * Asks again and again, and gives the first answer that is truthy.
 * @template T
 * @param {string} what for the error
 * @param {() => T | Promise<T>} ask
 */
export async function eventually(what, ask) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`it never happened that ${what}`);
}

/**
 * Ports that are free, below those that the system hands out, so that they stay free while a
 * server is down.
 * @param {number} count
 */
export async function freePorts(count) {
  const first = 10_000 + Math.floor(Math.random() * 20_000);
  const ports = Array.from({ length: count }, (_, i) => first + i);
  for (const port of ports) {
    const probe = createServer().listen(port, "127.0.0.1");
    const isFree = await once(probe, "listening").catch(() => false);
    if (!isFree) return freePorts(count);
    await once(probe.close(), "close");
  }
  return ports;
}

export class NatsServer {
  log = "";

  store = scratchFile("jetstream");
  /** More for its config's jetstream block, from the next start on. */
  limits = "";

  /**
   * @param {string} name
   * @param {number} port
   * @param {string} config
   * @param {boolean} hasJetStream
   */
  constructor(name, port, config, hasJetStream) {
    this.name = name;
    this.port = port;
    this.url = `nats://127.0.0.1:${port}`;
    this.config = config;
    this.hasJetStream = hasJetStream;
  }

  /** Also after `kill`, with what it had stored. */
  async start() {
    this.log = "";
    const settings = `store_dir: ${JSON.stringify(this.store)}, sync_interval: always\n${this.limits}`;
    const config = this.config + (this.hasJetStream ? `\njetstream { ${settings} }` : "");
    const child = spawn("nats-server", ["--config", scratchFile("nats.conf", config)], {
      stdio: ["ignore", "ignore", "pipe"],
      env: { ...process.env, PATH, GOMAXPROCS: "1" }, // scripts/cluster says why
    });
    this.process = child;
    running.add(child);
    this.exited = once(child, "close").finally(() => running.delete(child));
    const ready = new Promise((resolve) => {
      child.stderr.on("data", (text) => {
        this.log += text;
        if (this.log.includes("Server is ready")) resolve(true);
      });
    });
    if (!(await Promise.race([ready, this.exited.then(() => false)])))
      throw new Error(`nats-server did not start\n${this.log}`);
  }

  /** @param {NodeJS.Signals} [signal] */
  async kill(signal = "SIGKILL") {
    this.process?.kill(signal);
    await this.exited;
  }
}

/**
 * The caller stops them.
 * @param {{servers?: number, config?: string, jetstream?: boolean,
 *   prepare?: (server: NatsServer) => void}} [options] `config` is added to each server's file, and
 *   `prepare` sees each server before its first start
 */
export async function startNats(options = {}) {
  const { servers: count = 1, config = "", jetstream = true, prepare = () => {} } = options;
  const ports = await freePorts(2 * count);
  const routes = ports.slice(count).map((port) => `"nats://127.0.0.1:${port}"`);
  const servers = ports.slice(0, count).map((port, i) => {
    const lines = [
      `server_name: nats${i}`,
      `listen: "127.0.0.1:${port}"`,
      count > 1
        ? `cluster { name: test, listen: "127.0.0.1:${ports[count + i]}", routes: [${routes}] }`
        : "",
      config,
    ];
    return new NatsServer(`nats${i}`, port, lines.join("\n"), jetstream);
  });
  for (const server of servers) prepare(server);
  const start = () => Promise.all(servers.map((server) => server.start()));
  await start();
  return {
    servers,
    url: servers.map((server) => server.url).join(","),
    start,
    stop: () => Promise.all(servers.map((server) => server.kill())),
  };
}

let clusters = 0;

/** Each has a name of its own, so that several can share NATS servers. */
export class Cluster {
  /** @type {Node[]} All that were started, also those that have ended. */
  nodes = [];
  #started = 0;

  /**
   * @param {{url: string}} nats
   * @param {{lease?: number, args?: string[], name?: string}} [options] the lease is in
   *   milliseconds, and `args` go to every node and every command
   */
  constructor(nats, { lease, args = [], name = `test${++clusters}` } = {}) {
    this.name = name;
    /** The streams of its journal. */
    this.volumes = [`${name}_journal`, `${name}_journal2`];
    this.args = ["--cluster", nats.url, "--cluster-name", this.name, ...args];
    this.nodeArgs = lease ? ["--cluster-lease", String(lease)] : [];
  }

  /**
   * @param {Parameters<typeof startDaemon>[0]} scene
   * @param {string[]} args which win over the cluster's
   * @returns {Promise<Node>}
   */
  async startNode(scene, ...args) {
    const name = `node${++this.#started}`;
    const common = [...this.args, ...this.nodeArgs, "--node-name", name];
    const node = Object.assign(await startDaemon(scene, ...common, ...args), { name });
    this.nodes.push(node);
    return node;
  }

  /**
   * Runs a subcommand on this cluster to its end.
   * @param {string[]} words
   * @returns {Promise<{status: number, stdout: string, stderr: string}>}
   */
  attempt(...words) {
    return new Promise((resolve) => {
      const options = { timeout: PATIENCE_MS, maxBuffer: 2 ** 26 };
      execFile(binary, [...words, ...this.args], options, (error, stdout, stderr) => {
        resolve({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr });
      });
    });
  }

  /**
   * The same, but it throws if that fails, and gives the standard output.
   * @param {string[]} words
   */
  async run(...words) {
    const { status, stdout, stderr } = await this.attempt(...words);
    if (status !== 0) throw new Error(`${words.join(" ")} ended with ${status}\n${stderr}`);
    return stdout;
  }

  async status() {
    return { nodes: [], worlds: [], ...JSON.parse(await this.run("cluster", "status", "--json")) };
  }

  /**
   * Waits until a node that answers has the world.
   * @param {string} world
   * @returns {Promise<Node>}
   */
  ownerOf(world) {
    return eventually(`${world} has an owner`, async () => {
      const { nodes, worlds } = await this.status();
      const id = worlds.find((each) => each.name === world)?.node;
      const owner = nodes.find((each) => each.id === id && each.state !== "SILENT");
      return this.nodes.find((node) => node.name === owner?.name);
    });
  }

  /**
   * @param {string} world
   * @param {Node} node
   */
  move(world, node) {
    return this.run("cluster", "move", world, node.name);
  }

  /** Stops the nodes that have not been killed, and throws unless they exit cleanly. */
  async stop() {
    const alive = this.nodes.filter((node) => !node.process.signalCode);
    for (const node of alive) node.process.kill("SIGCONT");
    await Promise.all(alive.map((node) => node.stop()));
  }
}

/**
 * NATS and a cluster without nodes, which stop when the test ends.
 * @param {import("node:test").TestContext} t
 * @param {Parameters<typeof startNats>[0]} [natsOptions]
 * @param {ConstructorParameters<typeof Cluster>[1]} [clusterOptions]
 */
export async function startBoth(t, natsOptions, clusterOptions) {
  const nats = await startNats(natsOptions);
  const cluster = new Cluster(nats, { lease: 1200, ...clusterOptions });
  t.after(() => cluster.stop().finally(nats.stop));
  return { nats, cluster };
}

/**
 * Connects a client, which is told to come again while its world moves.
 * @param {Node} node
 * @param {string} [world]
 * @param {string} [token]
 */
export function enter(node, world = "default", token = undefined) {
  let refusal;
  const attempt = () =>
    node.connect({ query: { world }, token }).catch((error) => {
      refusal = error;
    });
  return eventually(`${world} can be entered`, attempt).catch((error) => {
    throw new Error(`${error.message}: ${refusal}\n${node.stderr}`);
  });
}
