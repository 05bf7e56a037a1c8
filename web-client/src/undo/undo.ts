import type { Client } from "rotorwire";
import { Emitter } from "../emitter.ts";
import type { Viewer } from "../viewer.ts";
import { deleteBody, putBack, Renumbering } from "./deletion.ts";
import { resetKeepingTables, saveWorld } from "./reset.ts";

interface Step {
  /** What was done, as a sentence. */
  summary: string;
  reverse(client: Client): Promise<void>;
}

/** A step may hold a whole world. */
const MAX_STEPS = 20;

/** Does what destroys something, and keeps the way back while the tab stays in the world. */
export class Undo {
  /** The summary of what would be taken back next, or "". */
  readonly changed = new Emitter<string>();
  private steps: Step[] = [];
  private ids = new Renumbering();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly viewer: Viewer) {
    viewer.entered.listen(() => {
      this.steps = [];
      this.ids = new Renumbering();
      this.announce();
    });
  }

  deleteBody(id: number): void {
    if (!id) return;
    this.run("delete the body", async (client) => {
      const deletion = await deleteBody(client, id);
      this.push({
        summary: `You deleted ${deletion.body.name ? `"${deletion.body.name}"` : `body ${id}`}.`,
        reverse: (client) => putBack(client, deletion, this.ids),
      });
    });
  }

  reset(tables: "kept" | "the scene's"): void {
    this.run("reset the world", async (client) => {
      const restore = await saveWorld(client);
      if (!restore && !confirm("This world is too large for Undo. Reset it for good?")) return;
      await (tables === "kept" ? resetKeepingTables(client) : client.reset());
      // Ids start over at a reset, and mean what they did before once it is taken back.
      const { ids } = this;
      this.ids = new Renumbering();
      const reverse = async (client: Client) => {
        await restore?.(client);
        this.ids = ids;
      };
      if (restore) this.push({ summary: "You reset the world.", reverse });
      else this.steps = [];
    });
  }

  takeBack(): void {
    this.run("undo that", async (client) => {
      const step = this.steps.at(-1);
      try {
        await step?.reverse(client);
      } finally {
        // A broken connection is no reason to lose the way back.
        if (client.isConnected) this.steps = this.steps.filter((each) => each !== step);
      }
    });
  }

  /** One at a time, since each takes several commands, and only in the world that it was meant for. */
  private run(purpose: string, act: (client: Client) => Promise<void>): void {
    const { session } = this.viewer;
    const { client } = session;
    this.queue = this.queue.then(async () => {
      if (client === session.client) await session.attempt(purpose, act);
      this.announce();
    });
  }

  private push(step: Step): void {
    this.steps = [...this.steps, step].slice(-MAX_STEPS);
  }

  private announce(): void {
    this.changed.emit(this.steps.at(-1)?.summary ?? "");
  }
}
