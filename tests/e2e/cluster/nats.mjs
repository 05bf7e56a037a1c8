// How a cluster reaches NATS, and what it does when NATS fails.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import WebSocket from "ws";
import { certify } from "../../support/certificates.mjs";
import { eventually, freePorts, startBoth } from "../../support/cluster.mjs";
import { binary, Client, scenePath, scratchFile } from "../../support/daemon.mjs";
import { journalLeader } from "../../support/nats-client.mjs";
import { makeCredentials } from "../../support/nats-credentials.mjs";
import { assertRefused, ball, floating, namesOf } from "../support.mjs";

const execute = promisify(execFile);

/** No message may give away a secret, and the tests' all have this word in them. */
async function assertCannotJoin(url, args, message, status = 1) {
  const words = ["serve", scenePath({}), "--listen=127.0.0.1:0", "--cluster", url, ...args];
  await assert.rejects(execute(binary, words, { timeout: 60_000 }), ({ code, stderr }) => {
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /hush/);
    return code === status;
  });
}

async function assertServes(cluster) {
  const node = await cluster.startNode({}, "--log-level", "debug");
  await (await node.connect()).command({ spawn: ball() });
  const status = await cluster.run("cluster", "status");
  assert.match(status, /on 1 NATS server/);
  assert.doesNotMatch(node.stderr + status, /hush/);
}

const readiness = async (node) => (await fetch(`${node.url}/readyz`)).status;

const SCRIPT = fileURLToPath(new URL("../../../scripts/cluster", import.meta.url));

/** A folder and ports for scripts/cluster, which cleans up when the test ends. */
async function scriptedCluster(t) {
  const folder = scratchFile("cluster");
  const ports = await freePorts(9);
  const env = {
    ...process.env,
    ROTORWIRE_BIN: binary,
    ROTORWIRE_CLUSTER_DIR: folder,
    ROTORWIRE_CLUSTER_PORTS: `${ports[0]} ${ports[3]} ${ports[6]}`,
  };
  const script = async (...args) => (await execute(SCRIPT, args, { env })).stdout;
  t.after(() => script("clean"));
  return { script, env, folder, ports };
}

