// Prediction through a proxy with a round trip of 100 ms and 20 ms of jitter:
// node bench/prediction.mjs [--seconds 10]
import { setTimeout as sleep } from "node:timers/promises";
import { fromBinary } from "@bufbuild/protobuf";
import { connect, proto } from "rotorwire";
import { predict } from "rotorwire/local";
import { bot, steer } from "../examples/football/bot.mjs";
import { pitch } from "../examples/football/pitch.mjs";
import { referee } from "../examples/football/referee.mjs";
import { startDaemon } from "../tests/support/daemon.mjs";
import { startProxy } from "../tests/support/proxy.mjs";
import { framesInChromium } from "./prediction-browser.mjs";
import { quantile, readOptions, verdict } from "./support.mjs";

const { seconds } = readOptions({ seconds: 10 });
const FRAME_MS = 1000 / 60;

/** The pitch, with so many awake bodies in all. The others are balls that bounce beside it. */
function pitchWith(awake, players = 4) {
  const scene = { ...pitch(3, players), allowSleep: false };
  scene.materials.push({ name: "lively", restitution: 0.9 });
  for (let i = 0; i < awake - players - 1; i++) {
    const position = [
      -12 + 1.1 * (i % 16),
      0.5 + 1.1 * ((i >> 4) % 3),
      12 + 1.1 * Math.floor(i / 48),
    ];
    const shape = i % 4 ? { box: { halfExtents: [0.5] } } : { ball: { radius: 0.5 } };
    scene.bodies.push({ position, ...shape, material: i % 4 ? "" : "lively" });
  }
  return scene;
}

/** Runs `measure` with a daemon behind the proxy, and links for its seats. */
async function inMatch(scene, measure) {
  const daemon = await startDaemon(scene);
  // Each way takes 40 to 60 ms.
  const proxy = await startProxy(daemon.port, () => 40 + 20 * Math.random());
  const clients = [await connect(daemon.url)];
  const [admin] = clients;
  await referee(admin);
  const linkFor = async (seat) => {
    const { token } = await admin.createToken({ seat });
    return `http://127.0.0.1:${proxy.address().port}/#token=${token}`;
  };
  const join = async (seat) => {
    clients.push(await connect(await linkFor(seat)));
    return clients.at(-1);
  };
  await measure({ join, linkFor, admin });
  for (const client of clients) client.close();
  await daemon.stop();
  proxy.close();
}

/** Calls `each` after every frame's advance, with the milliseconds that the advance took. */
async function runFrames(client, duration, each) {
  const start = performance.now();
  for (let frame = 1, before = start; frame <= duration * 60; frame++) {
    await sleep(start + frame * FRAME_MS - performance.now());
    const now = performance.now();
    client.world.advance((now - before) / 1000);
    before = now;
    each(frame, performance.now() - now);
  }
}

async function takeSeat(join, onCorrection) {
  const client = await join("red 1");
  await client.sit("red 1");
  const prediction = await predict(client, { onCorrection });
  await runFrames(client, 1.5, () => {});
  return { client, prediction };
}

async function alone({ join, admin }) {
  let corrections = 0;
  const { client, prediction } = await takeSeat(join, () => corrections++);
  const car = client.world.find("red 1");
  // It stops at once, so that each press starts from rest.
  await admin.changeBody({ id: car.id, linearDamping: 100 });
  await runFrames(client, 0.5, () => {});
  corrections = 0;
  const waits = [];
  let pressed;
  await runFrames(client, seconds, (frame) => {
    const [x] = car.pose.position;
    if (pressed && Math.abs(x - pressed.x) > 1e-6) {
      waits.push(frame - pressed.frame);
      pressed = undefined;
    }
    if (frame % 30 === 1) pressed = { x, frame };
    if (frame % 30 === 1) setTimeout(() => client.drive([1]), Math.random() * FRAME_MS * 0.8);
    if (frame % 30 === 10) client.drive([0]);
  });
  const most = Math.max(...waits);
  const holds = prediction.isActive && waits.length >= 2 * seconds - 1;
  verdict(
    holds && most <= 2,
    `a key press shows in ${quantile(waits, 0.5)} frames, ${most} at most`,
  );
  verdict(holds && corrections === 0, `a driver alone is corrected ${corrections} times`);
}

