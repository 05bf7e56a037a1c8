// What passes between the static site's page and its worker, about the socket of this number.

export type ToWorker = { socket: number } & (
  | { kind: "open"; url: string }
  | { kind: "send"; data: Uint8Array | string }
  | { kind: "close" }
);

export type ToPage = { socket: number } & (
  | { kind: "open" }
  | { kind: "message"; data: ArrayBuffer | string }
  | { kind: "close"; code: number; reason: string }
);
