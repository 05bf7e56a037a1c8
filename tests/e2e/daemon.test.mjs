import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { BinaryWriter } from "@bufbuild/protobuf/wire";
import { rotorwire, scenePath, serve, startDaemon } from "../support/daemon.mjs";
import { eventually, fetchFrom, floating } from "./support.mjs";

test("the viewer is served from inside the program, under a content security policy", async (t) => {
  const daemon = await serve(t, {});
  const page = await fetchFrom(daemon, "/?world=default");
  assert.match(page.headers["content-type"], /^text\/html/);
  assert.match(page.headers["content-security-policy"], /default-src 'none'; script-src 'self'/);
  const links = [...page.body.matchAll(/(?:src|href)="(?:\.\/)?([\w.-]+)"/g)];
  assert.ok(links.length >= 2);
  for (const [, name] of links) {
    const { status, headers, body } = await fetchFrom(daemon, `/${name}`);
    assert.deepEqual([status, Buffer.byteLength(body)], [200, Number(headers["content-length"])]);
  }
  const head = await fetchFrom(daemon, "/", { method: "HEAD" });
  assert.deepEqual([head.status, head.body], [200, ""]);
  assert.equal((await fetchFrom(daemon, "/missing")).status, 404);
  assert.equal((await fetchFrom(daemon, "/", { method: "POST" })).status, 405);
});

test("the viewer's files come compressed to those who take that, and only once", async (t) => {
  const daemon = await serve(t, {});
  const ask = (headers, path = "/viewer.js") => fetchFrom(daemon, path, { headers });
  const plain = await ask({});
  const gzip = { "accept-encoding": "br, GZIP;q=0.5" };
  const [packed] = await once(get(`${daemon.url}/viewer.js`, { headers: gzip }), "response");
  const bytes = Buffer.concat(await packed.toArray());
  assert.equal(packed.headers["content-encoding"], "gzip");
  assert.equal(packed.headers.vary, "Accept-Encoding");
  assert.equal(String(gunzipSync(bytes)), plain.body);
  assert.ok(bytes.length < plain.body.length / 3);
  for (const [list, coding] of [["*", "gzip"], ["gzip; q=0, *"], ["identity"], ["br, gzipped"]]) {
    assert.equal(
      (await ask({ "accept-encoding": list })).headers["content-encoding"],
      coding,
      list,
    );
  }

  const { etag } = plain.headers;
  assert.match(etag, /^"\w+"$/);
  for (const tags of [etag, `"other", W/${etag}`, "*"]) {
    const { status, headers, body } = await ask({ "if-none-match": tags });
    assert.deepEqual([status, headers.etag, body], [304, etag, ""]);
  }
  assert.equal((await ask({ ...gzip, "if-none-match": packed.headers.etag })).status, 304);
  assert.equal((await ask({ "if-none-match": packed.headers.etag })).body, plain.body);
  assert.equal((await ask({ "if-none-match": etag }, "/decoder.js")).status, 200);
});

test("an offer of HTTP/2, as from curl --http2, is answered in HTTP/1.1", async (t) => {
  const daemon = await serve(t, {});
  const headers = {
    connection: "Upgrade, HTTP2-Settings",
    upgrade: "h2c",
    "http2-settings": "AAMAAABkAAQCAAAAAAIAAAAA",
  };
  for (const path of ["/healthz", "/readyz", "/viewer.js", "/missing"]) {
    const [offered, usual] = [
      await fetchFrom(daemon, path, { headers }),
      await fetchFrom(daemon, path),
    ];
    assert.deepEqual(offered, usual);
  }
});

test("a 64-bit number in JSON is read exactly, in any form and in quotes or not", async (t) => {
  const client = await (await serve(t, {}, "--paused")).connect({ json: true });
  const schedule = (tick) => {
    client.socket.send(
      `{"seq": 1e0, "schedule": {"tick": ${tick}, "commands": [{"addLayer": "a"}]}}`,
    );
    return client.next("reply");
  };
  for (const [text, exact] of [
    ["1e18", "1000000000000000000"],
    ['"1e18"', "1000000000000000000"],
    ["9007199254740993.0", "9007199254740993"],
    ['"1.000000000000000001E+18"', "1000000000000000001"],
  ]) {
    const { id, error } = await schedule(text);
    assert.equal(error, undefined);
    const { checkpoint } = await client.command({ save: {} });
    const varint = new BinaryWriter().uint64(exact).finish();
    assert.ok(Buffer.from(checkpoint, "base64").includes(varint), text);
    await client.command({ cancel: id });
  }
  for (const text of ["2e19", "1e-400", '"4503599627370496.5"']) {
    assert.match((await schedule(text)).error.message, /tick.*must be a whole number/);
  }
});

