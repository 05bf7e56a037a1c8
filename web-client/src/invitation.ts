// An invitation is a link with `#token=`. The token moves from the address to the tab's storage, so
// that it outlasts a reload, and an address that is copied shares the view and no rights.
import { newOwnerSecret } from "rotorwire";
import { storageKey, withStorage } from "./storage.ts";

const OWNER_KEY = "rotorwire.owner";
const TOKEN_KEY = storageKey("token");

/** "" if the tab has none. */
export function rememberedToken(): string {
  return withStorage(() => sessionStorage.getItem(TOKEN_KEY)) ?? "";
}

export function rememberToken(token: string): void {
  withStorage(() => sessionStorage.setItem(TOKEN_KEY, token));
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
