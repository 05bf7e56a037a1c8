// An invitation is a link with `#token=`. The token moves from the address to the tab's storage, so
// that it outlasts a reload, and an address that is copied shares the view and no rights.
import { newOwnerSecret, type World } from "rotorwire";
import { withStorage } from "./storage.ts";

export interface Invitation {
  link: string;
  role: World["role"];
}

const OWNER_KEY = "rotorwire.owner";

/** Daemons behind one proxy share an origin, and with it the storage. */
const key = () => `rotorwire.token ${new URL(".", location.href).pathname}`;

/** "" if the tab has none. */
export function rememberedToken(): string {
  return withStorage(() => sessionStorage.getItem(key())) ?? "";
}

export function rememberToken(token: string): void {
  withStorage(() => sessionStorage.setItem(key(), token));
}

/** What keeps a player's bodies theirs after a reload, though the whole class has the same link. */
export function ownerSecretOfTab(): string {
  const secret = withStorage(() => sessionStorage.getItem(OWNER_KEY)) ?? newOwnerSecret();
  withStorage(() => sessionStorage.setItem(OWNER_KEY, secret));
  return secret;
}

/** Takes the token out of the page's address, if that has one. */
export function takeTokenFromAddress(): string | undefined {
  const address = new URL(location.href);
  const fields = address.hash.slice(1).split("&");
  const field = fields.find((each) => each.startsWith("token="));
  if (!field) return undefined;
  address.hash = fields.filter((each) => !each.startsWith("token=")).join("&");
  history.replaceState(null, "", address);
  return field.slice("token=".length);
}

export function invitationTo(address: URL, token: string): string {
  return token ? new URL(`#token=${token}`, address).href : address.href;
}
