import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  binary,
  rotorwire,
  scenePath,
  scratchFile,
  serve,
  startDaemon,
  startProgram,
} from "../support/daemon.mjs";
import { ball, eventually, fetchFrom, floating, metric } from "./support.mjs";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const promtool = [inRepository("build/tools/promtool"), "promtool"].find(
  (path) => existsSync(path) || !spawnSync(path, ["--version"]).error,
);

test("flags win over the environment, and that over the file, however it was saved", async () => {
  const text = [
    "\ufeff# as an editor may leave it",
    `scene = "${scenePath(floating(2))}"`,
    "",
    "[network]",
    "  listen = 127.0.0.1:0   # any port",
    "  max_connections=5  ",
    "; allow-origin = *",
    "allow-origin = https://file.example",
    "paused = Yes",
  ].join("\r\n");
  const [utf8, utf16] = ["utf8", "utf16le"].map((as) => scratchFile("conf", Buffer.from(text, as)));
  const env = { ROTORWIRE_CONFIG: utf8, ROTORWIRE_MAX_CONNECTIONS: "6", ROTORWIRE_PAUSED: "false" };
  const flags = [scenePath(floating(3)), "--max-connections=7", "--allow-origin=https://x.example"];
  for (const [args, launch, expected] of [
    [["--config", utf16], {}, [5, 2, true, true]],
    [[], { env }, [6, 2, false, true]],
    [flags, { env }, [7, 3, false, false]],
  ]) {
    const daemon = await startProgram(["serve", ...args], launch);
    const { scene, paused = false } = (await daemon.connect()).welcome;
    const page = daemon.connect({ headers: { origin: "https://file.example" } });
    const allowed = await page.then(Boolean, () => false);
    const most = await metric(daemon, "max_clients");
    await daemon.stop();
    assert.deepEqual([most, scene.bodies.length, paused, allowed], expected);
  }
});

test("token finds the data folder in the config file", () => {
  const data = scratchFile("data");
  const config = scratchFile("conf", `listen = 127.0.0.1:0\ndata = ${data}\n`);
  assert.equal(rotorwire("token", "create", "--role=viewer", "--config", config).status, 0);
  assert.match(rotorwire("token", "list", "--data", data).stdout, /viewer/);
});

test("a bad setting is named, with its place", () => {
  for (const [text, message] of [
    ["\nmax-conections = 1", /conf:2: no setting "max-conections"; did you mean max-connections\?/],
    ["max-connections = 0", /conf:1: max-connections must be from 1 to/],
    ["#\n\npaused", /conf:3: expected NAME = VALUE/],
    ["max-buffered = 1 TB", /max-buffered must be from 1 MiB to .* but is "1 TB"/],
    ["reset-every = soon", /reset-every must be from 0 to \d+ seconds/],
    ["log-level = loud", /must be debug, info, warning or error/],
    ["trusted-proxy = ::1, 10.0.0.0/33", /addresses or ranges.* but is "10.0.0.0\/33"/],
    ["allow-origin = example.org", /must be origins/],
    ["allow-host = example.org:80", /must be names without ports/],
    ["frame-key = short", /frame-key must have at least 16 characters/],
    ["config = other", /no setting "config"/],
    ["paused = true\0", /conf: the file is not text/],
    ["#".repeat(65537), /conf: the file is larger than the limit of 64 KiB/],
    [`${"#".repeat(65535)}\n`, /serve needs a scene file/],
    ["", /serve needs a scene file/],
  ]) {
    const result = rotorwire("serve", "--max-connections=1", "--config", scratchFile("conf", text));
    assert.deepEqual([result.status, result.stdout], [2, ""]);
    assert.match(result.stderr, message);
  }
  assert.match(rotorwire("serve", "--config=absent").stderr, /absent: cannot read the file/);
  const env = { ...process.env, ROTORWIRE_THREADS: "many" };
  assert.match(String(spawnSync(binary, ["serve"], { env }).stderr), /ROTORWIRE_THREADS must be/);
});

test("the guide gives every limit, with the default that the program has", () => {
  const guide = readFileSync(inRepository("docs/operating.md"), "utf8").replaceAll(/,(?=\d)/g, "");
  const help = rotorwire("serve", "--help").stdout;
  const limits = [...help.matchAll(/^ +(--max-\S+|\S+-timeout|\S+-rate) .*default (.*)$/gm)];
  assert.ok(limits.length > 15);
  for (const [, flag, value] of limits) {
    assert.match(guide, new RegExp(`^\\| \`${flag}\` \\| ${value}( s)? \\|`, "m"));
  }
});

