import {
  Client,
  CloseCode,
  connect,
  DEFAULT_NAME,
  type Disconnection,
  isToken,
  type proto,
  type World,
} from "rotorwire";
import { Emitter } from "./emitter.ts";
import { fetchGallery, fetchScene } from "./gallery.ts";
import {
  ownerSecretOfTab,
  rememberedToken,
  rememberToken,
  takeTokenFromAddress,
} from "./invitation.ts";
import { explain } from "./refusals.ts";
import { fileOf, forgetFile, keepFile, readSceneFile, worldNameFor } from "./scene-files.ts";
import { withStorage } from "./storage.ts";
import { isLarge, snapshotRateFor, stepsPerMetreFor } from "./stream/subscription.ts";
import { WorkerDecoder } from "./stream/worker-decoder.ts";

const NAME_KEY = "rotorwire.name";
/** How long those who cannot make their lost world again wait for somebody who can. */
const REMAKE_WAIT_MS = 10_000;

export function nameOf({ id, name }: proto.Client): string {
  return name || `Guest ${id}`;
}

function worldInAddress(): string {
  return new URLSearchParams(location.search).get("world") || DEFAULT_NAME;
}

function isLoadedFromHistory(): boolean {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return load?.type === "back_forward";
}

/** The page's connection to the world that its address names. */
export class Session {
  readonly welcomed = new Emitter<World>();
  /** The world's bodies or tables, its clients, or the state of the connection. */
  readonly changed = new Emitter();
  readonly snapshotReceived = new Emitter();
  readonly heard = new Emitter<proto.Said>();
  readonly overloaded = new Emitter<proto.Overload>();
  /** A sentence for the user. */
  readonly failed = new Emitter<string>();
  worldName = worldInAddress();
  userName = withStorage(() => localStorage.getItem(NAME_KEY)) ?? "";
  /** From the invitation that this tab was opened with, or "". */
  token = takeTokenFromAddress() ?? rememberedToken();
  private readonly ownerSecret = ownerSecretOfTab();
  client = this.connect();
  /** Why the daemon does not let this tab in. It waits for another invitation then. */
  refusal?: string;
  /** Why the daemon does not take the page's address. */
  addressError?: string;
  /** Why there is no connection. Undefined while there is one, and during the first attempt. */
  connectionError?: string;
  /** Everybody in the world, by id. */
  readonly clients = new Map<number, proto.Client>();
  /** How this tab came to its world. Back and Forward only revisit: they make no world again. */
  private arrival: "link" | "history" | "welcomed" = isLoadedFromHistory() ? "history" : "link";
  /** When the daemon first said that it lacks the world. */
  private missingSince?: number;
  private isRecovering = false;
  private isSubscribedAsLarge = false;
  private stepsPerMetre = 0;
  private worker?: WorkerDecoder;

  constructor() {
    addEventListener("popstate", () => this.followAddress("history"));
    document.addEventListener("visibilitychange", () => this.subscribe());
  }

  readonly complain = (sentence: string): void => this.failed.emit(sentence);

