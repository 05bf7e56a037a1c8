// The static site loads this before the viewer. Every WebSocket of the page then leads to a worker
// that has the worlds, so the viewer needs to know nothing of it.
import type { ToPage, ToWorker } from "./messages.ts";

const worker = new Worker("site-worker.js");
const sockets = new Map<number, WorkerSocket>();
let lastSocket = 0;

/** As much of a WebSocket as the client uses. */
class WorkerSocket {
  onopen?: (event: ToPage) => void;
  onmessage?: (event: ToPage) => void;
  onclose?: (event: ToPage) => void;
  private readonly socket = ++lastSocket;

  constructor(url: URL | string) {
    sockets.set(this.socket, this);
    post({ socket: this.socket, kind: "open", url: String(url) });
  }

  send(data: Uint8Array | string): void {
    post({ socket: this.socket, kind: "send", data });
  }

  close(): void {
    sockets.delete(this.socket);
    post({ socket: this.socket, kind: "close" });
  }
}

function post(message: ToWorker): void {
  worker.postMessage(message);
}

worker.onmessage = ({ data: event }: MessageEvent<ToPage>) => {
  sockets.get(event.socket)?.[`on${event.kind}`]?.(event);
  if (event.kind === "close") sockets.delete(event.socket);
};

Object.assign(globalThis, { WebSocket: WorkerSocket });

// Nobody else can join, so the guide takes the place of the invitation.
const guide = Object.assign(document.createElement("button"), { textContent: "Guide" });
guide.onclick = () => open("guide.html");
const invite = document.getElementById("invite");
invite?.after(guide);
invite?.style.setProperty("display", "none");
