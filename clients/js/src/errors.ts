import type { Error_Code } from "#proto/index.js";

export type ErrorCode = keyof typeof Error_Code;

/** A command was refused, or the server could not be reached (`code` is then "UNAVAILABLE"). */
export class RotorwireError extends Error {
  override readonly name = "RotorwireError";

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}
