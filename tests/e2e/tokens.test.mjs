// Tokens that an admin makes over the socket.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createToken, rotorwire, scratchFile, serve, startDaemon } from "../support/daemon.mjs";
import { assertRefused, eventually } from "./support.mjs";

const make = async (admin, terms) => (await admin.command({ createToken: terms })).token;
const welcomeOf = async (daemon, token, query) => (await daemon.connect({ token, query })).welcome;

function folderWith(fixture) {
  const data = scratchFile("data");
  mkdirSync(data);
  copyFileSync(new URL(`fixtures/${fixture}`, import.meta.url), join(data, "tokens.db"));
  return data;
}

test("a private daemon honours the tokens that it makes, and stays private", async (t) => {
  const data = scratchFile("data");
  const daemon = await serve(t, {}, "--data", data);
  const admin = await daemon.connect();
  const made = await make(admin, { seat: "red" });
  const { role, identity, confined, onlySeat } = await welcomeOf(daemon, made.token);
  assert.deepEqual([role, identity, confined, onlySeat], ["DRIVER", made.id, true, "red"]);
  assert.ok(Math.abs(made.expires - Date.now() / 1000 - 86_400) < 600);
  assert.ok(!made.stored && !existsSync(join(data, "tokens.db")));
  assert.equal((await welcomeOf(daemon)).role, "ADMIN");
});

test("with --share, each holder of a shared token is an owner of its own", async (t) => {
  const daemon = await serve(t, {}, "--share");
  const [, link] = await eventually(() => /^admin: .*token=(.*)\n/m.exec(daemon.stdout));
  const admin = await daemon.connect({ token: link });
  await admin.command({ createWorld: { name: "lab" } });
  const { token } = await make(admin, { role: "PLAYER", world: "lab", shared: true });
  const [one, other] = [await welcomeOf(daemon, token), await welcomeOf(daemon, token)];
  assert.deepEqual([one.world, one.role], ["lab", "PLAYER"]);
  assert.notEqual(one.identity, other.identity);
  await assert.rejects(welcomeOf(daemon, token, { world: "default" }), /403/);
  const everywhere = await make(admin, { role: "VIEWER", world: "*" });
  assert.equal((await welcomeOf(daemon, everywhere.token, { world: "lab" })).confined, undefined);
});

test("with --share, a token comes with the address of the players' link", async (t) => {
  const daemon = await serve(t, {}, "--share");
  const [, token] = await eventually(() => /^admin: .*token=(.*)\n/m.exec(daemon.stdout));
  const { address } = await make(await daemon.connect({ token }), { role: "PLAYER" });
  assert.equal(address, /^player: (.*)\/#/m.exec(daemon.stdout)[1]);
});

test("--share prints a driver's link for a scene that has seats", async (t) => {
  const daemon = await serve(t, { seats: [{ name: "red" }] }, "--share");
  const [, token] = await eventually(() => /^driver: .*token=(.*)\n/m.exec(daemon.stdout));
  await (await daemon.connect({ token })).command({ sit: "red" });
});

test("beside stored tokens it is stored, as its digest alone, and can be revoked", async (t) => {
  const data = folderWith("tokens-v1.db");
  const token = createToken(data, "admin");
  const first = await startDaemon({}, "--data", data);
  const admin = await first.connect({ token, query: { session: "lobby" } });
  const made = await make(admin, { seat: "red", label: "Ann" });
  assert.equal(made.stored, true);
  await first.stop();
  for (const name of readdirSync(data)) {
    assert.ok(!readFileSync(join(data, name)).includes(made.token.slice(3)), name);
  }
  const list = rotorwire("token", "list", "--data", data).stdout;
  assert.match(list, new RegExp(`${made.id} +driver +default .* Ann \\(seat red\\) \\(until 2`));
  assert.match(list, /player +default .* Class 7b$/m);
  const daemon = await serve(t, {}, "--data", data);
  const driver = await daemon.connect({ token: made.token });
  assert.equal(driver.welcome.onlySeat, "red");
  assert.equal(rotorwire("token", "revoke", made.id, "--data", data).status, 0);
  assert.deepEqual(await driver.closed, { code: 4401, reason: "the token was revoked" });
});

test("a store of the second format opens", async (t) => {
  const daemon = await serve(t, {}, "--data", folderWith("tokens-v2.db"));
  const { role, onlySeat, identity } = await welcomeOf(daemon, "rw_shared");
  assert.deepEqual([role, onlySeat, identity[0]], ["DRIVER", "red", "~"]);
  await assert.rejects(welcomeOf(daemon, "rw_expired"), /401/);
});

test("a token's connections close when it expires", async (t) => {
  const daemon = await serve(t, {}, "--anonymous=admin");
  const { token } = await make(await daemon.connect(), { role: "VIEWER", seconds: 2 });
  for (let attempt = 0; attempt < 2; attempt++) {
    const { closed } = daemon.open({ protocols: ["rotorwire", `token.${token}`] });
    assert.deepEqual(await closed, { code: 4401, reason: "the token has expired" });
  }
});

test("a token opens no more, and lasts no longer, than its maker's", async (t) => {
  const daemon = await serve(t, {});
  const own = await make(await daemon.connect(), { role: "ADMIN", seconds: 3600 });
  const referee = await daemon.connect({ token: own.token });
  assert.equal((await make(referee, { role: "ADMIN", seconds: 7200 })).expires, own.expires);
  for (const world of ["*", "lab"]) {
    const createToken = { role: "VIEWER", world };
    await assertRefused(referee, { createToken }, "FORBIDDEN", /world: .*confined/);
  }
});

test("bad terms are named", async (t) => {
  const admin = await (await serve(t, {})).connect();
  for (const [createToken, code, message] of [
    [{}, "INVALID", /role must be VIEWER, DRIVER/],
    [{ role: "ADMIN", seat: "red" }, "INVALID", /seat is only for a driver/],
    [{ role: "VIEWER", seconds: 0 }, "INVALID", /seconds must be from 1 to 31536000/],
    [{ role: "VIEWER", seconds: 31_536_001 }, "INVALID", /seconds must be from 1 to/],
    [{ role: "VIEWER", world: "a b" }, "INVALID", /createToken.world must be 1 to 64/],
    [{ seat: "x".repeat(65) }, "LIMIT", /seat/],
    [{ role: "VIEWER", label: "x".repeat(129) }, "LIMIT", /label/],
  ]) {
    await assertRefused(admin, { createToken }, code, message);
  }
});
