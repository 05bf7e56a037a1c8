import { type Destination, openSocket, type Socket } from "./socket.ts";

export interface LinkListener {
  /** May throw if the frame makes no sense, which breaks the connection. */
  received(frame: Uint8Array | string): void;
  /** The connection broke, or could not be made. */
  lost(reason: string, code?: number): void;
  /** Nothing has come for a while. True if something should have, or now will. */
  probe(): boolean;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;

/** A WebSocket that notices when it is dead, and opens again until it is closed. */
export class Link {
  private socket?: Socket;
  private isClosed = false;
  private retryMs = FIRST_RETRY_MS;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private watchdog?: ReturnType<typeof setInterval>;
  /** How many of the watchdog's rounds have ended since the last frame. */
  private silentRounds = 0;

  constructor(
    private readonly destination: Destination,
    private readonly timeoutMs: number,
    private readonly listener: LinkListener,
  ) {
    this.open();
  }

  send(frame: Uint8Array<ArrayBuffer> | string): void {
    this.socket?.send(frame);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.retryTimer);
    this.release()?.close(1000);
  }

  private async open(): Promise<void> {
    let socket: Socket;
    try {
      socket = await openSocket(this.destination);
    } catch (error) {
      return this.drop((error as Error).message);
    }
    let failure = "";
    socket.onerror = (event) => {
      failure = (event as ErrorEvent).message ?? "";
    };
    if (this.isClosed) return socket.close();
    socket.onclose = ({ reason, code }) => this.drop(reason || failure, code);
    socket.onmessage = ({ data }) => this.receive(data);
    this.socket = socket;
    this.silentRounds = 0;
    // In rounds and not by the clock, so that a page that was frozen first reads what is waiting.
    this.watchdog = setInterval(() => this.watch(), this.timeoutMs / 3);
  }

  private receive(data: ArrayBuffer | string): void {
    this.silentRounds = 0;
    this.retryMs = FIRST_RETRY_MS;
    try {
      this.listener.received(typeof data === "string" ? data : new Uint8Array(data));
    } catch (error) {
      this.drop(`a message from the server makes no sense: ${(error as Error).message}`);
    }
  }

  private watch(): void {
    this.silentRounds++;
    if (this.silentRounds === 2 && !this.listener.probe()) this.silentRounds = 0;
    if (this.silentRounds > 3) this.drop("the server does not answer");
  }

  /** Breaks the connection, to be made again. */
  drop(reason: string, code?: number): void {
    const socket = this.release();
    if (socket?.terminate) socket.terminate();
    else socket?.close();
    if (this.isClosed) return;
    // The jitter keeps a room full of viewers from coming back in the same instant.
    this.retryTimer = setTimeout(() => this.open(), this.retryMs * (0.5 + Math.random() / 2));
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
    this.listener.lost(reason, code);
  }

  private release(): Socket | undefined {
    const { socket } = this;
    this.socket = undefined;
    clearInterval(this.watchdog);
    return socket && Object.assign(socket, { onclose: null, onmessage: null });
  }
}
