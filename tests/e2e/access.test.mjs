import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import {
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import {
  binary,
  createToken,
  rotorwire,
  scenePath,
  scratchFile,
  serve,
} from "../support/daemon.mjs";
import { eventually, fetchFrom, floating } from "./support.mjs";

const fixture = readFileSync(new URL("fixtures/tokens-v1.db", import.meta.url));
const fixturePlayer = "rw_5c994cdafde1c897fb1fe92fcb46617190fec070";
const fixtureRevoked = "rw_0dacbd443af655344c6443a0942bb6e542fc3019";

const idOf = (token) => createHash("sha256").update(token).digest("hex").slice(0, 12);
const bearing = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const asBrowser = (token, query) => ({
  protocols: token ? ["rotorwire", `token.${token}`] : ["rotorwire"],
  query,
});
const roleOf = async (daemon, options) => (await daemon.connect(options)).welcome.role;

function folderWith(tokens) {
  const data = scratchFile("data");
  mkdirSync(data);
  writeFileSync(join(data, "tokens.db"), tokens);
  return data;
}

async function assertTurnedAway(daemon, token, query, status, code, reason) {
  await assert.rejects(daemon.connect({ token, query }), new RegExp(`response: ${status}`));
  const browser = daemon.open(asBrowser(token, query));
  browser.socket.on("open", () => browser.send({ getState: {} }));
  assert.deepEqual([await browser.closed, browser.messages], [{ code, reason }, []]);
}

test("a token gives its role, from a script or a browser, and is kept and logged nowhere", async (t) => {
  const data = scratchFile("data");
  const daemon = await serve(t, {}, "--data", data, "--log-level=debug");
  const tokens = [];
  for (const role of ["viewer", "player", "admin"]) {
    const token = createToken(data, role);
    assert.match(token, /^rw_[0-9a-f]{40}$/);
    assert.equal(await roleOf(daemon, { token }), role.toUpperCase());
    assert.equal(await roleOf(daemon, { query: { token } }), role.toUpperCase());
    const browser = await daemon.connect(asBrowser(token));
    assert.equal(browser.socket.protocol, "rotorwire");
    assert.equal(browser.welcome.role, role.toUpperCase());
    tokens.push(token);
  }
  const mistyped = `${tokens[2]}0`;
  await assertTurnedAway(daemon, mistyped, {}, 401, 4401, "the token is not known");
  await assertTurnedAway(
    daemon,
    undefined,
    { token: mistyped },
    401,
    4401,
    "the token is not known",
  );
  await assertTurnedAway(daemon, undefined, { world: "none" }, 401, 4401, "a token is needed");
  const absent = "there is no world of that name";
  await assertTurnedAway(daemon, tokens[0], { world: "none" }, 404, 4404, absent);
  await eventually(() => daemon.stderr.includes(absent));
  assert.match(daemon.stderr, new RegExp(`joined as admin, with token ${idOf(tokens[2])}`));
  const files = readdirSync(data).map((name) => readFileSync(join(data, name)));
  for (const place of [...files, Buffer.from(daemon.stderr + daemon.stdout)]) {
    for (const token of tokens) {
      assert.ok(!place.includes(token.slice(3)) && !place.includes(token.slice(3), 0, "hex"));
    }
  }
  assert.equal(statSync(join(data, "tokens.db")).mode & 0o777, 0o600);
});

test("a revoked token's connections close, and the last revocation does not open the door", async (t) => {
  const data = scratchFile("data");
  const daemon = await serve(t, floating(1), "--data", data);
  const local = await daemon.connect();
  assert.equal(local.welcome.role, "ADMIN");
  const [token, kept] = [createToken(data, "player"), createToken(data, "viewer")];
  assert.deepEqual(await local.closed, { code: 4401, reason: "a token is needed" });
  const holders = [await daemon.connect({ token }), await daemon.connect(asBrowser(token))];
  const other = await daemon.connect({ token: kept });
  assert.equal(rotorwire("token", "revoke", idOf(token), "--data", data).status, 0);
  await assertTurnedAway(daemon, token, {}, 401, 4401, "the token was revoked");
  for (const holder of holders) {
    assert.deepEqual(await holder.closed, { code: 4401, reason: "the token was revoked" });
  }
  await other.next("snapshot");
  assert.equal(rotorwire("token", "revoke", kept, "--data", data).status, 0);
  assert.equal((await other.closed).code, 4401);
  await assert.rejects(daemon.connect(), /401/);
});

test("a token for one world leads there, and nowhere else", async (t) => {
  const data = scratchFile("data");
  const [admin, token] = [createToken(data, "admin"), createToken(data, "admin", "--world=lab")];
  const daemon = await serve(t, {}, "--data", data);
  await (await daemon.connect({ token: admin })).command({
    createWorld: { name: "lab", scene: {} },
  });
  const { welcome } = await daemon.connect({ token });
  assert.deepEqual([welcome.world, welcome.confined], ["lab", true]);
  for (const world of ["default", "none", "lab2"]) {
    await assertTurnedAway(daemon, token, { world }, 403, 4403, "the token is for another world");
  }
  assert.equal((await fetchFrom(daemon, "/metrics", bearing(token))).status, 403);
  assert.equal((await fetchFrom(daemon, "/metrics", bearing(admin))).status, 200);
  const refused = await fetchFrom(daemon, "/metrics");
  assert.deepEqual([refused.status, refused.headers["www-authenticate"]], [401, "Bearer"]);
  assert.equal((await fetchFrom(daemon, "/")).status, 200);
});

test("what came through a proxy on this machine is not taken for local", async (t) => {
  const daemon = await serve(t, {});
  const marks = ["x-forwarded-for", "x-real-ip", "forwarded", "via", "x-forwarded-proto"];
  for (const name of marks) {
    const headers = { [name]: "192.0.2.7" };
    await assert.rejects(daemon.connect({ headers }), /401/, name);
    assert.equal((await fetchFrom(daemon, "/metrics", { headers })).status, 401);
  }
});

test("a daemon that others could reach starts only once it is told whom to let in", async (t) => {
  for (const flags of [
    ["--listen=0.0.0.0:0"],
    ["--listen=0.0.0.0:0", "--data", scratchFile("empty")],
    ["--listen=127.0.0.1:0", "--trusted-proxy=127.0.0.1"],
    ["--listen=127.0.0.1:0", "--allow-host=lab.example"],
    ["--listen=127.0.0.1:0", "--allow-origin=*"],
  ]) {
    const result = rotorwire("serve", scenePath({}), ...flags);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, /--share.*token create.*--anonymous/);
  }
  const flags = ["--allow-host=lab.example", "--data", folderWith(fixture)];
  const daemon = await serve(t, {}, ...flags, "--anonymous=viewer", "--metrics-role=player");
  assert.equal(await roleOf(daemon), "VIEWER");
  assert.equal(await roleOf(daemon, { headers: { authorization: "Basic eDp5" } }), "VIEWER");
  assert.equal(await roleOf(daemon, { token: fixturePlayer }), "PLAYER");
  await assert.rejects(daemon.connect({ token: fixtureRevoked }), /401/);
  assert.equal((await fetchFrom(daemon, "/metrics")).status, 403);
});

