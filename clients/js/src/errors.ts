import { Error_Code, type Reply } from "#proto/index.js";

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

/** Undefined unless the reply is a refusal. */
export function errorIn({ result }: Reply): RotorwireError | undefined {
  if (result.case !== "error") return undefined;
  const { code, message } = result.value;
  return new RotorwireError((Error_Code[code] ?? "UNKNOWN") as ErrorCode, message);
}
