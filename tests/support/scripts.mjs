// Random commands, to be played in a local world with detours, and in a daemon without.

/** @param {number} seed */
function randomFrom(seed) {
  let state = seed * 7919 + 1;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/**
 * A scene, and steps that are each a command, or a detour: commands after a mark, to be taken back.
 * Some commands are refused.
 * @param {number} dimension
 * @param {number} seed
 */
export function randomScript(dimension, seed, length = 50) {
  const random = randomFrom(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const vector = (size) => Array.from({ length: dimension }, () => size * (2 * random() - 1));
  const place = () => vector(1).map((x, axis) => (axis === 1 ? 2 + x : x));
  const id = () => 2 + Math.floor(random() * 10);
  const shape = () =>
    pick([
      () => ({ ball: { radius: 0.3 } }),
      () => ({ box: { halfExtents: [0.3, 0.2] } }),
      () => ({ capsule: { radius: 0.15, halfLength: 0.3 } }),
      () => ({ hull: { points: Array.from({ length: dimension + 4 }, () => vector(0.5)) } }),
    ])();
  const spawn = () => ({ spawn: { ...shape(), position: place(), name: pick(["a", "b", ""]) } });
  const impulse = () => ({ impulse: { body: id(), linear: vector(0.05) } });
  const change = () =>
    pick([
      spawn,
      spawn,
      impulse,
      () => ({ spawn: { ...shape(), position: place(), kind: "STATIC" } }),
      () => ({ remove: { body: id() } }),
      () => ({ changeBody: { id: id(), position: place(), owner: pick(["", "ann"]) } }),
      () => ({ addJoint: { kind: pick(["POINT", "ROPE", "WELD"]), body: id(), base: id() } }),
      () => ({ removeJoint: 1 + Math.floor(random() * 3) }),
      () => ({ setMaterial: { name: pick(["default", "ice"]), friction: random() } }),
      () => ({ setGravity: { gravity: [0, -5 - 5 * random()] } }),
      () => ({ spawnSoft: { rope: { count: 4, from: place(), to: place() } } }),
    ])();
  const command = () =>
    pick([
      change,
      change,
      () => ({ step: { ticks: 1 + Math.floor(random() * 6) } }),
      () => ({ step: { ticks: 3 } }),
      () => ({ batch: { commands: [spawn(), change(), impulse()] } }),
      () => ({ schedule: { delay: Math.floor(random() * 12), commands: [change()] } }),
    ])();
  const step = () => (random() < 0.25 ? { detour: Array.from({ length: 5 }, command) } : command());
  const bodies = [{ kind: "STATIC", halfSpace: {} }, ...[1, 2, 3].map(() => spawn().spawn)];
  return { scene: { dimension, bodies }, steps: Array.from({ length }, step) };
}

/**
 * Gives what each command came to, and the last hash. Only a world with marks takes the detours.
 * It uses nothing outside itself, so that a browser can be given its text.
 */
export async function play(world, steps) {
  const attempt = (command) =>
    world.request(...Object.entries(command)[0]).then(
      ({ tick, result }) =>
        `${tick} ${result.value?.hash ?? (result.case === "id" && result.value)}`,
      (error) => `${error.code} ${error.message}`,
    );
  const seen = [];
  for (const step of steps) {
    if (!step.detour) {
      seen.push(await attempt(step));
    } else if (world.mark) {
      const mark = world.mark();
      for (const command of [...step.detour, undefined, ...step.detour.slice(2), undefined]) {
        if (command) await attempt(command);
        else world.rewind(mark);
      }
    }
  }
  return [...seen, (await world.getState()).hash];
}
