// Small scenes and checks that the end-to-end tests share.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { rotorwire, scenePath, startDaemon } from "../support/daemon.mjs";

export const ground = { kind: "STATIC", halfSpace: {} };
export const ball = (fields = {}) => ({ ball: { radius: 0.5 }, ...fields });
export const box = (fields = {}) => ({ box: { halfExtents: [0.5] }, ...fields });

/** Bodies of 1 kg, with ids from 1, far apart and without gravity. */
export function floating(count, dimension = 3) {
  const bodies = Array.from({ length: count }, (_, i) =>
    ball({ mass: 1, position: [2 * (i % 300), 2 * Math.floor(i / 300)] }),
  );
  return { dimension, gravity: [0], bodies };
}

/** Boxes that fall on each other, so that any difference in the input shows in the hash. */
export function tumble(dimension = 3) {
  const boxes = [1, 2, 3, 4].map((i) => box({ position: [0.2 * i, 1.3 * i], spin: [i] }));
  return { dimension, bodies: [ground, ...boxes] };
}

/** The State that `rotorwire run` prints. */
export function run(scene, ticks, ...args) {
  const result = rotorwire("run", scenePath(scene), "--ticks", String(ticks), ...args);
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

export async function step(client, ticks) {
  return (await client.command({ step: { ticks } })).state;
}

export async function sceneOf(client) {
  return (await client.command({ getScene: {} })).scene;
}

/** Of the bodies that have one. */
export async function namesOf(client) {
  return (await sceneOf(client)).bodies.flatMap((body) => body.name ?? []);
}

export function bodyOf(state, id) {
  return state.bodies.find((body) => body.id === id);
}

export function assertNear(actual, expected, tolerance) {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  assert.ok(
    got.length === wanted.length && got.every((x, i) => Math.abs(x - wanted[i]) <= tolerance),
    `${got} is not within ${tolerance} of ${wanted}`,
  );
}

export async function assertRefused(client, command, code, message) {
  const { error } = await client.request(command);
  assert.match(error?.message ?? "it was accepted", message);
  assert.equal(error.code, code, error.message);
}

/** JSON leaves out a tick of 0, which a running world may still be at. */
export const tickOf = (message) => Number(message.tick ?? 0);

/** Repeats `attempt` until it gives something. */
export async function eventually(attempt) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
    const result = await attempt();
    if (result) return result;
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
  assert.fail(`never: ${attempt}`);
}

export async function fetchFrom(daemon, path, options = {}) {
  const asked = (daemon.ca ? https : http).request(daemon.url + path, {
    ca: daemon.ca,
    ...options,
  });
  const [response] = await once(asked.end(), "response");
  const body = Buffer.concat(await response.toArray()).toString();
  return { status: response.statusCode, headers: response.headers, body };
}

/** One sample of /metrics, by its name without the prefix and with its labels. */
export async function metric(daemon, name) {
  const { body } = await fetchFrom(daemon, "/metrics");
  const line = body.split("\n").find((each) => each.startsWith(`rotorwire_${name} `));
  assert.ok(line, `no ${name} in ${body}`);
  return Number(line.split(" ")[1]);
}

export const turnedAway = (daemon, reason) =>
  metric(daemon, `turned_away_total{reason="${reason}"}`);

/** A bare TCP connection, with a promise of all that it gets until it is closed. */
export async function dial(daemon, localAddress) {
  const socket = connect({ host: "127.0.0.1", port: daemon.port, localAddress });
  let text = "";
  socket.on("data", (piece) => {
    text += piece;
  });
  socket.on("error", () => {}); // "close" follows
  const answer = new Promise((resolve) => socket.on("close", () => resolve(text)));
  await once(socket, "connect");
  return { socket, answer };
}

/** Sends the commands in one write, and waits for the last one's reply. */
export async function sendAtOnce(client, count, command) {
  const stream = client.socket._socket;
  stream.cork();
  for (let i = 1; i < count; i++) client.send(command);
  const last = client.command(command);
  stream.uncork();
  await last;
}

export async function worldNames(client) {
  return (await client.command({ listWorlds: {} })).worlds.worlds.map(({ name }) => name);
}

/** Like `serve`, for a daemon that the test ends by itself unless it fails first. */
export async function serveBriefly(t, scene, ...args) {
  const daemon = await startDaemon(scene, ...args);
  t.after(() => daemon.process.kill("SIGKILL"));
  return daemon;
}

/** Ends a daemon as `kill -9` does. */
export async function crash(daemon) {
  daemon.process.kill("SIGKILL");
  assert.equal((await daemon.exited)[1], "SIGKILL", daemon.stderr);
}

/** Of the program under test: the sanitized build may stop at a lower one. */
export const HIGHEST_DIMENSION = Number(process.env.ROTORWIRE_HIGHEST_DIMENSION ?? 6);
export const IN_4D = { skip: HIGHEST_DIMENSION < 4 && "this build has no 4D" };
export const DIMENSIONS = Array.from({ length: HIGHEST_DIMENSION - 1 }, (_, i) => i + 2);
