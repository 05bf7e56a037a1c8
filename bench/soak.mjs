// Usage: node bench/soak.mjs [--minutes 30] [--pause 150]
// Clients and worlds come and go at a daemon with a data folder, with `pause` ms between visits.
// It fails unless the daemon's memory, its descriptors and the folder are flat once they have settled.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connect } from "rotorwire";
import { scratchFile, startDaemon } from "../tests/support/daemon.mjs";
import { processorSeconds, quantile, readOptions, residentKilobytes, verdict } from "./support.mjs";

const { minutes, pause } = readOptions({ minutes: 30, pause: 150 });
const SCENES = ["bounce", "cradle", "hinge-4d", "ropes", "stairs", "layers", "hexeract", "rings"];
const KEPT_WORLDS = 4;
const KEPT_SPECTATORS = 6;
const PRINTED_ROWS = 15;

/** What is watched, and by how much its median may rise: a share of itself, and a constant. */
const GAUGES = [
  { name: "RSS kB", share: 0.03, slack: 256, read: residentKilobytes },
  { name: "descriptors", share: 0, slack: 2, read: (pid) => readdirSync(`/proc/${pid}/fd`).length },
  { name: "data kB", share: 0.1, slack: 64, read: folderKilobytes },
];

const data = scratchFile("data");
const sceneFile = (name) => fileURLToPath(new URL(`../scenes/${name}.json`, import.meta.url));
const daemon = await startDaemon(sceneFile("cradle"), "--data", data);
const { pid } = daemon.process;
const visit = (options) => connect(daemon.url, { reconnect: false, ...options });

function folderKilobytes() {
  const sizeOf = (name) => statSync(join(data, name), { throwIfNoEntry: false })?.size ?? 0;
  return Math.round(readdirSync(data).reduce((sum, name) => sum + sizeOf(name), 0) / 1024);
}

/** Commands of many kinds, which leave the world with the bodies that it had. */
async function play(client) {
  const id = await client.spawn({ position: [0, 8], polytope: { name: "simplex", edge: 0.5 } });
  await client.addJoint({ kind: "DRAG", body: id, target: [1, 8] });
  await client.batch({
    commands: [{ impulse: { body: id, linear: [1e-4] } }, { changeBody: { id, color: "#808080" } }],
  });
  await client.cancel(await client.schedule({ delay: 1e6, commands: [{ remove: { body: id } }] }));
  await client.rayCast({ origin: [0, 9], direction: [0, -1] });
  await client.impulse({ body: 1e9 }).catch((error) => {
    if (error.code !== "NOT_FOUND") throw error;
  });
  await client.remove({ body: id });
}

/** Makes a world, forks it, and deletes the original under its client. The fork stays. */
async function makeWorld(host, round) {
  const sceneText = readFileSync(sceneFile(SCENES[round % SCENES.length]), "utf8");
  await host.createWorld({ name: "draft", sceneText, paused: true });
  const client = await visit({ world: "draft", name: `maker ${round}` });
  const checkpoint = await client.save();
  await play(client);
  await host.lockstep({ worlds: ["draft"], ticks: 5, observe: { hashes: true } });
  await (round % 3 ? client.restore({ checkpoint }) : client.reset());
  await client.fork({ name: `fork-${round}`, paused: false });
  await host.deleteWorld({ name: "draft" });
  client.close();
}

async function spectate(round) {
  const client = await visit({ world: round % 2 ? `fork-${round}` : "default" });
  const interest = round % 5 ? undefined : { centre: [round % 7], radius: 3 };
  await client.subscribe({ rate: 5 + (round % 3), interest, events: {}, presence: true });
  return client;
}

/** A client that speaks JSON, and vanishes with a command under way. */
async function dropOut() {
  const client = await daemon.connect({ json: true });
  client.send({ getState: {} });
  client.close();
  client.messages = [];
}

const host = await visit({ quiet: true });
const spectators = [];

async function runRound(round) {
  await makeWorld(host, round);
  spectators.push(await spectate(round));
  await Promise.all([play(host), dropOut()]);
  if (spectators.length > KEPT_SPECTATORS) spectators.shift().close();
  if (round >= KEPT_WORLDS) await host.deleteWorld({ name: `fork-${round - KEPT_WORLDS}` });
}

const printRow = (cells) => console.log(cells.map((cell) => String(cell).padStart(12)).join(""));

/** Gives a reading of the gauges after each round. */
async function soak() {
  const start = performance.now();
  const readings = [];
  printRow(["minute", "rounds", ...GAUGES.map(({ name }) => name)]);
  for (let rows = 0; rows < PRINTED_ROWS; await sleep(pause)) {
    await runRound(readings.length);
    readings.push(GAUGES.map(({ read }) => read(pid)));
    const minute = (performance.now() - start) / 60_000;
    if (minute * PRINTED_ROWS < minutes * (rows + 1)) continue;
    printRow([minute.toFixed(1), readings.length, ...readings.at(-1)]);
    rows++;
  }
  return readings;
}

/** The first third is for settling, and the last is compared with the one before it. */
function judge(readings) {
  const third = Math.floor(readings.length / 3);
  for (const [column, { name, share, slack }] of GAUGES.entries()) {
    const values = readings.map((reading) => reading[column]);
    const middle = quantile(values.slice(third, -third), 0.5);
    const last = quantile(values.slice(-third), 0.5);
    const most = Math.floor(middle * (1 + share) + slack);
    verdict(last <= most, `${name}: the median went from ${middle} to ${last}, of at most ${most}`);
  }
}

judge(await soak());
console.log(`The daemon took ${(processorSeconds(pid) / minutes / 0.6).toFixed(1)}% of a core.`);
for (const client of [host, ...spectators]) client.close();
await daemon.stop();
