// Each limit of the network side, just under and just over. 127.0.0.2 and up stand for strangers.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { createToken, scenePath, scratchFile, serve, startProgram } from "../support/daemon.mjs";
import {
  dial,
  eventually,
  fetchFrom,
  floating,
  metric,
  sendAtOnce,
  turnedAway,
} from "./support.mjs";

const REQUEST = "GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
const cheap = { subscribe: { rate: 0 } };
const quietly = { json: true, query: { quiet: true } };
const admitted = (daemon, options) => eventually(() => daemon.connect(options).catch(() => {}));

async function isAnswered({ socket, answer }) {
  socket.write(REQUEST);
  return (await answer).startsWith("HTTP/1.1 200");
}

function serveAnyRole(t, ...args) {
  const data = scratchFile("data");
  const roles = ["viewer", "player", "admin"];
  const tokens = Object.fromEntries(roles.map((role) => [role, createToken(data, role)]));
  const flags = ["--data", data, "--metrics-role=none", ...args];
  return serve(t, {}, ...flags).then((daemon) => ({ daemon, tokens }));
}

describe("limits", { concurrency: true }, () => {
  test("connections in all, while health checks are still answered", async (t) => {
    const daemon = await serve(t, {}, "--max-connections=2");
    const [first] = [await daemon.connect(), await daemon.connect()];
    await assert.rejects(daemon.connect(), /503/);
    assert.deepEqual(await daemon.open({ protocols: ["rotorwire"] }).closed, {
      code: 1013,
      reason: "the server has its limit of connections",
    });
    assert.equal((await fetchFrom(daemon, "/healthz")).status, 200);
    assert.equal(await turnedAway(daemon, "connections"), 2);
    first.close();
    await admitted(daemon);
    await eventually(() => daemon.stderr);
    assert.match(daemon.stderr, /^rotorwire: warning: turned 127.0.0.1 away: .*connections.*\n$/);
  });

  test("connections from one address, except this machine's own", async (t) => {
    const daemon = await serve(t, {}, "--max-connections-per-address=2", "--anonymous=viewer");
    const stranger = { localAddress: "127.0.0.2" };
    const [first] = [await daemon.connect(stranger), await daemon.connect(stranger)];
    await assert.rejects(daemon.connect(stranger), /429/);
    const headers = { "x-forwarded-for": "192.0.2.1" };
    await assert.rejects(daemon.connect({ ...stranger, headers }), /429/);
    await daemon.connect({ localAddress: "127.0.0.3" });
    for (let i = 0; i < 3; i++) await daemon.connect();
    first.close();
    await admitted(daemon, stranger);
  });

  test("behind a trusted proxy, by the forwarded address or its IPv6 prefix", async (t) => {
    const flags = ["--max-connections-per-address=1", "--trusted-proxy=127.0.0.1,10.0.0.0/8"];
    const daemon = await serve(t, {}, ...flags, "--anonymous=viewer");
    const from = (hops) => daemon.connect({ headers: { "x-forwarded-for": hops } });
    for (const hops of ["192.0.2.1", "192.0.2.2", "2001:db8:0:1::1", "2001:db8:0:2::1"]) {
      await from(hops);
    }
    for (const hops of [
      "192.0.2.1, 10.1.2.3",
      "192.0.2.3, 192.0.2.1",
      ["192.0.2.3", "192.0.2.1"],
      `${"127.0.0.1, ".repeat(1000)}192.0.2.1`,
      "2001:db8:0:1:ffff::2",
    ]) {
      await assert.rejects(from(hops), /429/, String(hops).slice(-40));
    }
  });

  test("handshakes in all: the oldest gives way", async (t) => {
    const daemon = await serve(t, {}, "--max-handshakes=2", "--handshake-timeout=300");
    const client = await daemon.connect();
    const [oldest, second, third] = [await dial(daemon), await dial(daemon), await dial(daemon)];
    assert.equal(await oldest.answer, "");
    assert.deepEqual([await isAnswered(second), await isAnswered(third)], [true, true]);
    await client.state();
  });

  test("handshakes from one address", async (t) => {
    const daemon = await serve(t, {}, "--max-handshakes-per-address=2", "--handshake-timeout=300");
    const callers = [];
    for (const last of [2, 2, 2, 3, 1, 1, 1]) callers.push(await dial(daemon, `127.0.0.${last}`));
    assert.equal(await callers.splice(2, 1)[0].answer, "");
    for (const caller of callers) assert.ok(await isAnswered(caller));
  });

  test("the size of a request's headers", async (t) => {
    const daemon = await serve(t, {});
    const withCookie = (size) => daemon.connect({ headers: { cookie: "a".repeat(size) } });
    await assert.rejects(withCookie(32 << 10));
    await withCookie(31 << 10);
  });

  test("message size, by role", async (t) => {
    const { daemon, tokens } = await serveAnyRole(t, "--max-admin-message=2M");
    for (const [role, limit, words] of [
      ["viewer", 64 << 10, "64 KiB"],
      ["player", 1 << 20, "1 MiB"],
      ["admin", 2 << 20, "2 MiB"],
    ]) {
      const client = await daemon.connect({ ...quietly, token: tokens[role] });
      const errorFor = async (size) => {
        client.socket.send(JSON.stringify({ seq: size, ...cheap }).padEnd(size));
        return (await client.next("reply", ({ seq }) => seq === size)).error;
      };
      const message = `the message is larger than the size limit of ${words} for ${role}s`;
      assert.deepEqual(await errorFor(limit + 1), { code: "LIMIT", message });
      assert.equal(await errorFor(limit), undefined);
    }
    assert.equal(await metric(daemon, "oversized_messages_total"), 3);
  });

  test("the command rate slows a player down, loses nothing, and spares admins", async (t) => {
    const { daemon, tokens } = await serveAnyRole(t, "--command-rate=4");
    const slowdownsAfter = async (role, count) => {
      const client = await daemon.connect({ ...quietly, token: tokens[role] });
      await sendAtOnce(client, count, cheap);
      assert.equal(client.received("reply").length, count);
      return metric(daemon, "slowdowns_total");
    };
    assert.equal(await slowdownsAfter("admin", 1000), 0);
    assert.equal(await slowdownsAfter("player", 4), 0);
    assert.equal(await slowdownsAfter("player", 5), 1);
    const start = performance.now();
    await slowdownsAfter("viewer", 9);
    assert.ok(performance.now() - start >= 1000);
  });

  test("buffered memory: the client with the most in it goes", async (t) => {
    const daemon = await serve(t, {}, "--max-buffered=1M");
    const [large, small] = [await daemon.connect(quietly), await daemon.connect(quietly)];
    const begin = (client, size) => client.socket.send(" ".repeat(size), { fin: false });
    begin(large, 700 << 10);
    begin(small, 323 << 10);
    await eventually(async () => (await metric(daemon, "buffered_bytes")) >= 1023 << 10);
    assert.equal(await turnedAway(daemon, "buffers"), 0);
    begin(small, 2 << 10);
    assert.equal((await large.closed).code, 1013);
    await small.command(cheap);
  });

  test("buffered memory: replies that are not read count too", async (t) => {
    const daemon = await serve(t, floating(1000), "--paused", "--max-buffered=4M");
    const [deaf, other] = [await daemon.connect(quietly), await daemon.connect(quietly)];
    deaf.socket.pause();
    for (let i = 0; i < 80; i++) deaf.send({ getState: {} });
    await eventually(() => turnedAway(daemon, "buffers"));
    await eventually(async () => (await metric(daemon, "buffered_bytes")) < 1 << 20);
    await other.state();
  });

  test("buffered memory: commands whose senders have gone keep newcomers out", async (t) => {
    const { daemon, tokens } = await serveAnyRole(t, "--paused", "--max-buffered=1M");
    const admin = { ...quietly, token: tokens.admin };
    const [stepper, waiter] = [await daemon.connect(admin), await daemon.connect(admin)];
    stepper.send({ step: { ticks: 100_000_000 } });
    await eventually(async () => (await waiter.state()).tick > 0);
    waiter.send({ step: { ticks: 1 } });
    // The last piece both passes the limit and ends the message: half of one would just be dropped.
    waiter.socket.send(JSON.stringify(cheap).padEnd(1023 << 10), { fin: false });
    await eventually(async () => (await metric(daemon, "buffered_bytes")) >= 1023 << 10);
    waiter.socket.send(" ".repeat(2 << 10));
    await eventually(async () => (await metric(daemon, "buffered_bytes")) >= 1025 << 10);
    await assert.rejects(daemon.connect({ token: tokens.player }), /503/);
    await daemon.connect(admin);
    stepper.close();
    await admitted(daemon, { token: tokens.player });
  });

  test("the limits shrink to the file descriptors that there are, and grow to the hard limit", async (t) => {
    const args = ["serve", scenePath({}), "--listen=127.0.0.1:0"];
    const daemon = await startProgram(args, { under: ["prlimit", "--nofile=70:80"] });
    t.after(() => daemon.stop());
    assert.equal(await metric(daemon, "max_clients"), 12);
    for (let i = 0; i < 12; i++) await daemon.connect();
    await assert.rejects(daemon.connect(), /503/);
    const callers = await Promise.all(Array.from({ length: 100 }, () => dial(daemon)));
    for (const { socket } of callers) socket.destroy();
    await eventually(() => fetchFrom(daemon, "/healthz").catch(() => {}));
    assert.equal(await turnedAway(daemon, "file_descriptors"), 0);
  });

  test("with no file descriptor left, callers are closed and not left for the loop to spin on", async (t) => {
    const daemon = await serve(t, {});
    const client = await daemon.connect();
    const { pid } = daemon.process;
    const limitTo = (most) => execFileSync("prlimit", [`--pid=${pid}`, `--nofile=${most}:`]);
    const open = new Set(readdirSync(`/proc/${pid}/fd`).map(Number));
    const free = Array.from({ length: 200 }, (_, i) => i).filter((each) => !open.has(each));
    for (const spare of [0, 1]) {
      limitTo(free[spare]);
      for (let i = 0; i < 3; i++) assert.equal(await (await dial(daemon)).answer, "");
      await client.state();
    }
    limitTo(200);
    await daemon.connect();
  });
});

// It runs alone, so that no other test holds up its prompt callers.
test("handshake time, which trickling does not extend", async (t) => {
  const daemon = await serve(t, {}, "--handshake-timeout=2");
  const client = await daemon.connect();
  const start = performance.now();
  const [slow, silent, prompt] = [await dial(daemon), await dial(daemon), await dial(daemon)];
  slow.socket.write("GET / HTTP/1.1\r\nCookie: ");
  const trickle = setInterval(() => slow.socket.write("a"), 50).unref();
  assert.ok(await isAnswered(prompt));
  assert.deepEqual([await slow.answer, await silent.answer], ["", ""]);
  clearInterval(trickle);
  assert.ok(performance.now() - start >= 2000);
  assert.equal(await turnedAway(daemon, "handshake_timeout"), 2);
  await client.state();
});
