// Playing a scene again with the tables as they are now, and going back to before that.
import { type Argument, type Client, type proto, RotorwireError, type World } from "rotorwire";

type Commands = NonNullable<Argument<"batch">["commands"]>;

/** The daemon takes a message of 16 MiB by default. */
const MAX_CHECKPOINT_BYTES = 16 * 2 ** 20 - 1024;

const differ = (a: object, b: object) => JSON.stringify(a) !== JSON.stringify(b);

/** What gives `fresh` the tables of `edited`. `scene` lists the cells that are set in that. */
function tableEdits(edited: World, scene: proto.Scene, fresh: World): Commands {
  const { layers, materials } = edited;
  const rules = [...scene.layerRules, ...fresh.scene.layerRules];
  const pairs = [...scene.materialPairs, ...fresh.scene.materialPairs];
  const isMaterialEdited = (name: string) =>
    fresh.materials.indexOf(name) < 0 || differ(materials.get(name), fresh.materials.get(name));
  return [
    ...layers.names
      .filter((name) => fresh.layers.indexOf(name) < 0)
      .map((addLayer) => ({ addLayer })),
    ...rules
      .filter(({ a, b }) => layers.collide(a, b) !== fresh.layers.collide(a, b))
      .map(({ a, b }) => ({ setLayerRule: { a, b, collide: layers.collide(a, b) } })),
    ...materials.names
      .filter(isMaterialEdited)
      .map((name) => ({ setMaterial: { name, ...materials.get(name) } })),
    ...pairs
      .filter(({ a, b }) => differ(materials.override(a, b), fresh.materials.override(a, b)))
      .map(({ a, b }) => ({ setMaterialPair: { a, b, ...materials.override(a, b) } })),
  ];
}

/** The world waits at tick 0 for its tables, so that it plays the same each time. */
export async function resetKeepingTables(client: Client): Promise<void> {
  const scene = await client.getScene();
  const edited = client.world;
  const { paused } = edited;
  await client.reset({ paused: true });
  const commands = tableEdits(edited, scene, client.world);
  try {
    if (commands.length > 0) await client.batch({ commands });
  } catch (error) {
    // A replay takes no changes: its tables are the recording's.
    if (!(error instanceof RotorwireError && error.code === "FORBIDDEN")) throw error;
  } finally {
    if (!paused) await client.pause({ paused });
  }
}

/** Gives the way back to the world as it is now, unless that is too large to be sent. */
export async function saveWorld(client: Client) {
  const checkpoint = await client.save();
  if (checkpoint.length > MAX_CHECKPOINT_BYTES) return undefined;
  // Whoever holds a body now will have let go by then.
  const holds = [...client.world.joints.values()].filter(({ holder }) => holder);
  return async (client: Client): Promise<void> => {
    await client.restore({ checkpoint });
    const left = holds.filter(({ id }) => client.world.joints.has(id));
    await Promise.all(left.map(({ id }) => client.removeJoint(id)));
  };
}
