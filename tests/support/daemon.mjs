// Starts real daemons on free ports, and talks to them as a client would.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromBinary, fromJson, toBinary, toJson } from "@bufbuild/protobuf";
import WebSocket from "ws";
import { ClientMessageSchema, ServerMessageSchema } from "#proto/protocol_pb.js";

/** @typedef {Record<string, any>} Json A message as proto3 JSON. */

/**
 * @typedef {object} Launch
 * @property {Record<string, string>} [env] variables to add
 * @property {string[]} [under] a program that executes the daemon, such as prlimit
 * @property {string} [program] another build of the daemon
 */

export const binary =
  process.env.ROTORWIRE_BIN ?? fileURLToPath(new URL("../../build/rotorwire", import.meta.url));

/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

const scratch = mkdtempSync(join(tmpdir(), "rotorwire-"));
let scratchFiles = 0;
/** @type {Set<import("node:child_process").ChildProcess>} */
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true });
});

/**
 * A fresh path that is removed at exit, holding `content` if that is given.
 * @param {string} name
 * @param {string | Uint8Array} [content]
 */
export function scratchFile(name, content) {
  const path = join(scratch, `${++scratchFiles}-${name}`);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

/** @param {string | Json} scene a path, or a scene to write to a file */
export function scenePath(scene) {
  return typeof scene === "string" ? scene : scratchFile("scene.json", JSON.stringify(scene));
}

/**
 * Runs the program to its end.
 * @param {string[]} args
 */
export function rotorwire(...args) {
  return spawnSync(binary, args, { encoding: "utf8", maxBuffer: 2 ** 28, timeout: PATIENCE_MS });
}

/**
 * Makes a token in a data folder, and gives its secret.
 * @param {string} data
 * @param {string} role
 * @param {string[]} args
 */
export function createToken(data, role, ...args) {
  const result = rotorwire("token", "create", "--data", data, "--role", role, ...args);
  if (result.status !== 0) throw new Error(result.stderr);
  return result.stdout.trim();
}

/** Keeps all that the daemon sends, as proto3 JSON whichever way it was encoded. */
export class Client {
  /** @type {Json[]} */
  messages = [];
  /** @type {Json} */
  welcome = {};
  #seq = 0;
  /** @type {Set<(message: Json) => void>} */
  #listeners = new Set();

  /**
   * @param {WebSocket} socket
   * @param {boolean} json whether to send text
   */
  constructor(socket, json) {
    this.socket = socket;
    this.json = json;
    /** @type {Promise<{code: number, reason: string}>} */
    this.closed = new Promise((resolve) => {
      socket.on("close", (code, reason) => resolve({ code, reason: String(reason) }));
    });
    socket.on("error", () => {}); // "close" follows
    socket.on("message", (data, isBinary) => {
      const message = isBinary
        ? toJson(ServerMessageSchema, fromBinary(ServerMessageSchema, data))
        : JSON.parse(String(data));
      this.messages.push(message);
      for (const listener of this.#listeners) listener(message);
    });
  }

  /**
   * The next message of a kind ("snapshot", "changes", ...) that passes the test.
   * @param {string} kind
   * @param {(content: Json) => unknown} [test]
   * @returns {Promise<Json>}
   */
  next(kind, test = () => true) {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`no ${kind} came`)), PATIENCE_MS).unref();
      const listener = (/** @type {Json} */ message) => {
        if (!message[kind] || !test(message[kind])) return;
        clearTimeout(timer);
        this.#listeners.delete(listener);
        resolve(message[kind]);
      };
      this.#listeners.add(listener);
    });
  }

  /**
   * All messages of a kind so far.
   * @param {string} kind
   * @returns {Json[]}
   */
  received(kind) {
    return this.messages.flatMap((message) => message[kind] ?? []);
  }

  /** @param {Json} message */
  send(message) {
    this.socket.send(
      this.json
        ? JSON.stringify(message)
        : toBinary(ClientMessageSchema, fromJson(ClientMessageSchema, message)),
    );
  }

  /**
   * Sends a command and gives its Reply, which may hold an error.
   * @param {Json} command
   */
  request(command) {
    const seq = ++this.#seq;
    this.send({ seq, ...command });
    return this.next("reply", (reply) => reply.seq === seq);
  }

  /**
   * Like `request`, but throws if the command is refused.
   * @param {Json} command
   */
  async command(command) {
    const reply = await this.request(command);
    if (reply.error) throw new Error(reply.error.message);
    return reply;
  }

  /** @returns {Promise<Json>} */
  async state() {
    return (await this.command({ getState: {} })).state;
  }

  close() {
    this.socket.terminate();
  }
}

