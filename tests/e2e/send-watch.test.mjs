import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { binary, rotorwire, scenePath, serve, startDaemon } from "../support/daemon.mjs";
import { ball, floating, ground, run, tickOf, tumble } from "./support.mjs";

function send(daemon, ...args) {
  const result = rotorwire("send", "--server", daemon.url, ...args);
  assert.equal(result.status, 0, result.stderr);
  return JSON.parse(result.stdout);
}

test("send takes a message, a name and its value, or the standard input", async (t) => {
  const daemon = await serve(t, floating(1));
  const paused = tickOf(send(daemon, "pause"));
  assert.equal(send(daemon, JSON.stringify({ spawn: ball({ position: [5] }) })).id, 2);
  send(daemon, "add_layer", 'a "b"');
  send(daemon, "setLayer", '{"body": 2, "layer": "a \\"b\\""}');
  const input = '\ufeff{"ticks": 7} // a week\r\n';
  const args = ["send", `--server=localhost:${daemon.port}`, "step", "-"];
  assert.equal(spawnSync(binary, args, { input }).status, 0);
  const { state } = send(daemon, "getState");
  assert.deepEqual([state.tick, state.bodies[1].layer], [String(paused + 7), 'a "b"']);
});

test("send creates a world from a file, and steps it", async (t) => {
  const daemon = await serve(t, {});
  send(daemon, "createWorld", '{"name": "w.1", "paused": true}', "--scene", scenePath(tumble()));
  assert.deepEqual(send(daemon, "--world=w.1", "step", '{"ticks": 30}').state, run(tumble(), 30));
  send(daemon, "--world=w.1", "reset", "--scene", scenePath(floating(10_000)));
  assert.equal(send(daemon, "--world=w.1", "getState").state.bodies.length, 10_000);
});

test("send fails with the cause", async () => {
  const daemon = await startDaemon({});
  const assertFails = (args, message) => {
    const result = rotorwire("send", "--server", daemon.url, ...args);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, message);
  };
  assertFails(["getstat"], /did you mean "getState"/);
  assertFails(["remove", '{"body": 7}'], /remove\.body.*7/);
  assertFails(["ack", "1"], /no reply/);
  assertFails(["getState", "--scene", scenePath({})], /--scene is for createWorld and reset/);
  assertFails(["getState", "--world", "nowhere"], /there is no world nowhere/);
  await daemon.stop();
  assertFails(["getState"], new RegExp(`${daemon.port}: cannot connect`));
});

test("watch prints JSON lines, and stops after --count", async (t) => {
  const daemon = await serve(t, floating(1));
  const result = rotorwire("watch", "--server", daemon.url, "--rate=60", "--count=4");
  const lines = result.stdout.trimEnd().split("\n");
  assert.equal(result.status, 0, result.stderr);
  assert.deepEqual(
    lines.flatMap((line) => Object.keys(JSON.parse(line))),
    ["welcome", "snapshot", "snapshot", "snapshot"],
  );
});

test("watch ends quietly when its reader does", async (t) => {
  const watcher = spawn(binary, ["watch", "--server", (await serve(t, floating(1))).url]);
  watcher.stdout.destroy();
  assert.equal(String(await watcher.stderr.toArray()), "");
});

test("watch shows events and presence as they happen, and says why it was closed", async () => {
  const daemon = await startDaemon({ bodies: [ground, ball({ position: [0, 1] })] }, "--paused");
  const args = [
    "watch",
    "--server",
    daemon.url,
    "--rate=0",
    "--events",
    "--presence",
    "--name=é w",
  ];
  const watcher = spawn(binary, args);
  const [stderr, closed] = [watcher.stderr.toArray(), once(watcher, "close")];
  const kinds = new Set();
  for await (const line of createInterface({ input: watcher.stdout })) {
    const message = JSON.parse(line);
    kinds.add(Object.keys(message)[0]);
    if (!message.presence?.you) continue;
    assert.deepEqual(message.presence.joined, [{ id: 1, name: "é w", role: "ADMIN" }]);
    send(daemon, "step", '{"ticks": 60}');
    await daemon.stop();
  }
  assert.deepEqual([...kinds], ["welcome", "presence", "events"]);
  assert.equal((await closed)[0], 1);
  assert.match(String(await stderr), /closed: the server is shutting down/);
});
