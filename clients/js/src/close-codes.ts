/** The WebSocket close codes that the client acts on. */
export const CloseCode = {
  /** The client has left too much unread. */
  TOO_SLOW: 1008,
  /** The world has moved to another node, or this one is stopping. */
  MOVED: 1012,
  /** The address's query is wrong. */
  BAD_REQUEST: 4400,
  /** A token is needed, or this one is not known or was revoked. */
  UNAUTHORIZED: 4401,
  /** The token is for another world, or the page's origin or the host's name is not allowed. */
  FORBIDDEN: 4403,
  /** There is no such world, or no longer. */
  NOT_FOUND: 4404,
} as const;

/** Whether trying again with the same token is of no use. */
export function isRefusal(code?: number): boolean {
  return code === CloseCode.UNAUTHORIZED || code === CloseCode.FORBIDDEN;
}