  /** Undefined if it failed, which the user has then been told, unless they have left that world. */
  async attempt<Value>(
    purpose: string,
    act: (client: Client) => Promise<Value>,
  ): Promise<{ value: Value } | undefined> {
    const { client } = this;
    try {
      return { value: await act(client) };
    } catch (error) {
      if (client === this.client)
        this.complain(`Could not ${purpose}: ${explain(error as Error)}.`);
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
    this.followAddress("link");
  }

  /** Joins the world of a gallery's scene, making it if nobody has yet. */
  async openFromGallery(id: string): Promise<void> {
    if (await this.attempt("open the scene", (client) => this.ensureWorld(client, id))) this.go(id);
  }

  async openFile(file: File): Promise<void> {
    const opened = await this.attempt(`open ${file.name}`, async (client) => {
      const sceneText = await readSceneFile(file);
      const [{ worlds }, gallery] = await Promise.all([client.listWorlds(), fetchGallery()]);
      // A world that has the name of a gallery's scene is always that scene.
      const taken = [...worlds.map(({ name }) => name), ...gallery.map(({ id }) => id)];
      const name = worldNameFor(file, new Set(taken));
      await client.createWorld({ name, sceneText });
      keepFile(name, sceneText);
      return name;
    });
    if (opened) this.go(opened.value);
  }

  async deleteWorld(name: string): Promise<void> {
    if (await this.attempt("delete the world", (client) => client.deleteWorld({ name }))) {
      forgetFile(name);
    }
  }

  async rename(name: string): Promise<void> {
    if (!(await this.attempt("change your name", (client) => client.setName(name)))) return;
    this.userName = name;
    this.changed.emit();
    withStorage(() => localStorage.setItem(NAME_KEY, name));
  }

  /** Also hears of an invitation that is opened in this tab, which loads no new page. */
  private followAddress(arrival: "link" | "history"): void {
    const token = takeTokenFromAddress();
    this.token = token ?? this.token;
    if (token !== undefined) this.reconnect("link");
    else if (worldInAddress() !== this.worldName) this.reconnect(arrival);
  }

  private reconnect(arrival: "link" | "history"): void {
    this.arrival = arrival;
    this.missingSince = undefined;
    this.refusal = this.addressError = undefined;
    this.worldName = worldInAddress();
    this.client.close();
    this.connectionError = undefined;
    this.client = this.connect();
    this.changed.emit();
  }

  /** A link that was mangled on its way is refused like any other wrong one. */
  private credentials(): { token: string; ownerSecret: string } {
    const token = !this.token || isToken(this.token) ? this.token : "mangled";
    return { token, ownerSecret: this.ownerSecret };
  }

  private connect(): Client {
    rememberToken(this.token);
    const client = new Client(location.href, {
      ...this.credentials(),
      name: this.userName,
      decoderFor: (world) => this.decoderFor(world),
    });
    client.on("welcome", () => {
      this.connectionError = this.missingSince = undefined;
      this.arrival = "welcomed";
      this.adoptWorldName(client.world.name);
      this.subscribe();
      this.welcomed.emit(client.world);
      this.changed.emit();
    });
    client.on("changes", ({ overloads, added, changed }) => {
      for (const overload of overloads) this.overloaded.emit(overload);
      const isTooCoarse = stepsPerMetreFor([...added, ...changed]) > this.stepsPerMetre;
      // A new subscription begins with a key frame, at which the worker can take over.
      if (isTooCoarse || (!this.isSubscribedAsLarge && isLarge(client.world))) this.subscribe();
      this.changed.emit();
    });
    client.on("snapshot", () => this.snapshotReceived.emit());
    client.on("presence", (presence) => this.applyPresence(presence));
    client.on("said", (said) => this.heard.emit(said));
    client.on("disconnect", (disconnection) => this.handleDisconnect(disconnection));
    return client;
  }

  /** A token for one world leads there from an address that names none. */
  private adoptWorldName(worldName: string): void {
    if (worldName === this.worldName) return;
    this.worldName = worldName;
    history.replaceState(null, "", this.addressOf(worldName) + location.hash);
  }

  private decoderFor(world: World): WorkerDecoder | undefined {
    if (!isLarge(world)) return undefined;
    this.worker ??= new WorkerDecoder();
    return this.worker;
  }

  /** A hidden tab takes no snapshots. A broken connection subscribes again when it is back. */
  private subscribe(): void {
    if (!this.client.isConnected) return;
    const { world } = this.client;
    const stepsPerMetre = stepsPerMetreFor(Array.from(world.bodies.values(), (b) => b.definition));
    this.stepsPerMetre = stepsPerMetre;
    this.isSubscribedAsLarge = isLarge(world);
    const rate = document.hidden ? 0 : snapshotRateFor(world);
    this.client.subscribe({ rate, stepsPerMetre, presence: true }).catch(() => {});
  }

  private applyPresence({ you, joined, renamed, left }: proto.Presence): void {
    if (you !== undefined) this.clients.clear();
    for (const client of [...joined, ...renamed]) this.clients.set(client.id, client);
    for (const { id } of left) this.clients.delete(id);
    this.changed.emit();
  }

  private handleDisconnect({ reason, code, willRetry }: Disconnection): void {
    // The failed attempts that follow the daemon's close reason have nothing to add to it.
    this.connectionError = reason || (this.connectionError ?? "");
    if (code === CloseCode.UNAUTHORIZED) {
      this.refusal = reason;
      rememberToken("");
    } else if (code === CloseCode.FORBIDDEN && new URLSearchParams(location.search).has("world")) {
      this.goToDefault(`Could not open "${this.worldName}": ${reason}.`);
    } else if (code === CloseCode.FORBIDDEN) {
      this.refusal = reason;
    } else if (code === CloseCode.BAD_REQUEST) {
      this.addressError = reason;
    } else if (!willRetry) {
      forgetFile(this.worldName);
      this.goToDefault(`The world "${this.worldName}" was deleted.`);
    } else if (code === CloseCode.NOT_FOUND && this.arrival === "history") {
      this.goToDefault(`The world "${this.worldName}" is no longer there.`);
    } else if (code === CloseCode.NOT_FOUND && !this.isRecovering) {
      this.recover(this.worldName);
    }
    this.changed.emit();
  }

  /** Makes a missing world from the default one, if its scene is known. */
  private async recover(worldName: string): Promise<void> {
    this.isRecovering = true;
    this.missingSince ??= performance.now();
    const waits =
      this.arrival === "welcomed" && performance.now() < this.missingSince + REMAKE_WAIT_MS;
    const options = { ...this.credentials(), world: DEFAULT_NAME, quiet: true, reconnect: false };
    const helper = await connect(location.href, options).catch(() => undefined);
    try {
      if (helper) await this.ensureWorld(helper, worldName);
    } catch (error) {
      const isFinal = !waits && helper?.isConnected && worldName === this.worldName;
      if (isFinal) this.goToDefault(`Could not open "${worldName}": ${explain(error as Error)}.`);
    }
    helper?.close();
    this.isRecovering = false;
  }

  /** Sees to it that a world exists, if its scene is known. */
  private async ensureWorld(client: Client, name: string): Promise<void> {
    const exists = async () =>
      (await client.listWorlds()).worlds.some((each) => each.name === name);
    if (await exists()) return;
    const sceneText = fileOf(name) ?? (await fetchScene(name));
    if (sceneText === undefined || !client.world.may("createWorld"))
      throw new Error("there is no world of that name");
    await client.createWorld({ name, sceneText }).catch(async (error) => {
      // A whole class may open the same link at once.
      if (!(await exists())) throw error;
    });
  }

  private goToDefault(explanation: string): void {
    this.complain(explanation);
    history.replaceState(null, "", this.addressOf(DEFAULT_NAME));
    this.reconnect("link");
  }
}
