// The JavaScript client with tokens and TLS.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Client, connect } from "rotorwire";
import { createToken, rotorwire, scratchFile, serve } from "../support/daemon.mjs";

async function join(t, address, options) {
  const client = await connect(address, options);
  t.after(() => client.close());
  return client;
}

test("a token gives its role, and one that is refused or revoked is not tried again", async (t) => {
  const data = scratchFile("data");
  const token = createToken(data, "player");
  const daemon = await serve(t, {}, "--data", data);
  await assert.rejects(connect(daemon.url), { code: "FORBIDDEN", message: /a token is needed/ });
  assert.deepEqual(await new Client(daemon.url, { token: "rw_wrong" }).next("disconnect"), {
    reason: "the token is not known",
    code: 4401,
    willRetry: false,
  });

  const client = await join(t, `${daemon.url}/#token=${token}`);
  const { world } = client;
  assert.deepEqual([world.role, world.may("spawn"), world.may("pause")], ["player", true, false]);
  const lost = client.next("disconnect");
  assert.equal(rotorwire("token", "revoke", world.identity, "--data", data).status, 0);
  assert.equal((await lost).willRetry, false);
  await assert.rejects(client.getState(), /the token was revoked$/);
});

test("anonymous players own their bodies by their secret", async (t) => {
  const daemon = await serve(t, {}, "--anonymous", "player");
  const ownerSecret = "0123456789abcdef".repeat(2);
  const first = await join(t, daemon.url, { ownerSecret });
  const body = await first.spawn({ ball: { radius: 1 }, owner: first.world.identity });
  const [again, other] = [await join(t, daemon.url, { ownerSecret }), await join(t, daemon.url)];
  assert.deepEqual([again.world.mayTouch(body), other.world.mayTouch(body)], [true, false]);
  await assert.rejects(other.remove({ body }), { code: "FORBIDDEN" });
  await again.remove({ body });
});

test("TLS is trusted by the given certificate, and not without", async (t) => {
  const [certificate, key] = [scratchFile("certificate.pem"), scratchFile("key.pem")];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
    -addext subjectAltName=IP:127.0.0.1`.split(/\s+/);
  execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "pipe" });
  const daemon = await serve(t, {}, "--paused", "--tls-cert", certificate, "--tls-key", key);
  await assert.rejects(connect(daemon.socketUrl), /self.signed certificate/);
  const client = await join(t, daemon.socketUrl, { ca: readFileSync(certificate) });
  assert.equal((await client.step({ ticks: 1 })).tick, 1n);
});
