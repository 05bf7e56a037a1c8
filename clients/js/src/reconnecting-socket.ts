import { CloseCode } from "./close-codes.ts";
import { type Destination, openSocket, type Socket } from "./socket.ts";

export interface SocketListener {
  /** May throw if the frame makes no sense, which breaks the connection. */
  received(frame: Uint8Array | string): void;
  /** The connection broke, or could not be made. */
  lost(reason: string, code?: number): void;
  /** Nothing has come for a while. True if something should have, or now will. */
  probe(): boolean;
}

/** How long a server may be silent, in milliseconds. */
export interface Timeouts {
  /** Once it has taken the connection, until a call of `expectReplies`. */
  welcome: number;
  other: number;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 3000;
const PROMPT_RETRY_MS = 20;

/** A WebSocket that notices when it is dead, and opens again, at each address in turn, until it is closed. */
export class ReconnectingSocket {
  private socket?: Socket;
  private isClosed = false;
  private retryMs = FIRST_RETRY_MS;
  private retryTimer?: ReturnType<typeof setTimeout>;
  private watchdog?: ReturnType<typeof setInterval>;
  /** How many of the watchdog's rounds have ended since the last frame. */
  private silentRounds = 0;
  /** Doubles at each silence, or a message that takes long would be broken off for ever. */
  private timeoutScale = 1;
  private addressIndex = 0;
  /** How many connections have ended since the last frame. */
  private failures = 0;

  constructor(
    private readonly destinations: readonly Destination[],
    private readonly timeouts: Timeouts,
    private readonly listener: SocketListener,
  ) {
    this.open();
  }

  /** The one in use, or the next to be tried. */
  get destination(): Destination {
    return this.destinations[this.addressIndex];
  }

  /** Whether some address has had no attempt since the last frame. */
  get hasUntried(): boolean {
    return this.failures < this.destinations.length;
  }

  expectReplies(): void {
    this.watchFor(Math.min(this.timeouts.other * this.timeoutScale, this.timeouts.welcome));
  }

  /** A command has got through, so the last silence was not that of a slow line. */
  noteProgress(): void {
    if (this.timeoutScale === 1) return;
    this.timeoutScale = 1;
    this.expectReplies();
  }

  /** False where that cannot be done, as in a browser. */
  ping(): boolean {
    this.socket?.ping?.();
    return Boolean(this.socket?.ping);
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
    socket.onopen = () => this.watchFor(this.timeouts.welcome);
    socket.on?.("pong", () => {
      this.silentRounds = 0;
    });
    this.socket = socket;
    this.watchFor(this.timeouts.other);
  }

  private watchFor(timeoutMs: number): void {
    clearInterval(this.watchdog);
    this.silentRounds = 0;
    // In rounds and not by the clock, so that a page that was frozen first reads what is waiting.
    this.watchdog = setInterval(() => this.watch(), timeoutMs / 3);
  }

  private receive(data: ArrayBuffer | string): void {
    this.silentRounds = 0;
    this.failures = 0;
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
    if (this.silentRounds <= 3) return;
    this.timeoutScale *= 2;
    this.drop("the server does not answer");
  }

  /** Breaks the connection, to be made again. */
  drop(reason: string, code?: number): void {
    const socket = this.release();
    if (socket?.terminate) socket.terminate();
    else socket?.close();
    if (this.isClosed) return;
    // The jitter keeps a room full of viewers from coming back in the same instant.
    const delayMs = this.planRetry(code) * (0.5 + Math.random() / 2);
    this.retryTimer = setTimeout(() => this.open(), delayMs);
    this.listener.lost(reason, code);
  }

  /** Chooses the next address. It waits, longer each time, once it has tried them all. */
  private planRetry(code?: number): number {
    const count = this.destinations.length;
    if (++this.failures === 1 && code === CloseCode.MOVED) return PROMPT_RETRY_MS;
    this.addressIndex = (this.addressIndex + 1) % count;
    if (count > 1 && (this.failures === 1 || this.failures % count !== 1)) return PROMPT_RETRY_MS;
    const delayMs = this.retryMs;
    this.retryMs = Math.min(2 * delayMs, LAST_RETRY_MS);
    return delayMs;
  }

  private release(): Socket | undefined {
    const { socket } = this;
    this.socket = undefined;
    clearInterval(this.watchdog);
    return socket && Object.assign(socket, { onopen: null, onclose: null, onmessage: null });
  }
}
