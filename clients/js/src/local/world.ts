import type { Reply, Scene } from "#proto/index.js";
import type { ClientEvents } from "../client.ts";
import type { Argument, CommandName } from "../commands.ts";
import { RotorwireError } from "../errors.ts";
import { WithEvents } from "../events.ts";
import type { Plain } from "../plain.ts";
import { type Kind, Link, WORLD_NAME } from "./link.ts";
import { hasModule, moduleUrl } from "./modules.ts";
import { type Poses, readPoses } from "./poses.ts";

export interface LocalOptions {
  /** Lifts the scene to this dimension. */
  dimension?: number;
  /** Default true. Otherwise a timer runs it in real time, until it is paused or closed. */
  paused?: boolean;
  /** The address of a folder with the package's .wasm files, if they are not beside its code. */
  wasmFolder?: string | URL;
}

export type LocalEvents = Pick<
  ClientEvents,
  "welcome" | "changes" | "events" | "snapshot" | "outcome"
>;

/** A moment of a local world. It takes memory until it is freed, or collected as garbage. */
export interface Mark {
  free(): void;
}

const MAX_TICKS = 100_000_000;
const DEFAULT_DIMENSION = 3;
/** They would need modules of any dimension in one memory. */
const ACROSS_WORLDS: readonly CommandName[] = ["createWorld", "fork", "deleteWorld"];

const collected = new FinalizationRegistry<() => void>((free) => free());

/** A module refuses a world of another dimension with these words. */
function dimensionNeededBy(error: unknown): number | undefined {
  const found = /dimension: needs the engine for (\d)D$/.exec((error as Error).message);
  return found && hasModule(Number(found[1])) ? Number(found[1]) : undefined;
}

/** Only saves loading the wrong module first. */
function likelyDimension(scene: Plain<Scene> | string, lifted?: number): number {
  const own =
    typeof scene === "string" ? /"dimension"\s*:\s*(\d)/.exec(scene)?.[1] : scene?.dimension;
  const dimension = Number(lifted || own);
  return hasModule(dimension) ? dimension : DEFAULT_DIMENSION;
}

/** A world in this process. Each command takes effect during its call. */
export class LocalWorld extends WithEvents<LocalEvents> {
  private open?: Link;
  private readonly marks = new WeakMap<Mark, { link: Link; id: number }>();
  private subscription?: object;
  /** While a reset or a restore waits for the module of another dimension. */
  private loading?: Promise<unknown>;
  private timer?: ReturnType<typeof setTimeout>;

  private constructor(private readonly options: LocalOptions) {
    super();
  }

  static async create(scene: Plain<Scene> | string, options: LocalOptions): Promise<LocalWorld> {
    // The protocol cannot tell that from no scene, which gives an empty world.
    if (scene === "") throw new RotorwireError("INVALID", "createWorld: the scene's text is empty");
    const world = new LocalWorld(options);
    const { dimension, paused = true } = options;
    const source = typeof scene === "string" ? { sceneText: scene } : { scene };
    const load = async (guess: number) => {
      world.open = await world.openLink(guess);
      world.open.request({ createWorld: { name: WORLD_NAME, dimension, paused, ...source } });
    };
    await load(likelyDimension(scene, dimension)).catch((error) => {
      const needed = dimensionNeededBy(error);
      return needed ? load(needed) : Promise.reject(error);
    });
    world.keepTime();
    return world;
  }

  override async request<Name extends CommandName>(
    name: Name,
    argument?: Argument<Name>,
  ): Promise<Reply> {
    while (this.loading) await this.loading;
    if (ACROSS_WORLDS.includes(name)) {
      const advice = "call createWorld for another, and restore it from a checkpoint";
      throw new RotorwireError("FORBIDDEN", `${name}: a local world is alone; ${advice}`);
    }
    const command = { [name]: argument ?? {} };
    try {
      const reply = this.link.request(command);
      if (name === "subscribe") this.subscription = command;
      return reply;
    } catch (error) {
      const needed = dimensionNeededBy(error);
      if (!needed) throw error;
      const moved = this.moveTo(needed, command).finally(() => {
        this.loading = undefined;
      });
      this.loading = moved.catch(() => {});
      return await moved;
    } finally {
      if (this.open) this.keepTime();
    }
  }

  /** Like `step`, but it makes no State, and so costs no more than the ticks. */
  run(ticks = 1): void {
    if (!Number.isInteger(ticks) || ticks < 0 || ticks > MAX_TICKS) {
      const range = `a whole number from 0 to ${MAX_TICKS}`;
      throw new RotorwireError("INVALID", `run: ticks must be ${range}, but is ${ticks}`);
    }
    this.link.call("run", ticks);
    this.keepTime();
  }

  /** As they are now. The arrays are the caller's. */
  poses(): Poses {
    const address = this.link.call("read_poses");
    return readPoses(this.link.host.memory, address);
  }

  mark(): Mark {
    const { link } = this;
    const id = link.call("mark");
    const mark = { free: freeing(new WeakRef(link), id) };
    this.marks.set(mark, { link, id });
    collected.register(mark, mark.free);
    return mark;
  }

  /** Goes back, or forward, to a mark. All marks stay valid until a reset or a restore. */
  rewind(mark: Mark): void {
    const known = this.marks.get(mark);
    if (known?.link !== this.link || !this.link.call("rewind", known.id)) {
      const causes = "was freed, is another world's, or is from before a reset or a restore";
      throw new RotorwireError("NOT_FOUND", `rewind: the mark ${causes}`);
    }
    this.emitUnread();
  }

  /** A world that does not run by a timer needs no closing. */
  close(): void {
    clearTimeout(this.timer);
    this.open = undefined;
  }

  private get link(): Link {
    if (!this.open) throw new RotorwireError("UNAVAILABLE", "the world is closed");
    return this.open;
  }

  private openLink(dimension: number): Promise<Link> {
    const wants = (kind: Kind) => this.isHeard(kind as keyof LocalEvents);
    return Link.open(moduleUrl(dimension, this.options.wasmFolder), wants, dimension);
  }

  /** Sends the command to an empty world of that dimension, which replaces this one if it is taken. */
  private async moveTo(dimension: number, command: object): Promise<Reply> {
    const next = await this.openLink(dimension);
    const { paused, speed = 1 } = this.link.welcome();
    next.request({ createWorld: { name: WORLD_NAME, dimension, paused } });
    next.request({ setSpeed: { speed } });
    if (this.subscription) next.request(this.subscription);
    next.unread.length = 0;
    const reply = next.request(command);
    this.open = next;
    return reply;
  }

  private keepTime(): void {
    clearTimeout(this.timer);
    const seconds = this.link.host.call("advance");
    if (seconds >= 0) this.timer = setTimeout(() => this.keepTime(), 1000 * seconds);
    this.emitUnread();
  }

  private emitUnread(): void {
    for (let next = this.open?.unread.shift(); next; next = this.open?.unread.shift()) {
      this.emit(next.case as keyof LocalEvents, next.value);
    }
  }
}

/** Apart from the class, so that the function holds on to neither the mark nor its world. */
function freeing(link: WeakRef<Link>, id: number): () => void {
  return () => {
    if (link.deref()?.host.isRunning) link.deref()?.call("free_mark", id);
  };
}

/** Gives a paused world from a scene, which is an object or the text of a scene file. */
export function createWorld(
  scene: Plain<Scene> | string = {},
  options: LocalOptions = {},
): Promise<LocalWorld> {
  return LocalWorld.create(scene, options);
}
