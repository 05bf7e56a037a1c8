// The query of an address is read whole or refused, by the daemon and by its clients.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Client, connect } from "rotorwire";
import { rotorwire, startDaemon } from "../support/daemon.mjs";
import { dial } from "./support.mjs";

let daemon;
before(async () => {
  daemon = await startDaemon({}, "--paused");
  const admin = await daemon.connect();
  await admin.command({ createWorld: { name: "lab", scene: { dimension: 2 }, paused: true } });
});
after(() => daemon.stop());

/** Sends the query as it is. Gives "WORLD ROLE", or else the status and the reason. */
async function join(query) {
  const { socket, answer } = await dial(daemon);
  socket.write(
    `GET /ws?${query} HTTP/1.1\r\nUser-Agent: test\r\nHost: 127.0.0.1\r\nConnection: Upgrade\r\n` +
      "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
      "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
  );
  socket.on("data", (piece) => String(piece).includes('"role"') && socket.destroy());
  const text = await answer;
  const welcome = /"world":"(\w+)".*"role":"(\w+)"/.exec(text);
  return welcome ? welcome.slice(1).join(" ") : text.replace(/^\S+ (\d+).*\r\n\r\n/s, "$1 ");
}

test("empty, unknown and equal parameters do not hide those after them", async () => {
  for (const middle of [
    "&&",
    "&;&",
    "&name=&",
    "&other=1&",
    "&role=viewer&",
    "&name=a%26%3B%09+b&",
  ]) {
    assert.equal(await join(`format=json${middle}role=viewer&world=lab`), "lab VIEWER", middle);
  }
  assert.equal(await join("&format=json&world=lab&role=viewer&role=&"), "lab VIEWER");
});

test("a query that cannot be read whole is refused, with the cause", async () => {
  for (const [start, refusal] of [
    ["name=Ada%0D", /^400 .*line break/],
    ["name=Ada%0A", /^400 .*line break/],
    ["name=Ada%0D%0A", /^400 .*line break/],
    ["other=%0d", /^400 .*line break/],
    ["name=Ada Lovelace", /^400 .*bare space/],
    ["name=Ada;Lovelace", /^400 .*KEY=VALUE/],
    ["quiet", /^400 .*KEY=VALUE/],
    ["role=admin", /^400 .*twice/],
    ["world=default", /^400 .*twice/],
    [`other=${"a".repeat(600)}`, /^414 .*too long/],
    ["name=Ada%00", /^$/],
    ["a=1&".repeat(200), /^$/],
  ]) {
    assert.match(await join(`format=json&${start}&role=viewer&world=lab`), refusal, start);
  }
});

test("the JavaScript client says what is wrong with a query, and does not try again", async () => {
  for (const name of ["Ada\r", "Ada\nL", "Ada\0"]) {
    await assert.rejects(
      connect(daemon.url, { name }).then((client) => client.close()),
      /the name must not hold a line break/,
    );
  }
  await assert.rejects(connect(`${daemon.url}/?role=admin&role=viewer`), {
    code: "INVALID",
    message: /given twice/,
  });
  assert.deepEqual(await new Client(`${daemon.url}/?role=Viewer`).next("disconnect"), {
    reason: "the role must be viewer, driver, player or admin",
    code: 4400,
    willRetry: false,
  });
});

test("the JavaScript client keeps a role that any of its addresses asks for", async (t) => {
  const client = await connect([daemon.url, `${daemon.url}/?role=&role=viewer&&world=lab`]);
  t.after(() => client.close());
  assert.deepEqual([client.world.name, client.world.role], ["lab", "viewer"]);
});

test("the command line passes on the query of --server, and refuses a line break", () => {
  const send = (query, ...args) => rotorwire("send", `--server=${daemon.url}/${query}`, ...args);
  assert.equal(JSON.parse(send("?world=lab#w=1", "getState").stdout).state.dimension, 2);
  for (const [query, args, message] of [
    ["?role=viewer", [], /needs .*admin/],
    ["?world=lab", ["--world=default"], /given twice/],
    ["?name=Ada Lovelace", [], /--server must be .*no space/],
    ["", ["--name=Ada\r"], /--name must not hold a line break/],
    ["", ["--world=lab\n"], /--world must not hold a line break/],
  ]) {
    const { status, stderr } = send(query, ...args, "step");
    assert.notEqual(status, 0);
    assert.match(stderr, message);
  }
});