const outerAddresses = Object.values(networkInterfaces())
  .flat()
  .filter(({ family, internal }) => family === "IPv4" && !internal)
  .map(({ address }) => address);

for (const listen of ["0.0.0.0", "127.0.0.1", ...outerAddresses.slice(0, 1)]) {
  test(`--share on ${listen} prints a link for each role, the admin's on loopback`, async (t) => {
    const daemon = await serve(t, {}, "--share", "--listen", `${listen}:0`);
    await eventually(() => /^admin: .*\n/m.test(daemon.stdout));
    const links = [...daemon.stdout.matchAll(/^(\w+): (http.*)$/gm)];
    assert.deepEqual(
      links.map(([, role]) => role),
      ["viewer", "player", "admin"],
    );
    const reachable =
      listen === "0.0.0.0" && outerAddresses.length > 0
        ? outerAddresses
        : [listen.replace("0.0.0.0", "127.0.0.1")];
    for (const [, role, link] of links) {
      const { hostname, origin, hash } = new URL(link);
      assert.ok((role === "admin" ? ["127.0.0.1"] : reachable).includes(hostname), link);
      daemon.url = origin;
      const options = { ...asBrowser(hash.replace("#token=", "")), headers: { origin } };
      assert.equal(await roleOf(daemon, options), role.toUpperCase());
      await assert.rejects(daemon.connect(), /401/);
    }
  });
}

test("a player is known by its token, or else by a secret of its own", async (t) => {
  const daemon = await serve(t, {}, "--anonymous=player", "--data", folderWith(fixture));
  const identity = async (secret, token) =>
    (await daemon.connect({ protocols: ["rotorwire", `owner.${secret}`], token })).welcome.identity;
  assert.equal(await identity("a"), `~${idOf("a")}`);
  assert.equal(await identity("b"), `~${idOf("b")}`);
  assert.equal(await identity("a", fixturePlayer), idOf(fixturePlayer));
});

