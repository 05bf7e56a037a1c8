// The example game, and the controls that the JavaScript client keeps for a driver.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "rotorwire";
import { steer } from "../../examples/football/bot.mjs";
import { pitch } from "../../examples/football/pitch.mjs";
import { referee } from "../../examples/football/referee.mjs";
import { Cable } from "../support/cable.mjs";
import { serve } from "../support/daemon.mjs";
import { eventually } from "./support.mjs";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

async function join(t, address, options) {
  const client = await connect(address, options);
  t.after(() => client.close());
  return client;
}

for (const dimension of [3, 4]) {
  test(`in ${dimension}D a bot scores, and the referee counts it and kicks off`, async (t) => {
    const admin = await join(t, (await serve(t, pitch(dimension, 2), "--paused")).url);
    await referee(admin);
    const { world } = admin;
    const ball = world.find("ball").id;
    await admin.changeBody({ id: ball, position: [2, 0.7, -3, 2].slice(0, dimension) });
    // The bot's eyes, in a world that is stepped as fast as it goes.
    let state = await admin.getState();
    const seen = {
      get tick() {
        return Number(state.tick);
      },
      find: (name) => world.find(name),
      motionOf: (id) => state.bodies.find((body) => body.id === id),
    };
    await admin.changeBody({ id: world.find("blue 1").id, disabled: true });
    while (world.data === "red 0 : 0 blue") {
      assert.ok(state.tick < 36_000, "no goal in ten minutes");
      await admin.input({ seat: "red 1", values: steer(seen, "red 1") });
      state = await admin.step({ ticks: 6 });
    }
    assert.match(world.data, /^red (1 : 0|0 : 1) blue$/);
    state = await admin.getState();
    assert.ok(Math.abs(seen.motionOf(ball).position[0]) < 1);
  });
}

test("one command starts a match, with a link for a person and bots in the other seats", async (t) => {
  const args = [inRepository("examples/football/main.mjs"), "--listen=127.0.0.1:0", "--players=3"];
  const game = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => game.kill() && once(game, "exit"));
  let printed = "";
  game.stdout.on("data", (text) => {
    printed += text;
  });
  await eventually(() => printed.includes("to watch: http"));
  const client = await join(t, /to play as red 1: (.*)/.exec(printed)[1]);
  await client.sit(client.world.onlySeat);
  assert.deepEqual(
    [...client.world.seats.values()].map(({ name, driver }) => driver && name),
    ["red 1", "blue 1", "red 2"],
  );
  await eventually(() => client.world.motionOf(client.world.find("blue 1").id)?.velocity[0] < -1);
});

test("drive holds its values, with few messages, and through a broken connection", async (t) => {
  const daemon = await serve(t, inRepository("scenes/buggy.json"));
  const cable = await Cable.lay(t, daemon.port);
  const [admin, client] = [await join(t, daemon.url), await join(t, `${cable.url}?role=driver`)];
  const held = async () => (await admin.getScene()).seats[0].values.join();
  assert.throws(() => client.drive([1]), /has no seat; call sit first/);
  await client.sit("buggy");
  assert.throws(() => client.drive({ horn: 1 }), /no input horn \(its inputs are throttle, steer/);
  assert.throws(() => client.drive([Number.NaN]), /must be finite, but is NaN/);
  const inputs = [];
  client.on("sent", ({ message }) => message.command.case === "input" && inputs.push(message));
  for (let frame = 0; frame < 100; frame++) client.drive({ throttle: 7, steer: -0.5 });
  assert.equal(inputs.length, 1);
  await eventually(() => inputs.length > 1);
  await client.ping();
  assert.equal(await held(), "1,-0.5,0");

  const { driver } = client.world.seats.get("buggy");
  cable.cut();
  await eventually(() => ![0, driver].includes(admin.world.seats.get("buggy").driver));
  await eventually(async () => (await held()) === "1,-0.5,0");
  await admin.removeSeat("buggy");
  await eventually(() => client.seat === "");
});
