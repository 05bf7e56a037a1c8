// The scenes and the examples do what their names and the docs say.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { rotorwire, serve } from "../support/daemon.mjs";
import { assertNear, step } from "./support.mjs";

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function bodiesAfter(scene, ticks) {
  const run = rotorwire("run", inRepository(`scenes/${scene}.json`), "--ticks", String(ticks));
  assert.equal(run.status, 0, run.stderr);
  return JSON.parse(run.stdout).bodies;
}

async function runExample(name, { port }) {
  const args = [inRepository(`examples/${name}.mjs`), `127.0.0.1:${port}`];
  return (await promisify(execFile)(process.execPath, args, { timeout: 60_000 })).stdout;
}

function assertHeights(bodies, heights) {
  for (const [name, height] of Object.entries(heights)) {
    const { position } = bodies.find((body) => body.name === name);
    assert.ok(Math.abs(position[1] - height) < 0.05, `${name} is at ${position}, not ${height} up`);
  }
}

test("after a minute the demo still tumbles, and its platform is still laid", () => {
  const bodies = bodiesAfter("demo", 3600);
  assert.equal(bodies.length, bodiesAfter("demo", 0).length);
  assertHeights(bodies, { tesseract: 2.32 + 0.65, glome: 2.32 + 0.5 });
  for (const name of ["tumbler", "top"]) {
    assert.ok(Math.hypot(...bodies.find((body) => body.name === name).spin) > 0.3, name);
  }
});

test("every scene has a name and a sentence for the gallery, and loses no body in ten seconds", () => {
  for (const file of readdirSync(inRepository("scenes"))) {
    const { name, description } = JSON.parse(readFileSync(inRepository(`scenes/${file}`), "utf8"));
    assert.ok(name && description, `${file} needs a "name" and a "description"`);
    const [before, after] = [0, 600].map((ticks) => bodiesAfter(file.replace(".json", ""), ticks));
    assert.equal(after?.length, before?.length, file);
  }
});

test("every scene keeps its furniture from the players, and names no key that a phone lacks", () => {
  for (const file of readdirSync(inRepository("scenes"))) {
    const { bodies = [], description } = JSON.parse(
      readFileSync(inRepository(`scenes/${file}`), "utf8"),
    );
    const isLoose = ({ kind, owner }) => kind === "STATIC" && !owner;
    assert.ok(!bodies.some(isLoose), `${file}: give each static body "owner": "the scene"`);
    assert.doesNotMatch(description, /Shift|[Pp]ress [A-Z]\b/, file);
  }
});

test("the Galton board fills to a bell curve", () => {
  const [BINS, WIDTH] = [9, 0.7];
  const discs = bodiesAfter("galton-board", 1500).filter(({ mass }) => mass);
  const counts = Array(BINS).fill(0);
  for (const { position } of discs) counts[Math.floor(position[0] / WIDTH + BINS / 2)]++;
  // Eight choices of left or right.
  const binomial = [1, 8, 28, 56, 70, 56, 28, 8, 1].map((ways) => (ways / 256) * discs.length);
  assert.ok(
    discs.every(({ position }) => position[1] < 3.2),
    "all have come down",
  );
  assertNear(counts, binomial, 8);
});

test("ice wins the race, ahead of the ball and then wood, and rubber stays", () => {
  const racers = bodiesAfter("race", 120).filter(({ mass }) => mass);
  racers.sort((a, b) => b.position[0] - a.position[0]);
  assert.deepEqual(
    racers.map(({ name }) => name),
    ["ice", "ball", "wood", "rubber"],
  );
  assert.ok(racers[0].position[0] > racers[1].position[0] + 1 && racers[3].asleep);
});

test("the stack stands", () => {
  assertHeights(bodiesAfter("stack", 600), { "top box": 9.5 });
});

test("all on the desk stays put and sleeps, until a nudge fells the whole row of dominoes", async (t) => {
  const client = await (await serve(t, inRepository("scenes/desk.json"), "--paused")).connect();
  const start = (await client.state()).bodies;
  for (const [index, body] of (await step(client, 120)).bodies.entries()) {
    assertNear(body.position, start[index].position, 0.001);
    assert.ok(!body.mass || body.asleep, `body ${body.id} is awake`);
  }
  const { id } = start.find(({ name }) => name === "first domino");
  await client.command({ changeBody: { id, velocity: [0.3] } });
  const last = (await step(client, 300)).bodies.find(({ name }) => name === "last domino");
  assertNear(last.position[1], 0.00375, 0.0002);
});

test("characters and orbs land on crates, and fall through each other", () => {
  assertHeights(bodiesAfter("layers", 240), {
    "character on a crate": 1.2 + 0.8,
    "orb on a crate": 1.2 + 0.5,
    "character through a character": 0.8,
    "orb through a character": 0.5,
    "orb through an orb": 0.5,
  });
});

test("the example drops the tesseract through the platform", async (t) => {
  const daemon = await serve(t, inRepository("scenes/demo.json"), "--paused");
  const client = await daemon.connect();
  await client.command({ step: { ticks: 120 } });
  assert.equal(await runExample("drop", daemon), "a ghost at tick 120\n");
  const { state } = await client.command({ step: { ticks: 240 } });
  assertHeights(state.bodies, { tesseract: 0.65 });
});

test("the other examples find a throw's range in every dimension, and follow a body", async (t) => {
  const daemon = await serve(t, inRepository("scenes/demo.json"));
  const ranges = (await runExample("range", daemon)).match(/[\d.]+(?= m away)/g).map(Number);
  assert.equal(ranges.length, 5);
  ranges.forEach((range, index) => {
    assert.ok(Math.abs(range - (20 / 9.81) * Math.sqrt(index + 1)) < 0.1, `${range} m`);
  });
  const lines = (await runExample("follow", daemon)).trim().split("\n");
  assert.equal(lines.length, 30);
  assert.ok(new Set(lines.map((line) => line.split(":")[1])).size > 1, "it moves");
});
