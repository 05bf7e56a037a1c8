// One instance of a module, with memory of its own. server/local/local.h describes its functions.
import { RotorwireError } from "../errors.ts";
import { compileModule } from "./modules.ts";

/** The bytes last only for the call, which must not use the host. */
export type Deliver = (client: number, isJson: boolean, bytes: Uint8Array) => void;

type Exports = Record<string, (...numbers: number[]) => number> & { memory: WebAssembly.Memory };

/** WASI's EBADF. But for the clock, all that the C library asks of the system is about files. */
const NO_SUCH_FILE = 8;

export class Host {
  private exports!: Exports;
  private pointer = 0;
  private fault?: RotorwireError;

  static async open(url: URL, deliver: Deliver): Promise<Host> {
    const module = await compileModule(url);
    const host = new Host();
    const system: Record<string, unknown> = {};
    for (const { name } of WebAssembly.Module.imports(module)) system[name] = () => NO_SUCH_FILE;
    system.clock_time_get = (_clock: number, _precision: bigint, at: number) => {
      const nanoseconds = BigInt(Math.round(performance.now() * 1e6));
      new DataView(host.memory).setBigUint64(at >>> 0, nanoseconds, true);
      return 0;
    };
    system.deliver = (client: number, isJson: number, at: number, size: number) =>
      deliver(client, Boolean(isJson), new Uint8Array(host.memory, at >>> 0, size));
    const imports = { host: system, wasi_snapshot_preview1: system } as WebAssembly.Imports;
    host.exports = (await WebAssembly.instantiate(module, imports)).exports as Exports;
    host.exports._initialize();
    host.pointer = host.exports.open();
    return host;
  }

  /** Any call may replace it with a larger one. */
  get memory(): ArrayBuffer {
    return this.exports.memory.buffer;
  }

  get isRunning(): boolean {
    return !this.fault;
  }

  /** Calls `local_NAME` with this host. */
  call(name: string, ...numbers: number[]): number {
    if (this.fault) throw this.fault;
    try {
      return this.exports[`local_${name}`](this.pointer, ...numbers);
    } catch (error) {
      const cause = `most likely for want of memory (${(error as Error).message})`;
      this.fault = new RotorwireError("UNAVAILABLE", `the engine has stopped, ${cause}`);
      throw this.fault;
    }
  }

  connect(world: string, isJson: boolean, isQuiet: boolean): number {
    const name = new TextEncoder().encode(`${world}\0`);
    return this.withBytes(name, (at) => this.call("connect", at, Number(isJson), Number(isQuiet)));
  }

  send(client: number, message: Uint8Array | string): void {
    const isJson = typeof message === "string";
    const bytes = isJson ? new TextEncoder().encode(message) : message;
    this.withBytes(bytes, (at) => this.call("send", client, Number(isJson), at, bytes.length));
  }

  /** Calls a function that ends with bytes and their size, and gives the text that it returns. */
  callWithBytes(name: string, bytes: Uint8Array, ...numbers: number[]): string | undefined {
    const text = this.withBytes(bytes, (at) => this.call(name, ...numbers, at, bytes.length)) >>> 0;
    if (text === 0) return undefined;
    const rest = new Uint8Array(this.memory, text);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }

  private withBytes(bytes: Uint8Array, use: (at: number) => number): number {
    const at = this.exports.malloc(bytes.length + 1) >>> 0;
    if (at === 0) throw new RotorwireError("LIMIT", "the engine has no memory for this message");
    new Uint8Array(this.memory).set(bytes, at);
    const result = use(at);
    this.exports.free(at);
    return result;
  }
}
