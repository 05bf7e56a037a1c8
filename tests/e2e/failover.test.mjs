// Three nodes on three NATS servers, under load, lose one process after another.
//
// FAILOVER_ROUNDS=50 makes it the long run, which has the default lease and checks the times too.
// FAILOVER_FAULTS=kill,freeze,nats chooses the faults, which take turns. There is also freezeNats.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "rotorwire";
import { Cluster, eventually, freePorts, startNats } from "../support/cluster.mjs";
import { EMPTY_SPACE, spreadOf, sumOf, Worker } from "../support/load.mjs";
import { journalLeader } from "../support/nats-client.mjs";
import { ball, crash } from "./support.mjs";

const IS_LONG_RUN = "FAILOVER_ROUNDS" in process.env;
const KINDS = (process.env.FAILOVER_FAULTS ?? "kill,freeze,nats").split(",");
const ROUNDS = Number(process.env.FAILOVER_ROUNDS ?? KINDS.length);
const TARGET_MS = 5000;

/** A node that is started again has the same address. */
class Site {
  /** The nodes that run, by their ports. */
  nodes = new Map();
  natsKills = 0;

  async open(t) {
    this.nats = await startNats({ servers: 3, config: 'http: "127.0.0.1:-1"' });
    this.cluster = new Cluster(this.nats, { lease: IS_LONG_RUN ? undefined : 1000 });
    t.after(async () => {
      for (const node of this.cluster.nodes) node.process.kill("SIGKILL");
      await this.nats.stop();
    });
    this.ports = await freePorts(3);
    for (const port of this.ports) await this.startNode(port);
  }

  async startNode(port) {
    const listen = ["--listen", `127.0.0.1:${port}`];
    this.nodes.set(port, await this.cluster.startNode(EMPTY_SPACE, ...listen));
  }

  /** Of all nodes, starting with that one. */
  addressesFrom(index) {
    return this.ports.map((_, i) => `127.0.0.1:${this.ports[(index + i) % 3]}`);
  }

  async untilWell() {
    const urls = [
      ...this.nats.servers.map((server) => `${monitorOf(server)}/healthz`),
      ...[...this.nodes.values()].map((node) => `${node.url}/readyz`),
    ];
    for (const url of urls) await eventually(`${url} is well`, async () => (await fetch(url)).ok);
  }

  async journalLeader() {
    const name = await journalLeader(this.nats.servers[0], this.cluster, "default");
    return this.nats.servers.find((each) => each.name === name);
  }
}

const monitorOf = (server) => `http://${/http monitor on (\S+)/.exec(server.log)[1]}`;

const isFrozen = (node) => /\) T /.test(readFileSync(`/proc/${node.process.pid}/stat`, "utf8"));

async function freeze(node) {
  node.process.kill("SIGSTOP");
  await eventually("it has stopped", () => isFrozen(node));
}

/** Commands that a frozen owner finds when it wakes, after its successor has started. */
async function assertAcknowledgesNothing(node, stale) {
  assert.ok(isFrozen(node), "something else has thawed it");
  for (let seq = 1; seq <= 20; seq++) stale.send({ seq, spawn: ball({ name: "stale" }) });
  node.process.kill("SIGCONT");
  await eventually("it closes its client", () => stale.socket.readyState === stale.socket.CLOSED);
  assert.equal((await stale.closed).code, 1012);
  assert.deepEqual(
    stale.received("reply").filter(({ error }) => !error),
    [],
  );
}

/** Each gives its name, `strike`, and `mend` for when the world runs again. */
const FAULTS = {
  kill: (site, owner) => ({
    name: "the owner is killed",
    strike: () => crash(owner),
    mend: () => site.startNode(owner.port),
  }),

  async freeze(_, owner) {
    const stale = await owner.connect({ query: { quiet: "true" } });
    return {
      name: "the owner is frozen",
      strike: () => freeze(owner),
      mend: () => assertAcknowledgesNothing(owner, stale),
    };
  },

  async nats(site) {
    const leader = await site.journalLeader();
    const victim = [leader, ...site.nats.servers.filter((each) => each !== leader)][
      site.natsKills++ % 3
    ];
    return {
      name: `a NATS server that ${victim === leader ? "leads" : "follows"} the journal is killed`,
      strike: () => victim.kill(),
      mend: () => victim.start(),
    };
  },

  async freezeNats(site) {
    const leader = await site.journalLeader();
    return {
      name: "a NATS server that leads the journal is frozen",
      strike: () => freeze(leader),
      mend: () => leader.process.kill("SIGCONT"),
    };
  },
};

/** Until the world has taken a change, and has ticked after it. */
async function untilRunning(probe) {
  const change = () => probe.request("setGravity", { gravity: [0] }).catch(passOverUnavailable);
  const { tick } = await eventually("a change is taken", change);
  await eventually("the world ticks", async () => (await probe.getState()).tick > tick);
}

function passOverUnavailable(error) {
  if (error.code !== "UNAVAILABLE") throw error;
}

async function playRound(site, workers, kind) {
  await site.untilWell();
  const owner = await site.cluster.ownerOf("default");
  const others = [...site.nodes.values()].filter((node) => node !== owner).map(({ url }) => url);
  const probe = await connect(others, { quiet: true, resumeMs: 60_000 });
  try {
    const fault = await FAULTS[kind](site, owner);
    for (const worker of workers) worker.longestWait = 0;
    for (const worker of workers) worker.start(4, 15);
    await sleep(100 + (IS_LONG_RUN ? 1500 : 100) * Math.random());
    const start = performance.now();
    await fault.strike();
    await untilRunning(probe);
    const outage = performance.now() - start;
    await fault.mend();
    await Promise.all(workers.map((worker) => worker.check()));
    assert.ok(!(await probe.getScene()).bodies.some(({ name }) => name === "stale"));
    return { name: fault.name, outage, wait: Math.max(...workers.map((each) => each.longestWait)) };
  } finally {
    probe.close();
  }
}

test(`every acknowledged command is applied once through ${ROUNDS} faults`, async (t) => {
  const site = new Site();
  await site.open(t);
  const workers = [];
  t.after(() => workers.map((worker) => worker.close()));
  for (let i = 0; i < 6; i++) workers.push(await Worker.hire(`w${i}`, site.addressesFrom(i)));

  const rounds = [];
  try {
    while (rounds.length < ROUNDS) {
      rounds.push(await playRound(site, workers, KINDS[rounds.length % KINDS.length]));
      const { name, outage } = rounds.at(-1);
      if (IS_LONG_RUN) console.log(`${rounds.length}: ${name}: ${Math.round(outage)} ms`);
    }
  } catch (error) {
    for (const node of site.cluster.nodes.slice(-4)) t.diagnostic(`${node.name}: ${node.stderr}`);
    throw error;
  }

  for (const name of new Set(rounds.map((round) => round.name))) {
    const alike = rounds.filter((round) => round.name === name);
    const [outages, waits] = ["outage", "wait"].map((key) => alike.map((round) => round[key]));
    t.diagnostic(`${name}, ${alike.length} times: the world runs again after ${spreadOf(outages)}`);
    t.diagnostic(`  the slowest reply of a round: ${spreadOf(waits)}`);
  }
  const [acknowledged, refused] = ["acknowledged", "refused"].map((key) => sumOf(workers, key));
  t.diagnostic(`${acknowledged} commands acknowledged, ${refused} refused as UNAVAILABLE`);
  assert.ok(workers.every((worker) => worker.acknowledged > 0));
  if (IS_LONG_RUN)
    assert.deepEqual(
      rounds.filter(({ outage }) => outage >= TARGET_MS),
      [],
    );
});
