import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { connect } from "node:tls";
import { certify, openssl } from "../support/certificates.mjs";
import { createToken, rotorwire, scenePath, scratchFile, serve } from "../support/daemon.mjs";
import {
  dial,
  eventually,
  fetchFrom,
  floating,
  metric,
  sendAtOnce,
  turnedAway,
} from "./support.mjs";

const root = certify("root");
const first = certify("first", { issuer: certify("intermediate", { issuer: root }) });

async function serveTls(t, scene, { cert, key }, ...args) {
  const daemon = await serve(t, scene, "--tls-cert", cert, "--tls-key", key, ...args);
  daemon.ca = readFileSync(root.cert);
  return daemon;
}

async function certificateOf(daemon, options) {
  const socket = connect({ host: "127.0.0.1", port: daemon.port, ca: daemon.ca, ...options });
  await once(socket, "secureConnect");
  const certificate = socket.getPeerCertificate();
  socket.destroy();
  return certificate;
}

test("the page and the socket are served over TLS, with the whole chain", async (t) => {
  const daemon = await serveTls(t, floating(1), first);
  assert.match(daemon.url, /^https:/);
  const script = await fetchFrom(daemon, "/viewer.js");
  assert.equal(Buffer.byteLength(script.body), Number(script.headers["content-length"]));
  await (await daemon.connect({ headers: { origin: daemon.url } })).next("snapshot");
  const expiry = Date.parse((await certificateOf(daemon, { maxVersion: "TLSv1.2" })).valid_to);
  assert.equal(await metric(daemon, "certificate_expiry_timestamp_seconds"), expiry / 1000);
  const old = { minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };
  await assert.rejects(certificateOf(daemon, old), /alert protocol version/);
  const plain = await dial(daemon);
  plain.socket.write("GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n");
  assert.doesNotMatch(await plain.answer, /HTTP/);
});

test("nothing sticks in TLS's buffers when either side is held back", async (t) => {
  const daemon = await serveTls(t, floating(3000), first, "--paused");
  const client = await daemon.connect({ json: true, query: { quiet: true } });
  await sendAtOnce(client, 5000, { subscribe: { rate: 0 } });
  assert.equal(client.received("reply").length, 5000);

  const expected = await client.state();
  const before = await metric(daemon, "commands_total");
  client.socket.pause();
  const states = Array.from({ length: 12 }, () => client.state());
  await eventually(async () => (await metric(daemon, "commands_total")) === before + 12);
  client.socket.resume();
  for (const state of await Promise.all(states)) assert.deepEqual(state, expected);
});

test("a client that passes the command rate within one TLS record is still served", async (t) => {
  const daemon = await serveTls(t, {}, first, "--anonymous=viewer", "--command-rate=1000");
  const client = await daemon.connect({ json: true, query: { quiet: true } });
  await sendAtOnce(client, 1300, { subscribe: { rate: 0 } });
  assert.equal(client.received("reply").length, 1300);
});

test("SIGHUP brings in a new pair and drops nobody, and a bad pair leaves the old one", async (t) => {
  const live = certify("old", { issuer: root });
  const renewed = certify("new", { issuer: root, kind: "rsa:2048" });
  const daemon = await serveTls(t, floating(1), live);
  const client = await daemon.connect();
  const nameOf = async () => (await certificateOf(daemon)).subject.CN;
  copyFileSync(renewed.cert, live.cert);
  daemon.process.kill("SIGHUP");
  await eventually(() => /old certificate stays in use: .* is not the key of/.test(daemon.stderr));
  assert.equal(await nameOf(), "old");
  copyFileSync(renewed.key, live.key);
  daemon.process.kill("SIGHUP");
  await eventually(async () => (await nameOf()) === "new");
  await client.state();
});

test("a pair that cannot be used is a clear error", () => {
  const [locked, expired] = [scratchFile("locked.pem"), scratchFile("expired.pem")];
  openssl("pkey", "-in", root.key, "-aes128", "-passout", "pass:word", "-out", locked);
  openssl("x509", "-in", root.cert, "-key", root.key, "-days", "-1", "-out", expired);
  for (const [cert, key, message] of [
    ["absent.pem", root.key, /cannot read absent\.pem: No such file/],
    [root.key, root.cert, /key\.pem is not a usable certificate in PEM/],
    [root.cert, locked, /locked\.pem is not a private key in PEM without a passphrase/],
    [root.cert, first.key, /key\.pem is not the key of the certificate/],
    [expired, root.key, /expired\.pem expired on \d{4}-/],
  ]) {
    const flags = ["--listen=127.0.0.1:0", "--tls-cert", cert, "--tls-key", key];
    const result = rotorwire("serve", scenePath({}), ...flags);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, message);
  }
  assert.match(rotorwire("serve", "a", "--tls-cert", root.cert).stderr, /give both/);
});

test("a TLS handshake that never ends is dropped", async (t) => {
  const daemon = await serveTls(t, {}, first, "--handshake-timeout=2");
  const slow = await dial(daemon);
  slow.socket.write(Buffer.from([0x16, 3, 1, 2, 0]));
  await slow.answer;
  assert.equal(await turnedAway(daemon, "handshake_timeout"), 1);
});

test("send checks the certificate and its name before it shows a token", async (t) => {
  const data = scratchFile("data");
  const token = createToken(data, "admin");
  const daemon = await serveTls(t, {}, first, "--data", data);
  const send = (to, ...args) => rotorwire("send", "--token", token, "--server", to, ...args);
  const large = ["reset", "--scene", scenePath(floating(5000))];
  assert.equal(send(daemon.socketUrl, "--ca", root.cert, ...large).stderr, "");
  const { stdout } = send(daemon.url, "--ca", root.cert, "getState");
  assert.equal(JSON.parse(stdout).state.bodies.length, 5000);
  assert.match(send(daemon.url, "getState").stderr, /not trusted.*unable to get local issuer/);
  assert.match(send(daemon.url, "--ca=absent.pem", "getState").stderr, /cannot read absent\.pem/);
  assert.match(send(`127.0.0.1:${daemon.port}`, "getState").stderr, /without TLS\?/);
  const misnamed = await serveTls(t, {}, certify("x", { issuer: root, address: "192.0.2.9" }));
  assert.match(send(misnamed.url, "--ca", root.cert, "getState").stderr, /IP address mismatch/);
});
