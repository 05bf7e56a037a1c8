// What each role may send, and who may act on which body.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { ClientMessageSchema } from "#proto/protocol_pb.js";
import { createToken, scratchFile, startDaemon } from "../support/daemon.mjs";
import { assertRefused, ball, floating, sceneOf, step } from "./support.mjs";

const ROLES = ["viewer", "driver", "player", "admin"];
const ray = { origin: [-5], direction: [1] };
const rope = { rope: { from: [0, 9], to: [1, 9], count: 3 } };
const scene = {
  ...floating(2),
  softBodies: [rope],
  joints: [{ kind: "ROD", body: 1, base: 2 }],
  seats: [{ name: "red", inputs: [{ body: 1, force: [1] }] }],
};

/** The least role of each command, and a use of it that the scene accepts. */
const COMMANDS = {
  getState: ["viewer", {}],
  getScene: ["viewer", {}],
  inspect: ["viewer", {}],
  rayCast: ["viewer", ray],
  rayCasts: ["viewer", { rays: [ray] }],
  shapeCast: ["viewer", { shape: ball(), direction: [1] }],
  overlap: ["viewer", { shape: ball() }],
  subscribe: ["viewer", { rate: 0 }],
  ack: ["viewer", "0"],
  follow: ["viewer", { stop: true }],
  ping: ["viewer", {}],
  listWorlds: ["viewer", {}],
  setName: ["viewer", "Ann"],
  resend: ["viewer", { ticket: {} }],

  say: ["driver", { text: "hello" }],
  sit: ["driver", "red"],
  input: ["driver", { values: [1] }],

  spawn: ["player", ball()],
  impulse: ["player", { body: 1, linear: [1] }],
  setLayer: ["player", { body: 1, layer: "default" }],
  changeBody: ["player", { id: 1, color: "#102030" }],
  remove: ["player", { body: 1 }],
  addJoint: ["player", { kind: "DRAG", body: 1 }],
  changeJoint: ["player", { id: 1, length: 3 }],
  removeJoint: ["player", 1],
  spawnSoft: ["player", rope],
  changeSoft: ["player", { id: 3, stiffness: 50 }],
  batch: ["player", { commands: [{ spawn: ball() }] }],
  schedule: ["player", { delay: 99, commands: [] }],
  cancel: ["player", 1],

  addSeat: ["admin", { name: "blue" }],
  removeSeat: ["admin", "red"],
  setData: ["admin", { data: "1:0" }],
  addLayer: ["admin", "orb"],
  setLayerRule: ["admin", { a: "default", b: "default" }],
  setMaterial: ["admin", { name: "ice" }],
  setMaterialPair: ["admin", { a: "default", b: "default", friction: 1 }],
  setGravity: ["admin", { gravity: [1] }],
  pause: ["admin", { paused: true }],
  setSpeed: ["admin", { speed: 0.5 }],
  step: ["admin", { ticks: 1 }],
  lockstep: ["admin", { worlds: ["default"], ticks: 1 }],
  reset: ["admin", {}],
  save: ["admin", {}],
  restore: ["admin", {}],
  fork: ["admin", { name: "forked" }],
  createWorld: ["admin", { name: "created" }],
  deleteWorld: ["admin", { name: "forked" }],
  createToken: ["admin", { role: "VIEWER" }],
};

const data = scratchFile("data");
const tokens = Object.fromEntries(ROLES.map((role) => [role, createToken(data, role)]));
const confined = createToken(data, "admin", "--world", "lab");
let daemon, admin;

before(async () => {
  daemon = await startDaemon(scene, "--paused", "--data", data, "--anonymous", "player");
  admin = await daemon.connect({ token: tokens.admin });
});
after(() => daemon.stop());

const reset = () => admin.command({ reset: {} });

/** A command with all that it needs, in a world that has been reset. */
async function prepare(client, name) {
  await reset();
  let content = COMMANDS[name][1];
  if (name === "restore") content = { checkpoint: (await admin.command({ save: {} })).checkpoint };
  if (name === "input") await client.request({ sit: "red" });
  if (name === "cancel") {
    const { id } = await client.request({ schedule: COMMANDS.schedule[1] });
    content = id ?? 1;
  }
  return { [name]: content };
}

