/** The WebSocket close codes of the daemon's own. */
export const CloseCode = {
  /** A token is needed, or this one is not known or was revoked. */
  UNAUTHORIZED: 4401,
  /** The token is for another world. */
  FORBIDDEN: 4403,
  /** There is no such world, or no longer. */
  NOT_FOUND: 4404,
} as const;

/** Whether trying again with the same token is of no use. */
export function isRefusal(code?: number): boolean {
  return code === CloseCode.UNAUTHORIZED || code === CloseCode.FORBIDDEN;
}
