import {
  Client,
  connect,
  DEFAULT_NAME,
  type Disconnection,
  type proto,
  type World,
} from "rotorwire";
import { Emitter } from "./emitter.ts";
import { fetchScene } from "./gallery.ts";
import { isLarge, snapshotRateFor } from "./stream/load.ts";
import { WorkerDecoder } from "./stream/worker-decoder.ts";

const NAME_KEY = "rotorwire.name";

/** A browser may be set to refuse storage. The name then lasts as long as the page. */
function withStorage<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function nameOf({ id, name }: proto.Client): string {
  return name || `Guest ${id}`;
}

function worldInAddress(): string {
  return new URLSearchParams(location.search).get("world") || DEFAULT_NAME;
}

/** The page's connection to the world that its address names. */
export class Session {
  readonly welcomed = new Emitter<World>();
  /** The world's bodies or tables, its clients, or the state of the connection. */
  readonly changed = new Emitter();
  readonly snapshotCame = new Emitter();
  readonly heard = new Emitter<proto.Said>();
  /** A sentence for the user. */
  readonly failed = new Emitter<string>();
  worldName = worldInAddress();
  userName = withStorage((storage) => storage.getItem(NAME_KEY)) ?? "";
  client = this.connect();
  /** Why there is no connection. Undefined while there is one, and during the first attempt. */
  trouble?: string;
  /** Everybody in the world, by id. */
  readonly clients = new Map<number, proto.Client>();
  /** The scene files that were opened here, so that their worlds can outlast a restart. */
  private readonly files = new Map<string, string>();
  private isRecovering = false;
  private worker?: WorkerDecoder;

  constructor() {
    addEventListener("popstate", () => this.followAddress());
    document.addEventListener("visibilitychange", () => this.subscribe());
  }

  /** Undefined if it failed, which the user has then been told. */
  async attempt<Value>(
    purpose: string,
    act: (client: Client) => Promise<Value>,
  ): Promise<{ value: Value } | undefined> {
    try {
      return { value: await act(this.client) };
    } catch (error) {
      this.failed.emit(`Could not ${purpose}: ${(error as Error).message}`);
      this.changed.emit();
      return undefined;
    }
  }

  addressOf(worldName: string): URL {
    const address = new URL(location.href);
    address.hash = "";
    if (worldName === DEFAULT_NAME) address.searchParams.delete("world");
    else address.searchParams.set("world", worldName);
    return address;
  }

  go(worldName: string): void {
    if (worldName === this.worldName) return;
    history.pushState(null, "", this.addressOf(worldName));
    this.followAddress();
  }

  /** Joins the world of a gallery's scene, making it if nobody has yet. */
  async openFromGallery(id: string): Promise<void> {
    if (await this.attempt("open the scene", (client) => this.provide(client, id))) this.go(id);
  }

  async openFile(file: File): Promise<void> {
    const opened = await this.attempt(`open ${file.name}`, async (client) => {
      const taken = new Set((await client.listWorlds()).worlds.map(({ name }) => name));
      const words = file.name.replace(/\.json$/i, "").match(/[a-z0-9]+/gi) ?? ["scene"];
      const stem = words.join("-").slice(0, 56);
      let name = stem;
      for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
      const sceneText = await readText(file);
      await client.createWorld({ name, sceneText });
      this.files.set(name, sceneText);
      return name;
    });
    if (opened) this.go(opened.value);
  }

  async rename(name: string): Promise<void> {
    if (!(await this.attempt("change your name", (client) => client.setName(name)))) return;
    this.userName = name;
    withStorage((storage) => storage.setItem(NAME_KEY, name));
  }

  private followAddress(): void {
    if (worldInAddress() === this.worldName) return;
    this.worldName = worldInAddress();
    this.client.close();
    this.trouble = undefined;
    this.client = this.connect();
    this.changed.emit();
  }

  private connect(): Client {
    const client = new Client(location.href, {
      name: this.userName,
      decoderFor: (world) => this.decoderFor(world),
    });
    client.on("welcome", () => {
      this.trouble = undefined;
      this.subscribe();
      this.welcomed.emit(client.world);
      this.changed.emit();
    });
    client.on("changes", () => this.changed.emit());
    client.on("snapshot", () => this.snapshotCame.emit());
    client.on("presence", (presence) => this.meet(presence));
    client.on("said", (said) => this.heard.emit(said));
    client.on("disconnect", (disconnection) => this.lose(disconnection));
    return client;
  }

  private decoderFor(world: World): WorkerDecoder | undefined {
    if (!isLarge(world)) return undefined;
    this.worker ??= new WorkerDecoder();
    return this.worker;
  }

  /** A hidden tab takes no snapshots. A broken connection subscribes again when it is back. */
  private subscribe(): void {
    if (!this.client.isConnected) return;
    const rate = snapshotRateFor(this.client.world);
    this.client.subscribe({ rate: document.hidden ? 0 : rate, presence: true }).catch(() => {});
  }

  private meet({ you, joined, renamed, left }: proto.Presence): void {
    if (you !== undefined) this.clients.clear();
    for (const client of [...joined, ...renamed]) this.clients.set(client.id, client);
    for (const { id } of left) this.clients.delete(id);
    this.changed.emit();
  }

  private lose({ reason, willRetry }: Disconnection): void {
    this.trouble = reason;
    this.changed.emit();
    if (!willRetry) this.retreat(`The world "${this.worldName}" was deleted.`);
    else if (this.worldName !== DEFAULT_NAME && !this.isRecovering) this.recover(this.worldName);
  }

  /** A browser is not told why a socket was refused, so this asks whether the world exists. */
  private async recover(worldName: string): Promise<void> {
    this.isRecovering = true;
    const options = { world: DEFAULT_NAME, quiet: true, reconnect: false };
    const lobby = await connect(location.href, options).catch(() => undefined);
    try {
      if (lobby) await this.provide(lobby, worldName);
    } catch (error) {
      const isFinal = lobby?.isConnected && worldName === this.worldName;
      if (isFinal) this.retreat(`Could not open "${worldName}": ${(error as Error).message}`);
    }
    lobby?.close();
    this.isRecovering = false;
  }

  /** Sees to it that a world exists, if its scene is known. */
  private async provide(client: Client, name: string): Promise<void> {
    const exists = async () =>
      (await client.listWorlds()).worlds.some((each) => each.name === name);
    if (await exists()) return;
    const sceneText = this.files.get(name) ?? (await fetchScene(name));
    if (sceneText === undefined) throw new Error("there is no world of that name");
    await client.createWorld({ name, sceneText }).catch(async (error) => {
      // A whole class may open the same link at once.
      if (!(await exists())) throw error;
    });
  }

  private retreat(explanation: string): void {
    this.failed.emit(explanation);
    history.replaceState(null, "", this.addressOf(DEFAULT_NAME));
    this.followAddress();
  }
}

/** Windows may save a file as UTF-16, which its byte-order mark then says. */
async function readText(file: File): Promise<string> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.trim() === "") throw new Error("the file is empty");
  return text;
}
