import { socketUrl } from "./client/connection.ts";
import { element } from "./ui/dom.ts";
import { Viewer } from "./viewer.ts";

function hasWebGl(): boolean {
  const context = document.createElement("canvas").getContext("webgl2");
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context !== null;
}

if (hasWebGl()) {
  new Viewer(element("view", HTMLCanvasElement), socketUrl(location.href));
} else {
  element("viewer", HTMLElement).hidden = true;
  element("no-webgl", HTMLElement).hidden = false;
}
