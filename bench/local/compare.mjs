// Usage: node bench/local/compare.mjs [speed] [marks]
// The WebAssembly engine against Rapier's SIMD build, and a mark and a rewind against a tick.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import RAPIER from "@dimforge/rapier3d-simd-compat";
import { createWorld } from "rotorwire/local";
import { asScene, bin, FLOORS, pile, ragdolls, stacks } from "./scenes.mjs";

const TICKS = 300;
/** The engines take turns this often, so that a busy host slows both alike. */
const TURN = 10;

function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

const vector = ([x, y, z]) => ({ x, y, z });

function colliderOf({ box, ball, capsule }) {
  const { ColliderDesc } = RAPIER;
  if (box) return ColliderDesc.cuboid(...box.halfExtents);
  if (ball) return ColliderDesc.ball(ball.radius);
  return ColliderDesc.capsule(capsule.halfLength, capsule.radius);
}

/** With its default settings, which also take four substeps a tick. */
function inRapier({ bodies, joints }) {
  const world = new RAPIER.World(vector([0, -9.81, 0]));
  world.createCollider(RAPIER.ColliderDesc.cuboid(200, 1, 200).setTranslation(0, -1, 0));
  const made = bodies.map((body) => {
    const definition = RAPIER.RigidBodyDesc[body.kind ? "fixed" : "dynamic"]().setCanSleep(false);
    const rigid = world.createRigidBody(definition.setTranslation(...body.position));
    world.createCollider(colliderOf(body), rigid);
    return rigid;
  });
  for (const { body, base, anchor } of joints) {
    const from = (index) => vector(anchor.map((x, axis) => x - bodies[index].position[axis]));
    const joint = RAPIER.JointData.spherical(from(base), from(body));
    world.createImpulseJoint(joint, made[base], made[body], true).setContactsEnabled(false);
  }
  return world;
}

async function compareSpeed() {
  await RAPIER.init();
  console.log(`ms a tick over ${TICKS}: ours, Rapier's, and their ratio`);
  // The first run includes the compiling of both.
  for (const make of [stacks, stacks, bin, pile, ragdolls]) {
    const [world, peer] = [await createWorld(asScene(make())), inRapier(make())];
    const time = (tick) => milliseconds(() => Array.from({ length: TURN }, tick)) / TICKS;
    let [own, other] = [0, 0];
    for (let tick = 0; tick < TICKS; tick += TURN) {
      own += time(() => world.run());
      other += time(() => peer.step());
    }
    peer.free();
    const figures = [own, other, other / own].map((each) => each.toFixed(2).padStart(7));
    console.log(`${make.name} of ${make().bodies.length}`.padEnd(20), ...figures);
  }
  for (const n of [2, 3, 4, 5, 6]) {
    const file = new URL(`../../build/client/rotorwire-${n}d.wasm`, import.meta.url);
    console.log(
      `${n}D: ${Math.round(execFileSync("gzip", ["-9"], { input: readFileSync(file) }).length / 1000)} kB with gzip`,
    );
  }
}

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** The tick after a rewind is timed again, since a rewind may leave it work. */
function timeMarks(world) {
  const rounds = Array.from({ length: 60 }, () => {
    let mark;
    const taking = milliseconds(() => {
      mark = world.mark();
    });
    const tick = milliseconds(() => world.run());
    const rewinding = milliseconds(() => world.rewind(mark));
    const again = milliseconds(() => world.run());
    return [taking + rewinding + milliseconds(() => mark.free()), tick, again];
  });
  const [marks, tick, again] = [0, 1, 2].map((k) => median(rounds.map((round) => round[k])));
  return [marks + Math.max(0, again - tick), tick];
}

async function compareMarks() {
  console.log("ms for a mark and a rewind, ms a tick, and their ratio: medians of 60");
  const scenes = {
    "110 at rest": stacks(2),
    "990 at rest": stacks(18),
    "pile of 100": pile([5, 4, 5]),
    "pile of 1,000": pile([10, 10, 10]),
    "9 ragdolls": ragdolls([3, 1, 3]),
  };
  for (const [name, scene] of Object.entries(scenes)) {
    for (const [floor, make] of Object.entries(FLOORS)) {
      const world = await createWorld(asScene(scene, make()));
      world.run(120);
      const [marks, tick] = timeMarks(world);
      const figures = [marks, tick, marks / tick].map((each) => each.toFixed(3).padStart(7));
      console.log(`${name} on ${floor}`.padEnd(36), ...figures);
    }
  }
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["speed", "marks"];
if (chosen.includes("speed")) await compareSpeed();
if (chosen.includes("marks")) await compareMarks();