test("token list shows a store of the first format, and labels stay text", () => {
  const data = folderWith(fixture);
  const added = createToken(data, "viewer", "--label", "a\x1b[2J\n'); --");
  const { stdout } = rotorwire("token", "list", "--data", data);
  const time = "\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}Z";
  for (const row of [
    `${idOf(fixturePlayer)} +player +default +${time} +- +Class 7b`,
    `${idOf(fixtureRevoked)} +admin +\\* +${time} +${time} *`,
    `${idOf(added)} +viewer +\\* +${time} +- +a\\\\x1b\\[2J\\\\x0a'\\); --`,
  ]) {
    assert.match(stdout, new RegExp(`^${row}$`, "m"));
  }
  for (const [args, status, message] of [
    [["revoke", `${added}0`, "--data", data], 1, /no such token; .*ids\n$/],
    [["list", "--data", `${data}-typo`], 1, /-typo: cannot open the folder/],
    [
      ["create", "--data", data, "--role=none"],
      2,
      /--role must be viewer, player, admin or driver/,
    ],
    [["create", "--data", data, "--role=admin", "--world=a b"], 1, /--world must be 1 to/],
    [["create", "--role=admin"], 2, /needs --data DIR/],
    [[], 2, /token needs create, list or revoke/],
  ]) {
    const result = rotorwire("token", ...args);
    assert.deepEqual([result.status, result.stdout], [status, ""]);
    assert.match(result.stderr, message);
  }
});

test("a store that is damaged, foreign or newer is reported and left alone", () => {
  const patched = (offset) => Buffer.from(fixture).fill(3, offset, offset + 1);
  for (const [content, message] of [
    [Buffer.from("not a database ".repeat(50)), /tokens\.db: file is not a database/],
    [fixture.subarray(0, 512), /tokens\.db: .*malformed/],
    [patched(63), /has format 3, but this rotorwire reads up to 2/],
    [patched(71), /another program's database/],
  ]) {
    const data = folderWith(content);
    for (const args of [
      ["serve", scenePath({}), "--listen=127.0.0.1:0"],
      ["token", "create", "--role=admin"],
    ]) {
      const result = rotorwire(...args, "--data", data);
      assert.deepEqual([result.status, result.stdout], [1, ""]);
      assert.match(result.stderr, message);
    }
    assert.deepEqual(readFileSync(join(data, "tokens.db")), content);
  }
});

test("a store that breaks while it is served changes nothing, and a new one is taken up", async (t) => {
  const data = folderWith(fixture);
  const daemon = await serve(t, {}, "--data", data);
  const client = await daemon.connect({ token: fixturePlayer });
  const replace = (folder) => renameSync(join(folder, "tokens.db"), join(data, "tokens.db"));
  replace(folderWith("damaged ".repeat(100)));
  await eventually(() => /error: the tokens stay as they were/.test(daemon.stderr));
  await client.state();
  await assert.rejects(daemon.connect(), /401/);
  const other = scratchFile("other");
  const token = createToken(other, "viewer");
  replace(other);
  assert.deepEqual(await client.closed, { code: 4401, reason: "the token is not known" });
  await daemon.connect({ token });
});

test("root leaves the tokens to the folder's owner", { skip: process.getuid() !== 0 }, () => {
  const data = scratchFile("data");
  mkdirSync(data);
  chownSync(data, 65534, 65534);
  createToken(data, "viewer");
  assert.equal(statSync(join(data, "tokens.db")).uid, 65534);
});

test("a backup has the tokens, and overwrites none", async (t) => {
  const [data, copy] = [folderWith(fixture), scratchFile("copy")];
  await serve(t, {}, "--data", data);
  const list = (folder) => rotorwire("token", "list", "--data", folder).stdout;
  assert.equal(rotorwire("backup", data, copy).status, 0);
  assert.equal(list(copy), list(data));
  assert.match(rotorwire("backup", data, folderWith(fixture)).stderr, /already has tokens/);
});

test("send and watch take a token, and say why they were refused", async (t) => {
  const daemon = await serve(t, {}, "--data", folderWith(fixture));
  const visit = (token, ...args) =>
    spawnSync(binary, args, {
      encoding: "utf8",
      env: { ...process.env, ROTORWIRE_SERVER: daemon.url, ROTORWIRE_TOKEN: token },
    });
  assert.equal(visit(fixturePlayer, "send", "getState").status, 0);
  const watched = visit(fixtureRevoked, "watch", "--count=1", "--token", fixturePlayer);
  assert.equal(JSON.parse(watched.stdout).welcome.role, "PLAYER");
  assert.match(visit("", "send", "getState").stderr, /a token is needed: set ROTORWIRE_TOKEN/);
  assert.match(visit(fixtureRevoked, "watch").stderr, /refused: the token was revoked/);
  const split = visit(`${fixturePlayer}\r\nX: y`, "watch");
  assert.match(split.stderr, /ROTORWIRE_TOKEN must be a token/);
  assert.doesNotMatch(split.stderr, /rw_/);
});