test("every command of the schema has a least role", () => {
  const inSchema = ClientMessageSchema.oneofs[0].fields.map((field) => field.jsonName);
  assert.deepEqual(inSchema.sort(), Object.keys(COMMANDS).sort());
});

for (const [rank, role] of ROLES.entries()) {
  test(`the role ${role} may send its commands, and no others`, async () => {
    const query = { session: "roles" };
    const client = await daemon.connect({ token: tokens[role], json: role === "player", query });
    const forbidden = Object.keys(COMMANDS).filter((n) => ROLES.indexOf(COMMANDS[n][0]) > rank);
    assert.equal(client.welcome.role, role.toUpperCase());
    assert.deepEqual((client.welcome.forbidden ?? []).toSorted(), forbidden.toSorted());
    for (const name of Object.keys(COMMANDS)) {
      const command = await prepare(client, name);
      if (forbidden.includes(name)) {
        const { hash } = await admin.state();
        const reason = `^${name}: needs the role ${COMMANDS[name][0]}, but this client's is ${role}$`;
        await assertRefused(client, command, "FORBIDDEN", new RegExp(reason));
        assert.equal((await admin.state()).hash, hash);
      } else if (name === "ack") {
        client.send(command);
        await client.state();
      } else {
        await client.command(command);
      }
    }
    await client.request({ sit: "" });
  });
}

test("a batch or a schedule is no way round a role", async () => {
  const player = await daemon.connect({ token: tokens.player });
  for (const [name, [role, content]] of Object.entries(COMMANDS)) {
    if (role !== "admin") continue;
    const commands = [{ spawn: ball() }, { [name]: content }];
    const reason = new RegExp(`commands\\[1\\].${name}: needs the role admin`);
    await assertRefused(player, { batch: { commands } }, "FORBIDDEN", reason);
    await assertRefused(player, { schedule: { delay: 0, commands } }, "FORBIDDEN", reason);
    const nested = { batch: { commands: [{ batch: { commands } }] } };
    await assertRefused(player, nested, "INVALID", /can be batched/);
  }
});

test("an admin of one world can neither list nor reach another", async () => {
  await admin.command({ createWorld: { name: "lab", paused: true } });
  const client = await daemon.connect({ token: confined, query: { world: "lab", quiet: "true" } });
  assert.equal(client.welcome.confined, true);
  assert.deepEqual(client.welcome.forbidden.toSorted(), ["createWorld", "deleteWorld", "fork"]);
  const { worlds } = (await client.command({ listWorlds: {} })).worlds;
  assert.deepEqual(
    worlds.map(({ name }) => name),
    ["lab"],
  );
  await client.command({ lockstep: { worlds: ["lab"], ticks: 1 } });
  for (const command of [
    { fork: { name: "copy" } },
    { createWorld: { name: "default" } },
    { deleteWorld: { name: "none" } },
    { lockstep: { worlds: ["lab", "default"] } },
    { lockstep: { worlds: ["none"] } },
  ])
    await assertRefused(client, command, "FORBIDDEN", /is confined to its own world/);
});

/** Two anonymous players. The first owns the ball 4 with the joint 2, and the rope 5. */
async function twoPlayers() {
  await reset();
  const [owner, other] = [await daemon.connect(), await daemon.connect({ json: true })];
  const { identity } = owner.welcome;
  await owner.command({ spawn: ball({ name: "mine", position: [0, 5], owner: identity }) });
  await owner.command({ spawnSoft: { ...rope, owner: identity } });
  await owner.command({ addJoint: { kind: "ROD", body: 1, base: 4 } });
  return { owner, other, identity };
}

const ON_OWNED = [
  { impulse: { body: 4, linear: [1] } },
  { impulse: { body: 5, linear: [1] } },
  { setLayer: { body: 4, layer: "default" } },
  { changeBody: { id: 4, velocity: [1] } },
  { addJoint: { kind: "DRAG", body: 4 } },
  { addJoint: { kind: "ROD", body: 2, baseName: "mine" } },
  { changeJoint: { id: 2, length: 3 } },
  { removeJoint: 2 },
  { changeSoft: { id: 5, stiffness: 50 } },
  { changeSoft: { id: 3, attach: [{ node: 0, body: 4 }] } },
  { spawnSoft: { ...rope, attachments: [{ node: 0, body: 4 }] } },
  { changeBody: { id: 4, owner: "" } },
  { remove: { body: 5 } },
  { remove: { body: 4 } },
];

