import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "../support/daemon.mjs";
import { assertRefused } from "./support.mjs";

async function enter(daemon, name, { presence = true, world = "default" } = {}) {
  const client = await daemon.connect({ json: true, query: { name, world } });
  await client.command({ subscribe: { rate: 0, presence } });
  return client;
}

test("a subscriber learns who is there, and who joins, is renamed and leaves", async (t) => {
  const daemon = await serve(t, {});
  const early = await enter(daemon, "é <b>&=+", { presence: false });
  const referee = await enter(daemon, "referee");
  const late = await enter(daemon, "");
  await late.command({ setName: "player" });
  await assertRefused(late, { setName: "x".repeat(65) }, "LIMIT", /limit is 64/);
  late.close();
  await referee.next("presence", ({ left }) => left);
  assert.deepEqual(referee.received("presence"), [
    {
      you: 2,
      joined: [
        { id: 1, name: "é <b>&=+", role: "ADMIN" },
        { id: 2, name: "referee", role: "ADMIN" },
      ],
    },
    { joined: [{ id: 3, role: "ADMIN" }] },
    { renamed: [{ id: 3, name: "player", role: "ADMIN" }] },
    { left: [{ id: 3, name: "player", role: "ADMIN" }] },
  ]);
  assert.deepEqual(early.received("presence"), []);
});

test("a message goes to the world's other subscribers, or to those that it names", async (t) => {
  const daemon = await serve(t, {}, "--paused");
  const speaker = await enter(daemon, "speaker");
  await speaker.command({ createWorld: { name: "elsewhere" } });
  const clients = [
    speaker,
    await enter(daemon, "subscriber"),
    await enter(daemon, "aloof", { presence: false }),
    await enter(daemon, "stranger", { world: "elsewhere" }),
  ];
  await speaker.command({ say: { topic: "score", text: "1:0", data: "AP8=" } });
  await speaker.command({ say: { to: [3, 3], text: "psst" } });
  await assertRefused(speaker, { say: { to: [2, 9] } }, "NOT_FOUND", /to\[1\]: no client 9/);
  await Promise.all(clients.map((client) => client.state()));
  const from = { sender: { id: 1, name: "speaker", role: "ADMIN" }, tick: "0" };
  assert.deepEqual(
    clients.map((client) => client.received("said")),
    [
      [],
      [{ ...from, topic: "score", text: "1:0", data: "AP8=", direct: false }],
      [{ ...from, text: "psst", direct: true }],
      [],
    ],
  );
});

test("messages have a limit of size and of rate", async (t) => {
  const client = await enter(await serve(t, {}), "talker");
  const text = "x".repeat(4095);
  await client.command({ say: { topic: "a", text } });
  await assertRefused(client, { say: { topic: "ab", text } }, "LIMIT", /limit is 4096/);
  await client.command({ say: { to: Array(1024).fill(1) } });
  await assertRefused(client, { say: { to: Array(1025).fill(1) } }, "LIMIT", /limit is 1024/);
  for (let i = 0; i < 5000; i++) client.send({ say: {} });
  await client.state();
  const replies = client.received("reply").slice(5);
  const refused = replies.findIndex(({ error }) => error);
  assert.ok(refused >= 498, `refused at ${refused}`);
  assert.match(replies[refused].error.message, /500 messages a second/);
});
