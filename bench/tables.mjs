// Measures how the cost of a world's tables grows with ten times the layers or materials.
// Usage: node bench/tables.mjs [--rows 400] [--rounds 20]
import { once } from "node:events";
import WebSocket from "ws";
import { startDaemon } from "../tests/support/daemon.mjs";
import { processorSeconds, readOptions, verdict } from "./support.mjs";

const GROWTH = 10;
/** Twice what is in proportion, and a fifth of what the square would be. */
const MOST = 2 * GROWTH;

const { rows, rounds } = readOptions({ rows: 400, rounds: 20 });

/** @type {Record<string, (names: string[]) => object>} */
const scenes = {
  layers: (layers) => ({ layers }),
  "layers, a rule each": (layers) => ({ layers, layerRules: layers.map((a) => ({ a, b: a })) }),
  materials: (names) => ({ materials: names.map((name) => ({ name })) }),
  "materials, a pair each": (names) => ({
    materials: names.map((name) => ({ name })),
    materialPairs: names.map((a) => ({ a, b: a, friction: 1 })),
  }),
};

/** @type {Record<string, (daemon: any, client: any) => Promise<unknown>>} */
const actions = {
  async join(daemon, client) {
    await client.command({ step: { ticks: 1 } }); // or the last Welcome would be sent again
    const socket = new WebSocket(daemon.socketUrl);
    await once(socket, "message");
    socket.terminate();
  },
  async fork(_, client) {
    await client.command({ fork: { name: "copy" } });
    await client.command({ deleteWorld: { name: "copy" } });
  },
  save: (_, client) => client.command({ save: {} }),
  step: (_, client) => client.command({ step: { ticks: 1 } }),
};

/**
 * The daemon's processor time for each action, in milliseconds.
 * @param {(names: string[]) => object} scene
 * @param {number} count
 */
async function measure(scene, count) {
  const names = Array.from({ length: count }, (_, i) => `row${i}`);
  const daemon = await startDaemon(scene(names), "--paused");
  const client = await daemon.connect();
  /** @type {Record<string, number>} */
  const costs = {};
  for (const [name, act] of Object.entries(actions)) {
    const start = processorSeconds(daemon.process.pid);
    for (let i = 0; i < rounds; i++) await act(daemon, client);
    costs[name] = (1000 * (processorSeconds(daemon.process.pid) - start)) / rounds;
  }
  await daemon.stop();
  return costs;
}

for (const [title, scene] of Object.entries(scenes)) {
  const [few, many] = [await measure(scene, rows), await measure(scene, GROWTH * rows)];
  for (const action of Object.keys(actions)) {
    const ratio = many[action] / few[action];
    const times = `${few[action].toFixed(2)} to ${many[action].toFixed(2)} ms`;
    verdict(
      ratio <= MOST,
      `${title}: a ${action} costs ${ratio.toFixed(1)} times as much, ${times}`,
    );
  }
}