export class Daemon {
  url = "";
  port = 0;
  stdout = "";
  stderr = "";
  /** @type {Buffer | undefined} The certificate to trust, if it serves TLS. */
  ca;
  /** @type {Client[]} */
  #clients = [];

  /**
   * @param {string[]} args
   * @param {Launch} [launch]
   */
  constructor(args, { env, under = [], program = binary } = {}) {
    const [command, ...words] = [...under, program, ...args];
    this.process = spawn(command, words, {
      stdio: ["ignore", "pipe", "pipe"],
      env: { ...process.env, ...env },
    });
    running.add(this.process);
    this.process.stdout.on("data", (text) => {
      this.stdout += text;
    });
    this.process.stderr.on("data", (text) => {
      this.stderr += text;
    });
    this.exited = once(this.process, "close").finally(() => running.delete(this.process));
  }

  /** The address of the WebSocket. */
  get socketUrl() {
    return `${this.url.replace("http", "ws")}/ws`;
  }

  /**
   * Starts connecting a client. A token goes in a header, as from a script.
   * @param {{json?: boolean, headers?: Record<string, string>, query?: Json, token?: string,
   *   protocols?: string[], localAddress?: string}} [options]
   */
  open({ json = false, headers, query = {}, token, protocols, localAddress } = {}) {
    const parameters = new URLSearchParams(json ? { format: "json", ...query } : query);
    const socket = new WebSocket(`${this.socketUrl}?${parameters}`, protocols, {
      headers: token ? { authorization: `Bearer ${token}`, ...headers } : headers,
      ca: this.ca,
      localAddress,
    });
    const client = new Client(socket, json);
    this.#clients.push(client);
    return client;
  }

  /**
   * Connects a client, and waits for its Welcome.
   * @param {Parameters<Daemon["open"]>[0]} [options]
   */
  async connect(options) {
    const client = this.open(options);
    const closed = client.closed.then(({ code }) => Promise.reject(new Error(`closed: ${code}`)));
    const welcomed = Promise.all([client.next("welcome"), once(client.socket, "open")]);
    [client.welcome] = await Promise.race([welcomed, closed]);
    return client;
  }

  /**
   * Throws unless the daemon exits cleanly, which a sanitizer's finding prevents.
   * @param {NodeJS.Signals} [signal]
   */
  async stop(signal = "SIGTERM") {
    this.process.kill(signal);
    const timer = setTimeout(() => this.process.kill("SIGKILL"), PATIENCE_MS);
    const [status, killer] = await this.exited;
    clearTimeout(timer);
    for (const client of this.#clients) {
      if (client.socket.isPaused) client.close();
    }
    if (status !== 0) throw new Error(`the daemon ended with ${status ?? killer}\n${this.stderr}`);
  }
}

/**
 * Serves a scene on a free port, unless `args` has a `--listen`. The caller stops the daemon.
 * @param {string | Json} scene a path, or a scene
 * @param {string[]} args
 */
export function startDaemon(scene, ...args) {
  const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  return startProgram(["serve", scenePath(scene), ...listen, ...args]);
}

/**
 * Runs the program until it says where it listens. The caller stops it.
 * @param {string[]} args
 * @param {Launch} [launch]
 */
export async function startProgram(args, launch) {
  const daemon = new Daemon(args, launch);
  const listening = new Promise((resolve) => {
    daemon.process.stdout.on("data", () => {
      const line = /^listening on (https?:\/\/.+:(\d+))\n/m.exec(daemon.stdout);
      if (line) resolve(line);
    });
  });
  const ready = await Promise.race([listening, daemon.exited.then(() => undefined)]);
  if (!ready) throw new Error(`the daemon did not start\n${daemon.stderr}`);
  daemon.url = ready[1];
  daemon.port = Number(ready[2]);
  return daemon;
}

/**
 * A daemon that stops when the test ends.
 * @param {import("node:test").TestContext} t
 * @param {string | Json} scene
 * @param {string[]} args
 */
export async function serve(t, scene, ...args) {
  const daemon = await startDaemon(scene, ...args);
  t.after(() => daemon.stop());
  return daemon;
}