test("only its owner and admins act on an owned body", async () => {
  const { owner, other, identity } = await twoPlayers();
  assert.match(identity, /^~/);
  assert.notEqual(other.welcome.identity, identity);
  const { hash } = await admin.state();
  const reason = new RegExp(`the body [45] belongs to "${identity}"`);
  for (const command of ON_OWNED) {
    await assertRefused(other, command, "FORBIDDEN", reason);
    const commands = [{ impulse: { body: 1, linear: [1] } }, command];
    await assertRefused(other, { batch: { commands } }, "FORBIDDEN", reason);
  }
  assert.equal((await admin.state()).hash, hash);
  for (const command of ON_OWNED) await owner.command(command);
  await twoPlayers();
  for (const command of ON_OWNED) await admin.command(command);
});

test("nobody moves another's body by way of a joint that it hangs on", async () => {
  const { other } = await twoPlayers();
  const { joints } = await sceneOf(admin);
  for (const { id, base } of joints) if (base !== 4) await admin.command({ removeJoint: id });
  const { id } = await other.command({ addJoint: { kind: "SLIDER", body: 1 } });
  const { hash } = await admin.state();
  await assertRefused(other, { changeJoint: { id, position: 1 } }, "FORBIDDEN", /4 belongs to/);
  assert.equal((await admin.state()).hash, hash);
  await admin.command({ changeJoint: { id, position: 1 } });
});

test("every client learns the owners, which last through a checkpoint", async () => {
  const { other, identity } = await twoPlayers();
  await other.state();
  const heard = other.received("changes");
  assert.deepEqual([heard[0].added[0].owner, heard[1].addedSoft[0].owner], [identity, identity]);
  const { checkpoint } = await admin.command({ save: {} });
  await reset();
  await admin.command({ restore: { checkpoint } });
  const { bodies, softBodies } = await sceneOf(other);
  assert.deepEqual(
    [...bodies, ...softBodies].map((body) => body.owner || "nobody"),
    ["nobody", "nobody", identity, "nobody", identity],
  );
});

test("a player gives no owner but itself, takes no body, and skips no id", async () => {
  const { owner, other, identity } = await twoPlayers();
  await assertRefused(other, { spawn: ball({ owner: identity }) }, "FORBIDDEN", /only its own/);
  const taking = { changeBody: { id: 1, owner: identity } };
  await assertRefused(owner, taking, "FORBIDDEN", /cannot take a body/);
  await assertRefused(other, { spawn: ball({ id: 2 ** 32 - 2 }) }, "FORBIDDEN", /skip ids/);
  const joint = { kind: "DRAG", body: 1, id: 2 ** 32 - 2 };
  await assertRefused(other, { addJoint: joint }, "FORBIDDEN", /skip ids/);
  await admin.command(taking);
  await assertRefused(other, { remove: { body: 1 } }, "FORBIDDEN", /belongs to/);
  await owner.command({ changeBody: { id: 1, owner: "" } });
  await other.command({ remove: { body: 1 } });
});

test("a schedule is checked when it falls due, also after a restore, and is its sender's", async () => {
  const { owner, other, identity } = await twoPlayers();
  const schedule = { delay: 1, commands: [{ remove: { body: 6 } }] };
  const { id } = await other.command({ schedule });
  await owner.command({ spawn: ball({ position: [0, -5], owner: identity }) });
  await assertRefused(owner, { cancel: id }, "FORBIDDEN", /somebody else's/);
  const { checkpoint } = await admin.command({ save: {} });
  const outcome = other.next("outcome");
  await step(admin, 1);
  assert.equal((await outcome).error.code, "FORBIDDEN");
  await admin.command({ restore: { checkpoint } });
  assert.equal((await step(admin, 2)).bodies.at(-1).id, 6);
});
