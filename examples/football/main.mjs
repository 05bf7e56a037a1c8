// Football for two to four, in 3D or 4D. It prints a link for each person, and bots do the rest:
// node examples/football/main.mjs [--dimension 4] [--players 4] [--people 1] [--listen HOST:PORT]
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { connect } from "rotorwire";
import { bot } from "./bot.mjs";
import { pitch } from "./pitch.mjs";
import { referee } from "./referee.mjs";

const defaults = { dimension: "3", players: "4", people: "1", listen: "127.0.0.1:8080" };
const options = Object.entries(defaults).map(([key, text]) => [
  key,
  { type: "string", default: text },
]);
const { values } = parseArgs({ options: Object.fromEntries(options) });

function wholeNumber(name, least, most) {
  const value = Number(values[name]);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  console.error(`--${name} must be from ${least} to ${most}, but is ${values[name]}`);
  process.exit(2);
}
const dimension = wholeNumber("dimension", 3, 4);
const players = wholeNumber("players", 2, 4);
const people = wholeNumber("people", 0, players);

// With --share, nobody gets in without a token, and the daemon prints a link for each role.
const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const program = process.env.ROTORWIRE_BIN ?? inRepository("build/rotorwire");
const flags = ["--share", "--listen", values.listen, "--parent", String(process.pid)];
const daemon = spawn(program, ["serve", inRepository("scenes/buggy.json"), ...flags], {
  stdio: ["ignore", "pipe", "inherit"],
});
daemon.on("exit", (status) => process.exit(status ?? 1));
const links = {};
for await (const line of createInterface(daemon.stdout)) {
  const [role, link] = line.split(": ");
  links[role] = link;
  if (role === "admin") break;
}

const admin = await connect(links.admin);
await admin.reset({ scene: pitch(dimension, players) });
await referee(admin, console.log);

for (const [index, seat] of [...admin.world.seats.keys()].entries()) {
  const { token } = await admin.createToken({ seat });
  const link = links.viewer.replace(/token=.*/, `token=${token}`);
  if (index < people) console.log(`to play as ${seat}: ${link}`);
  else await bot(await connect(link, { name: "bot" }), seat);
}
console.log(`to watch: ${links.viewer}`);
