import { formatViewpoint, parseViewpoint } from "./settings.ts";
import { element } from "./ui/dom.ts";
import type { Viewer } from "./viewer.ts";

/** Browsers refuse to change the address much more often. */
const WRITE_EVERY_MS = 400;

/** Keeps the view in the page's address, so that a link shares it. */
export function keepViewInAddress(viewer: Viewer): void {
  /** The view that the world opens with needs no words. */
  let plain = "";
  let written = "";

  const current = () => formatViewpoint(viewer.viewpoint(), viewer.view?.world.scene.view);
  const write = (fragment: string) => {
    written = fragment;
    const address = new URL(location.href);
    address.hash = fragment === plain ? "" : fragment;
    history.replaceState(null, "", address);
  };
  const read = () => {
    const world = viewer.view?.world;
    if (!world || world.name !== viewer.session.worldName) return;
    viewer.show(parseViewpoint(location.hash, world.dimension, world.scene.view));
    written = current();
  };
  let worldName: string | undefined;
  viewer.entered.listen(({ name }) => {
    plain = current();
    // A world that was given another scene has no use for the view of its old one.
    if (location.hash && name !== worldName) read();
    else write(plain);
    worldName = name;
  });
  // "hashchange" comes later, when the timer may have written over the new address.
  addEventListener("popstate", read);
  const link = element("link", HTMLInputElement);
  link.onfocus = () => link.select();

  setInterval(() => {
    if (link.value !== location.href) link.value = location.href;
    const fragment = current();
    if (fragment === written || viewer.view?.world.name !== viewer.session.worldName) return;
    write(fragment);
  }, WRITE_EVERY_MS);
}
