// Stands in for the daemon: it keeps the static site's worlds, and runs them.
import { CloseCode, DEFAULT_NAME } from "rotorwire";
import { Host } from "../../../clients/js/src/local/host.ts";
import { fetchScene } from "../gallery.ts";
import type { ToPage, ToWorker } from "./messages.ts";

const ENGINE_FAILED = 1011;

const post = (message: ToPage, transfer: Transferable[] = []) => postMessage(message, { transfer });

/** The engine's client for each socket, and the world that it has asked for. */
const links = new Map<number, { client: number; world: string }>();
/** By client. A Welcome comes before its client's id is known. */
const sockets = new Map<number, number>();
let opening = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let starting: Promise<Host> | undefined;

function deliver(client: number, isJson: boolean, bytes: Uint8Array): void {
  const socket = sockets.get(client) ?? opening;
  const data = isJson ? new TextDecoder().decode(bytes) : bytes.slice().buffer;
  post({ socket, kind: "message", data }, typeof data === "string" ? [] : [data]);
}

async function start(): Promise<Host> {
  const [host, sceneText] = await Promise.all([
    Host.open(new URL("rotorwire.wasm", location.href), deliver),
    fetchScene("demo"),
  ]);
  opening = 0;
  const client = host.connect(DEFAULT_NAME, true, true);
  host.send(client, JSON.stringify({ createWorld: { name: DEFAULT_NAME, sceneText } }));
  host.call("disconnect", client);
  return host;
}

function open(host: Host, socket: number, query: URLSearchParams): void {
  const world = query.get("world") || DEFAULT_NAME;
  post({ socket, kind: "open" });
  opening = socket;
  const client = host.connect(world, query.get("format") === "json", query.get("quiet") === "true");
  links.set(socket, { client, world });
  sockets.set(client, socket);
}

function close(host: Host, socket: number): void {
  const link = links.get(socket);
  if (!link) return;
  host.call("disconnect", link.client);
  links.delete(socket);
  sockets.delete(link.client);
}

function serve(host: Host, message: ToWorker): void {
  const link = links.get(message.socket);
  if (message.kind === "open") open(host, message.socket, new URL(message.url).searchParams);
  else if (message.kind === "close") close(host, message.socket);
  else if (link) host.send(link.client, message.data);
  for (const [socket, { client, world }] of links) {
    if (host.call("has_world", client)) continue;
    close(host, socket);
    post({ socket, kind: "close", code: CloseCode.NOT_FOUND, reason: `no world "${world}"` });
  }
}

/** If the engine cannot be loaded or has stopped, the viewer says so, and its next try starts anew. */
function withHost(work: (host: Host) => void, socket = 0): void {
  starting ??= start();
  starting
    .then((host) => {
      work(host);
      clearTimeout(timer);
      const seconds = host.call("advance");
      if (seconds >= 0) timer = setTimeout(() => withHost(() => {}), 1000 * seconds);
    })
    .catch(({ message: reason }) => {
      for (const each of [socket, ...links.keys()]) {
        post({ socket: each, kind: "close", code: ENGINE_FAILED, reason });
      }
      clearTimeout(timer);
      links.clear();
      sockets.clear();
      starting = undefined;
    });
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) =>
  withHost((host) => serve(host, data), data.socket);
