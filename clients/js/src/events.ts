// What a client and a local world have in common beside their commands: listeners.
import { WithCommands } from "./commands.ts";
import { callListener } from "./listener.ts";

export abstract class WithEvents<Events> extends WithCommands {
  private readonly listeners = new Map<keyof Events, Set<(value: never) => void>>();

  /** Gives the function that ends the listening. */
  on<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): () => void {
    const listeners = this.listeners.get(name) ?? new Set();
    this.listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** The next event of this name that passes the test. */
  next<Name extends keyof Events>(
    name: Name,
    test: (value: Events[Name]) => unknown = () => true,
  ): Promise<Events[Name]> {
    return new Promise((resolve) => {
      const stop = this.on(name, (value) => {
        if (!test(value)) return;
        stop();
        resolve(value);
      });
    });
  }

  protected isHeard(name: keyof Events): boolean {
    return Boolean(this.listeners.get(name)?.size);
  }

  protected emit(name: keyof Events, value: unknown): void {
    for (const listener of [...(this.listeners.get(name) ?? [])]) {
      callListener(() => listener(value as never));
    }
  }
}
