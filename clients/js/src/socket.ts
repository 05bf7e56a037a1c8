// The one place where Node and browsers differ.

/** `ws` says why a connection failed, can ping, and can drop one without waiting for the other side. */
export type Socket = WebSocket & {
  terminate?(): void;
  ping?(): void;
  on?(event: "pong", listener: () => void): void;
};
type SocketClass = new (url: URL, protocols?: string[], options?: object) => Socket;

const isNode = Boolean((globalThis as { process?: { versions?: object } }).process?.versions);

export interface Destination {
  url: URL;
  token: string;
  ownerSecret: string;
  /** "" for none. */
  session: string;
  ca?: string | Uint8Array;
}

export async function openSocket(destination: Destination): Promise<Socket> {
  const { token, ownerSecret, session, ca } = destination;
  const url = new URL(destination.url);
  if (session) url.searchParams.set("session", session);
  // Not a literal, so that a bundler for browsers leaves it alone.
  const library = "ws";
  const Class: SocketClass = isNode ? (await import(library)).default : WebSocket;
  // A browser can set no header but this one. Offering "rotorwire" gets a refusal with its reason.
  const protocols = ["rotorwire", ...(token ? [`token.${token}`] : []), `owner.${ownerSecret}`];
  // A large world's Welcome passes the 100 MB that `ws` takes by default.
  const socket = new Class(url, protocols, { maxPayload: 0, ca });
  socket.binaryType = "arraybuffer";
  return socket;
}