test("a foreign Origin or Host is refused", async (t) => {
  const daemon = await serve(t, {});
  const foreign = `foreign.example:${daemon.port}`;
  for (const headers of [
    { origin: `http://${foreign}` },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { origin: `${daemon.url}${"0".repeat(2000)}` },
    { host: foreign },
    { host: foreign, origin: `http://${foreign}` },
  ]) {
    await assert.rejects(daemon.connect({ headers }), /403/, JSON.stringify(headers));
  }
  assert.equal((await fetchFrom(daemon, "/", { headers: { host: foreign } })).status, 403);
  await daemon.connect({ headers: { origin: daemon.url, cookie: `a=${"b".repeat(8000)}` } });
});

test("a page is told why it is refused, and the log quotes each cause's first header", async (t) => {
  const daemon = await serve(t, {});
  const protocols = ["rotorwire"];
  for (const origin of ["https://game.example\u00ff", "https://second.example"]) {
    const page = daemon.open({ protocols, headers: { origin } });
    const reason = "pages of this Origin may not connect; see --allow-origin";
    assert.deepEqual([await page.closed, page.messages], [{ code: 4403, reason }, []]);
  }
  const { code, reason } = await daemon.open({ protocols, headers: { host: "lab.example" } })
    .closed;
  assert.deepEqual([code, reason.endsWith("--allow-host")], [4403, true]);
  await eventually(() => daemon.stderr.includes("--allow-host"));
  const [first, second, ...rest] = daemon.stderr.trim().split("\n");
  assert.match(first, /warning: turned 127.0.0.1 away for "https:..game.example\\xff": pages/i);
  assert.match(second, /warning: turned 127.0.0.1 away for "lab.example": the Host/);
  assert.deepEqual(rest, []);
});

test("the operator can allow other origins and hosts", async (t) => {
  const origins = ["--allow-origin=https://A.example/, http://b.example:81", "--allow-origin"];
  const rest = ["http://c.example", "--allow-host=lab.example", "--anonymous=viewer"];
  const daemon = await serve(t, {}, ...origins, ...rest);
  for (const origin of ["https://a.example", "http://b.example:81", "http://c.example"]) {
    await daemon.connect({ headers: { origin } });
  }
  await daemon.connect({ headers: { host: "lab.example", origin: "https://lab.example" } });
  for (const headers of [
    { origin: "http://a.example" },
    { origin: "https://a.example.other.example" },
    { origin: "http://b.example" },
    { origin: "null" },
    { host: "other.lab.example" },
  ]) {
    await assert.rejects(daemon.connect({ headers }), /403/, JSON.stringify(headers));
  }
  const open = await serve(t, {}, "--allow-origin=*", "--anonymous=viewer");
  await open.connect({ headers: { origin: "https://any.example" } });
});

test("a bad query is refused with a status", async (t) => {
  const daemon = await serve(t, {});
  await assert.rejects(daemon.connect({ query: { world: "nowhere" } }), /404/);
  await assert.rejects(daemon.connect({ query: { format: "xml" } }), /400/);
  await assert.rejects(daemon.connect({ query: { name: "x".repeat(65) } }), /400/);
  await daemon.connect({ query: { world: "default", token: "unused", name: "x".repeat(64) } });
});

test("a text frame is answered in JSON, and the rest stays binary", async (t) => {
  const client = await (await serve(t, floating(1))).connect();
  const frames = new Set();
  client.socket.on("message", (_, isBinary) => {
    frames.add(`${Object.keys(client.messages.at(-1))} ${isBinary}`);
  });
  client.json = true;
  await client.state();
  await client.next("snapshot");
  assert.deepEqual([...frames].sort(), ["reply false", "snapshot true"]);
});

test("a reply is not left behind when a pong takes its turn at the socket", async (t) => {
  // With no snapshots and no pings of the daemon's, nothing else would bring it out.
  const daemon = await serve(t, {}, "--paused", "--peer-timeout", "0");
  const client = await daemon.connect({ query: { quiet: true } });
  let pongs = 0;
  client.socket.on("pong", () => pongs++);
  for (let round = 0; round < 500; round++) {
    const reply = client.command({ getState: {} });
    for (let i = 0; i < round % 8; i++) client.socket.ping("?");
    await reply;
  }
  assert.equal(client.received("reply").length, 500);
  assert.ok(pongs > 0);
});

test("a busy port is a clear error", async (t) => {
  const { port } = await serve(t, {});
  const result = rotorwire("serve", scenePath({}), "--listen", `127.0.0.1:${port}`);
  assert.deepEqual([result.status, result.stdout], [1, ""]);
  assert.match(result.stderr, new RegExp(`port ${port} .*address already in use.*--listen`));
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`${signal} stops the daemon in the middle of its work, and tells clients why`, async () => {
    const daemon = await startDaemon(floating(10), "--paused");
    const [stepper, deaf] = [await daemon.connect(), await daemon.connect()];
    deaf.socket.pause();
    stepper.send({ step: { ticks: 100_000_000 } });
    for (let i = 0; i < 300; i++) stepper.send({ getState: {} });
    await stepper.next("snapshot", ({ tick }) => tick);
    await daemon.stop(signal);
    assert.deepEqual(await stepper.closed, { code: 1001, reason: "the server is shutting down" });
    assert.equal(daemon.stderr, "");
  });
}