test("health and readiness need no token and no known name", async (t) => {
  const daemon = await serve(t, {}, "--anonymous=none");
  for (const [path, text] of [
    ["/healthz", "ok\n"],
    ["/readyz", "ready\n"],
  ]) {
    const { status, body } = await fetchFrom(daemon, path, { headers: { host: "probe.example" } });
    assert.deepEqual([status, body], [200, text]);
  }
});

test("the metrics count what happened", async (t) => {
  const daemon = await serve(t, floating(3));
  const client = await daemon.connect({ json: true });
  const message = JSON.stringify({ seq: 9, remove: { body: 99 } });
  client.socket.send(message);
  await client.next("reply");
  await eventually(async () => (await metric(daemon, "tick_duration_seconds_count")) > 1);
  for (const [name, value] of Object.entries({
    worlds: 1,
    bodies: 3,
    'clients{role="admin"}': 1,
    'clients{role="viewer"}': 0,
    connections_total: 1,
    commands_total: 1,
    'refused_commands_total{code="not_found"}': 1,
    received_bytes_total: message.length,
  })) {
    assert.equal(await metric(daemon, name), value, name);
  }
  assert.ok((await metric(daemon, "tick_duration_seconds_sum")) > 0);
  assert.ok((await metric(daemon, 'tick_lateness_seconds_bucket{le="+Inf"}')) > 0);
  const { body } = await fetchFrom(daemon, "/viewer.js");
  assert.ok((await metric(daemon, "sent_bytes_total")) > body.length);
  await t.test("as promtool wants them", { skip: !promtool && "promtool is missing" }, async () => {
    const input = (await fetchFrom(daemon, "/metrics")).body;
    const result = spawnSync(promtool, ["check", "metrics"], { input, encoding: "utf8" });
    assert.deepEqual([result.status, result.stdout + result.stderr], [0, ""]);
  });
});

test("the log can be JSON lines, in which any text stays text", async () => {
  const daemon = await startDaemon({}, "--log-format=json", "--log-level=info");
  await daemon.connect();
  await daemon.stop();
  const entries = daemon.stderr.trimEnd().split("\n").map(JSON.parse);
  const { time, ...joined } = entries.find(({ world }) => world);
  assert.equal(new Date(time).toISOString(), time);
  assert.deepEqual(joined, {
    level: "info",
    world: "default",
    message: "127.0.0.1 joined as admin",
  });
  assert.ok(entries.some(({ message }) => message === "stopping on SIGTERM"));
  const failed = JSON.parse(rotorwire("serve", 'a"\\\n\x1bé', "--log-format=json").stderr);
  assert.equal(failed.level, "error");
  assert.match(failed.message, /^a"\\\\x0a\\x1bé: cannot read the file/);
});

test("a stop answers every command that it keeps, and then says why", async (t) => {
  const flags = ["--paused", "--data", scratchFile("data")];
  const daemon = await startDaemon({}, ...flags);
  const client = await daemon.connect({ json: true });
  for (let i = 0; i < 1000; i++) client.send({ spawn: ball({ position: [2 * i] }) });
  await client.next("reply");
  await daemon.stop();
  assert.deepEqual(await client.closed, { code: 1001, reason: "the server is shutting down" });
  const { bodies } = await (await (await serve(t, {}, ...flags)).connect()).state();
  assert.deepEqual(
    bodies.map(({ id }) => id),
    client.received("reply").flatMap(({ id }) => id ?? []),
  );
});

test("a supervisor hears of the start and the stop, and its SIGHUP does no harm", async () => {
  const path = scratchFile("notify");
  const script = `import socket, sys
listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
listener.bind(sys.argv[1])
listener.settimeout(60)
print("bound")
for _ in range(2): print(listener.recv(99).decode())`;
  const supervisor = spawn("python3", ["-uc", script, path]);
  const lines = createInterface({ input: supervisor.stdout })[Symbol.asyncIterator]();
  await lines.next();
  const daemon = await startProgram(["serve", scenePath({}), "--listen=127.0.0.1:0"], {
    env: { NOTIFY_SOCKET: path },
    under: ["setsid"],
  });
  assert.equal((await lines.next()).value, "READY=1");
  daemon.process.kill("SIGHUP");
  await daemon.connect();
  await daemon.stop();
  assert.equal((await lines.next()).value, "STOPPING=1");
});