/** Four bots, of which the first predicts. */
async function withBots({ join }, duration) {
  let frameCorrections = new Map();
  const { client, prediction } = await takeSeat(join, (distances) => {
    frameCorrections = distances;
  });
  for (const seat of ["blue 1", "red 2", "blue 2"]) await bot(await join(seat), seat);
  await runFrames(client, 0.5, () => {});
  const [work, corrections] = [[], { "red 1": [], ball: [] }];
  const [bytes, start] = [client.bytesReceived, performance.now()];
  let messages = 0;
  for (const name of ["records", "changes", "sent"]) client.on(name, () => messages++);
  await runFrames(client, duration, (_, milliseconds) => {
    work.push(milliseconds);
    for (const [name, sizes] of Object.entries(corrections)) {
      sizes.push(frameCorrections.get(client.world.find(name).id) ?? 0);
    }
    frameCorrections = new Map();
    client.drive(steer(client.world, "red 1"));
  });
  // A WebSocket frame has a header of two bytes.
  const kilobits =
    (8 * (client.bytesReceived - bytes + 2 * messages)) / (performance.now() - start);
  return { work, corrections, kilobits, fallback: prediction.fallback };
}

const centimetres = (sizes, share) => `${(100 * (quantile(sizes, share) ?? 0)).toFixed(2)} cm`;

await inMatch(pitchWith(3, 2), alone);

await inMatch(pitchWith(3, 2), async ({ linkFor, admin }) => {
  await admin.changeBody({ id: admin.world.find("red 1").id, linearDamping: 100 });
  const waits = await framesInChromium(await linkFor("red 1"), seconds);
  const most = Math.max(...waits);
  verdict(most <= 2, `in Chromium it shows in ${quantile(waits, 0.5)} frames, ${most} at most`);
});

await inMatch(pitchWith(10), async (match) => {
  const { corrections, kilobits, fallback } = await withBots(match, 3 * seconds);
  for (const [name, sizes] of Object.entries(corrections)) {
    const some = sizes.filter((size) => size > 0);
    const share = Math.round((100 * some.length) / sizes.length);
    const figures = `median ${centimetres(some, 0.5)}, 99th percentile ${centimetres(some, 0.99)}`;
    console.log(`       with four bots, ${name} is corrected in ${share}% of frames: ${figures}`);
  }
  verdict(!fallback && kilobits < 20, `10 awake bodies take ${kilobits.toFixed(1)} kbit/s`);
});

await inMatch(pitchWith(100), async (match) => {
  const { work, fallback } = await withBots(match, seconds);
  const [mean, worst] = [work.reduce((a, b) => a + b) / work.length, quantile(work, 0.99)];
  const figures = `${mean.toFixed(2)} ms a frame, 99th percentile ${worst.toFixed(2)} ms`;
  verdict(
    !fallback && mean < 4,
    `100 awake bodies take ${figures}${fallback ? `: ${fallback}` : ""}`,
  );
});

// This one only follows, since the size of the stream does not depend on who computes it.
await inMatch(pitchWith(1000), async ({ join, admin }) => {
  const seats = [...admin.world.seats.keys()];
  for (const seat of seats) await bot(await join(seat), seat);
  const client = await join(seats[0]);
  const { engineVersion } = fromBinary(proto.CheckpointSchema, await admin.save());
  await client.follow({ simulation: Number(engineVersion) });
  const [bytes, start] = [client.bytesReceived, performance.now()];
  let messages = 0;
  for (const name of ["records", "changes"]) client.on(name, () => messages++);
  await sleep(1000 * seconds);
  const kilobits =
    (8 * (client.bytesReceived - bytes + 2 * messages)) / (performance.now() - start);
  verdict(kilobits < 20, `1,000 awake bodies take ${kilobits.toFixed(1)} kbit/s`);
});
