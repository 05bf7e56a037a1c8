import { formatViewpoint, parseViewpoint } from "./settings.ts";
import { element, setValue } from "./ui/dom.ts";
import type { Viewer } from "./viewer.ts";

/** Browsers refuse to change the address much more often. */
const WRITE_EVERY_MS = 400;

/** Keeps the view in the page's address, so that a link shares it. */
export function keepViewInAddress(viewer: Viewer): void {
  /** The view that the world opens with needs no words. */
  let plain = "";
  let written = "";

  const write = (fragment: string) => {
    written = fragment;
    const address = new URL(location.href);
    address.hash = fragment === plain ? "" : fragment;
    history.replaceState(null, "", address);
  };
  const read = () => {
    const world = viewer.view?.world;
    if (!world || world.name !== viewer.session.worldName) return;
    viewer.show(parseViewpoint(location.hash || world.scene.view, world.dimension));
    written = formatViewpoint(viewer.viewpoint());
  };
  let worldName: string | undefined;
  viewer.entered.listen(({ name }) => {
    plain = formatViewpoint(viewer.viewpoint());
    // A world that was given another scene has no use for the view of its old one.
    if (location.hash && name !== worldName) read();
    else write(plain);
    worldName = name;
  });
  addEventListener("hashchange", read);
  const link = element("link", HTMLInputElement);
  link.onfocus = () => link.select();

  setInterval(() => {
    setValue(link, location.href);
    const fragment = formatViewpoint(viewer.viewpoint());
    if (fragment === written || viewer.view?.world.name !== viewer.session.worldName) return;
    write(fragment);
  }, WRITE_EVERY_MS);
}
