// The links that lead others to this tab's world.
import { type Client, connect, type World } from "rotorwire";
import type { Session } from "./session.ts";

export type Role = World["role"];

export interface Invitation {
  link: string;
  /** The most that it gives to whoever has it. */
  role: Role;
  expires?: Date;
}

export function isLoopback(link: string): boolean {
  return /^https?:\/\/(localhost|127(\.\d+){3}|\[::1\])[:/]/.test(link);
}

function linkWith(token: string, session: Session): URL {
  const address = session.addressOf(session.worldName);
  // The page does not use one that stands there, and knows nothing of its rights.
  address.searchParams.delete("token");
  address.searchParams.delete("frame");
  if (!token) return address;
  address.searchParams.delete("role");
  return new URL(`#token=${token}`, address);
}

/** A tab that has asked for less than its token gives needs another connection to use the rest. */
async function withAllRights<Value>(session: Session, use: (client: Client) => Promise<Value>) {
  const { token, client } = session;
  if (!token || !client.url.searchParams.has("role")) return use(client);
  const other = await connect(linkWith(token, session), { quiet: true, reconnect: false });
  return use(other).finally(() => other.close());
}

/** With this tab's own token. */
export async function ownInvitation(session: Session): Promise<Invitation> {
  const role = await withAllRights(session, async ({ world }) => world.role);
  return { link: linkWith(session.token, session).href, role };
}

/** With a new token for this world alone, whose holders each own their own bodies. */
export async function newInvitation(session: Session, role: Role): Promise<Invitation> {
  const { token, address, expires } = await withAllRights(session, (client) =>
    client.createToken({ role, shared: true, label: "an invitation from the viewer" }),
  );
  const { href, search, hash } = linkWith(token, session);
  // Under --share an admin is on loopback, which would lead everybody else to their own device.
  const link = address && isLoopback(href) ? new URL(search + hash, address).href : href;
  return { link, role, expires: new Date(1000 * Number(expires)) };
}
