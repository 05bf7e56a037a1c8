// The JavaScript client goes on where a stored world's connection breaks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "rotorwire";
import { Cable } from "../support/cable.mjs";
import { scratchFile } from "../support/daemon.mjs";
import { ball, crash, eventually, floating, serveBriefly } from "./support.mjs";

const push = { body: 1, linear: [1] };
const speedOf = async (client) => (await client.getState()).bodies[0].velocity[0];
const serveStored = (t, data = scratchFile("data"), ...args) =>
  serveBriefly(t, floating(1), "--paused", "--data", data, ...args);

async function join(t, addresses, options) {
  const client = await connect(addresses, options);
  t.after(() => client.close());
  return client;
}

test("commands whose replies a crash took apply once, before those made meanwhile", async (t) => {
  const data = scratchFile("data");
  const first = await serveStored(t, data, "--anonymous", "player");
  const cable = await Cable.lay(t, first.port);
  const [client, witness] = [await join(t, cable.url), await first.connect()];
  await client.setName("Ada");
  await client.subscribe({ presence: true });
  const { identity } = client.world;
  cable.mute();
  const unanswered = [client.spawn(ball({ owner: identity })), client.impulse(push)];
  await eventually(async () => (await witness.state()).bodies[0].velocity[0] === 1);
  await witness.command({ impulse: push }); // after which they are durable
  await Promise.all([client.next("disconnect"), crash(first)]);
  const meanwhile = [client.spawn(ball()), client.remove({ body: 2 })];

  const present = client.next("presence", ({ you }) => you !== undefined);
  cable.target = (await serveStored(t, data, "--anonymous", "player")).port;
  assert.deepEqual(await Promise.all([...unanswered, ...meanwhile]), [2, undefined, 3, undefined]);
  assert.equal(await speedOf(client), 2);
  assert.deepEqual([...client.world.bodies.keys()], [1, 3]);
  assert.equal((await present).joined[0].name, "Ada");
});

test("a stream of commands through ever breaking connections applies once and in order", async (t) => {
  const cable = await Cable.lay(t, (await serveStored(t)).port);
  const client = await join(t, cable.url, { quiet: true });
  let breaks = 0;
  client.on("disconnect", () => breaks++);
  const replies = [];
  for (let count = 1; count <= 600; count++) {
    replies.push(count % 3 ? client.impulse(push) : client.step({ ticks: 1 }));
    if (count % 30 === 0) await replies.at(-20);
    if (count % 120 === 0) cable.cut();
  }
  const states = (await Promise.all(replies)).filter(Boolean);
  assert.deepEqual(
    states.map(({ tick, bodies }) => [Number(tick), bodies[0].velocity[0]]),
    states.map((_, index) => [index + 1, 2 * (index + 1)]),
  );
  assert.ok(breaks > 0);
});

test("it passes over an address that is dead, and leaves one that falls silent", async (t) => {
  const daemon = await serveStored(t);
  const [dead, first] = [await Cable.lay(t), await Cable.lay(t, daemon.port)];
  const client = await join(t, [dead.url, first.url, daemon.url], { quiet: true, timeoutMs: 600 });
  const lost = client.next("disconnect");
  first.mute();
  await client.impulse(push);
  assert.equal((await lost).reason, "the server does not answer");
  assert.equal(await speedOf(client), 1);
  await assert.rejects(connect([dead.url, dead.url]), /cannot connect to 127.* or 127/);
});

test("nothing is sent into another world of the same name, or after the time is up", async (t) => {
  const [first, other] = [await serveStored(t), await serveStored(t)];
  const cable = await Cable.lay(t, first.port);
  const client = await join(t, cable.url);
  cable.mute();
  const sent = client.impulse(push);
  cable.target = other.port;
  cable.cut();
  await assert.rejects(sent, { code: "UNAVAILABLE", message: /the world is another/ });
  assert.equal(await speedOf(client), 0);

  const hasty = await join(t, other.url, { resumeMs: 50 });
  await Promise.all([hasty.next("disconnect"), crash(other)]);
  await assert.rejects(hasty.impulse(push), { code: "UNAVAILABLE" });
  await assert.rejects(hasty.impulse(push), { message: /there is no connection/ });
});