/** The servers that have synced a file after writing `text` to it, by the lines of strace -fy. */
function serversThatSynced(text, lines) {
  const written = new Set();
  const syncing = new Map();
  const servers = new Set();
  for (const line of lines) {
    const [, thread, call, file] = /^(\d+) +(?:<\.{3} )?(\w+)(?:\(\d+<(.*?)>)?/.exec(line) ?? [];
    if (call === "pwrite64" && line.includes(text)) written.add(file);
    if (call === "fsync" && file) syncing.set(thread, written.has(file) && file);
    if (call === "fsync" && line.endsWith("= 0") && syncing.get(thread))
      servers.add(/\/(nats\d)\//.exec(syncing.get(thread))[1]);
  }
  return servers;
}

export function testNats() {
  test("can lose the server that leads the journal, and no command is lost", async (t) => {
    const { nats, cluster } = await startBoth(t, { servers: 3 }, { lease: 0 });
    const nodes = await Promise.all([0, 1].map(() => cluster.startNode({}, "--paused")));
    const owner = await cluster.ownerOf("default");
    const client = await owner.connect();
    const leader = await journalLeader(nats.servers[0], cluster, "default");
    const names = Array.from({ length: 40 }, (_, i) => `ball ${i}`);
    for (const [i, name] of names.entries()) {
      const spawned = client.command({ spawn: ball({ name }) });
      if (i === 20) await nats.servers.find((server) => server.name === leader).kill();
      await spawned;
    }
    const other = nodes.find((node) => node !== owner);
    await eventually("the world moves", async () => {
      return (await cluster.attempt("cluster", "move", "default", other.name)).status === 0;
    });
    assert.deepEqual(await namesOf(await other.connect()), names);
    for (const node of nodes) assert.doesNotMatch(node.stderr, /has run out/);
  });

  test("can go away: changes are refused, and all goes on when it is back", async (t) => {
    const { nats, cluster } = await startBoth(t, { servers: 3 }, { lease: 0 });
    const nodes = [await cluster.startNode(floating(1)), await cluster.startNode({})];
    const client = await nodes[0].connect();
    await client.command({ createWorld: { name: "kept", scene: floating(3), paused: true } });
    // Restarted servers repeat the removal of this one, which must take nothing else with it.
    await client.command({ createWorld: { name: "deleted" } });
    await client.command({ deleteWorld: { name: "deleted" } });
    await client.command({ spawn: ball({ name: "before", position: [0, 5] }) });
    await nats.stop();
    for (const node of nodes)
      await eventually("readiness fails", async () => (await readiness(node)) === 503);
    for (const change of [{ spawn: ball({ name: "refused" }) }, { createWorld: { name: "w" } }])
      await assertRefused(client, change, "UNAVAILABLE", /NATS is unreachable/);
    await (await nodes[0].connect()).next("snapshot");

    await nats.start();
    for (const node of nodes)
      await eventually("readiness is back", async () => (await readiness(node)) === 200);
    await client.command({ spawn: ball({ name: "after", position: [0, 9] }) });
    await cluster.run("cluster", "export", scratchFile("data"));
    await cluster.move("default", nodes[1]);
    assert.deepEqual(await namesOf(await nodes[1].connect()), ["before", "after"]);
    for (const node of nodes) assert.doesNotMatch(node.stderr, /has run out/);
  });

  test("that is missing or unfit is a clear error", async (t) => {
    const { nats } = await startBoth(t, { jetstream: false });
    const { nats: single } = await startBoth(t);
    const closed = `127.0.0.1:${await freePorts(1)}`;
    await assertCannotJoin(`nats://me:hush@${closed}`, [], /NATS at 127.0.0.1:\d+: no server/);
    for (const url of [
      "",
      `http://me:hush@${closed}`,
      "nats://127.0.0.1:x",
      `${closed},,${closed}`,
    ])
      await assertCannotJoin(url, [], /--cluster/, url ? 1 : 2);
    await assertCannotJoin(nats.url, [], /has no JetStream/);
    await assertCannotJoin(nats.url.replace("nats", "tls"), [], /the server offers none/);
    await assertCannotJoin(single.url, ["--cluster-replicas", "3"], /cannot create .* replicas/);
    await assertCannotJoin(single.url, ["--cluster-name", "a.>"], /--cluster-name/);
    await assertCannotJoin(single.url, ["--cluster-ca", scratchFile("no")], /-ca.*cannot read/);
    await assertCannotJoin(single.url, ["--data", scratchFile("data")], /not both/, 2);
    await assertCannotJoin(single.url, ["--record", scratchFile("film")], /--record/, 2);
  });

  test("is shown a password, a token or a credentials file", async (t) => {
    const { config, file } = makeCredentials();
    const user = ["--cluster-user", "me", "--cluster-password"];
    for (const [demand, flags, right, wrong] of [
      ['authorization { user: me, password: "hush @,1" }', user, "hush @,1", "hush2"],
      ["authorization { token: hush1 }", ["--cluster-token"], "hush1", "hush2"],
      [config, ["--cluster-credentials"], file, makeCredentials().file],
    ]) {
      const { nats, cluster } = await startBoth(t, { config: demand }, { args: [...flags, right] });
      await assertCannotJoin(nats.url, [], /refuses the credentials, or wants some/);
      await assertCannotJoin(nats.url, [...flags, wrong], /refuses the credentials/);
      await assertServes(cluster);
    }
  });

  test("is reached over TLS, with a certificate on each side", async (t) => {
    const issuer = certify("root");
    const [server, client] = ["server", "client"].map((name) => certify(name, { issuer }));
    const tls = ({ cert, key }) =>
      `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${issuer.cert}", verify: true }`;
    const trust = ["--cluster-ca", issuer.cert];
    const proof = ["--cluster-cert", client.cert, "--cluster-key", client.key];
    const args = [...trust, ...proof];
    const { nats, cluster } = await startBoth(t, { config: tls(server) }, { args });
    await assertCannotJoin(nats.url, proof, /certificate/);
    await assertCannotJoin(nats.url, trust, /certificate/);
    await assertServes(cluster);
    const foreign = certify("server", { issuer, address: "127.0.0.2" });
    const { nats: impostor } = await startBoth(t, { config: tls(foreign) });
    await assertCannotJoin(impostor.url, args, /mismatch/);
  });

  test("has synced a change on most servers before its reply", async (t) => {
    const { env, ports } = await scriptedCluster(t);
    const trace = scratchFile("trace");
    const calls = ["-fy", "--seccomp-bpf", "-s4096", "-etrace=pwrite64,fsync,write,sendto"];
    const words = [...calls, "-o", trace, SCRIPT, "start", scenePath({}), "--paused"];
    const traced = execute("strace", words, { env });
    let output = "";
    traced.child.stdout.on("data", (text) => {
      output += text;
    });
    await Promise.race([traced, eventually("it has started", () => output.includes("export"))]);
    const socket = new WebSocket(`ws://127.0.0.1:${ports[0]}/ws?format=json`);
    const client = new Client(socket, true);
    await client.next("welcome");
    await client.command({ spawn: ball({ name: "witness" }) });
    await execute(SCRIPT, ["stop"], { env });
    await traced;
    const lines = readFileSync(trace, "utf8").split("\n");
    const reply = lines.findIndex((line) => line.includes('{\\"reply\\"'));
    assert.ok(reply > 0);
    assert.ok(serversThatSynced("witness", lines.slice(0, reply)).size >= 2);
  });

  test("and three nodes are started and stopped by scripts/cluster", async (t) => {
    const { script, folder, ports } = await scriptedCluster(t);
    assert.equal((await script("start", scenePath({}))).match(/listening on/g).length, 3);
    const pid = readFileSync(`${folder}/node1.pid`, "utf8");
    await script("start", scenePath({}));
    assert.equal(readFileSync(`${folder}/node1.pid`, "utf8"), pid);
    assert.equal((await script("status")).match(/ serving /g).length, 3);
    await script("stop");
    await assert.rejects(script("status"), /no server listens/);
    await assert.rejects(fetch(`http://127.0.0.1:${ports[2]}/readyz`));
  });
}
