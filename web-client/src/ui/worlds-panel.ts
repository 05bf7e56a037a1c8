import { DEFAULT_NAME, type proto, sceneToText } from "rotorwire";
import { fetchGallery, type GalleryEntry } from "../gallery.ts";
import { nameOf, type Session } from "../session.ts";
import type { Viewer } from "../viewer.ts";
import { button, counted, element, h, KeyedList, onClick, type Row, setText } from "./dom.ts";
import { Field } from "./field.ts";
import type { Panels } from "./panels.ts";

const LIST_EVERY_MS = 2000;
/** A daemon may run thousands of worlds for a script. */
const MAX_LISTED = 50;

function card(onclick: () => void) {
  const [title, badge] = [h("b"), h("span", { className: "badge" })];
  const detail = h("span", { className: "muted" });
  const root = h("button", { type: "button", className: "card", onclick });
  root.append(title, " ", badge, " ", detail);
  const fill = (name: string, dimension: number, text: string) => {
    setText(title, name);
    setText(badge, `${dimension}D`);
    setText(detail, text);
  };
  return { root, fill };
}

/** The name is what a link or a script calls the world, and tells those of one title apart. */
function describe({ name, sceneName, bodies, clients, ...state }: proto.WorldInfo): string {
  const facts = [sceneName && name, counted(bodies, "body", "bodies"), counted(clients, "client")];
  const held = state.heldBodies > 0 && `${counted(state.heldBodies, "body", "bodies")} held still`;
  const states = [state.paused && "paused", state.overloaded && "overloaded", held];
  return [...facts, ...states].filter(Boolean).join(" · ");
}

function worldRow(
  name: string,
  session: Session,
  panels: Panels,
  relist: () => void,
): Row<proto.WorldInfo> {
  const join = card(() => {
    session.go(name);
    panels.show();
  });
  const askToDelete = async () => {
    if (!confirm(`Delete the world "${name}" for everybody in it?`)) return;
    await session.deleteWorld(name);
    relist();
  };
  const remove = button("×", askToDelete, `Delete ${name}`);
  const update = (info: proto.WorldInfo) => {
    join.fill(info.sceneName || name, info.dimension, describe(info));
    join.root.ariaCurrent = String(name === session.worldName);
    remove.hidden = name === DEFAULT_NAME || !session.client.world.may("deleteWorld");
  };
  return { root: h("li", {}, join.root, remove), update };
}

/** Runs at once when the panel opens or its world comes, and then now and again. Gives the way to run it sooner. */
function poll(session: Session, panels: Panels, fetchAndShow: () => Promise<void>): () => void {
  const run = () => {
    // The bar shows a broken connection, and the next round asks again.
    if (panels.open === "worlds" && session.client.isConnected) fetchAndShow().catch(() => {});
  };
  element("open-worlds", HTMLElement).addEventListener("click", run);
  session.welcomed.listen(run);
  setInterval(run, LIST_EVERY_MS);
  return run;
}

function addWorldList({ session }: Viewer, panels: Panels): void {
  const list = new KeyedList(element("world-list", HTMLElement), (name) =>
    worldRow(name, session, panels, relist),
  );
  const relist: () => void = poll(session, panels, async () => {
    const { isConfined } = session.client.world;
    element("running", HTMLElement).hidden = isConfined;
    if (isConfined) return;
    const served = (await session.client.listWorlds()).worlds.filter(({ damage }) => !damage);
    const busiest = [...served].sort((a, b) => b.clients - a.clients).slice(0, MAX_LISTED);
    // By name, so that no row moves from under the pointer when somebody joins.
    const listed = served.filter((info) => busiest.includes(info));
    list.show(new Map(listed.map((info) => [info.name, info])));
    const more = served.length - MAX_LISTED;
    setText(element("more-worlds", HTMLElement), more > 0 ? `and ${more} more` : "");
  });
}

function addGallery({ session }: Viewer, panels: Panels): void {
  const gallery = element("gallery", HTMLElement);
  const rowOf = ({ id, name, dimension, description }: GalleryEntry) => {
    const { root, fill } = card(() => {
      session.openFromGallery(id);
      panels.show();
    });
    fill(name, dimension, description);
    return h("li", {}, root);
  };
  poll(session, panels, async () => {
    if (gallery.childElementCount > 0) return;
    const entries = await fetchGallery();
    if (gallery.childElementCount === 0) gallery.append(...entries.map(rowOf));
  });
}

function addFiles({ session }: Viewer, panels: Panels): void {
  const open = (files?: FileList | null) => {
    if (!files?.length) return;
    session.openFile(files[0]);
    panels.show();
  };
  const chooser = element("file", HTMLInputElement);
  onClick("choose-file", () => chooser.click());
  chooser.onchange = () => {
    open(chooser.files);
    chooser.value = "";
  };
  for (const name of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", name === "dragover");
      if (name === "drop") open(event.dataTransfer.files);
    });
  }

  onClick("download", async () => {
    const scene = await session.attempt("download the world", (client) => client.getScene());
    if (!scene) return;
    const href = URL.createObjectURL(
      new Blob([sceneToText(scene.value)], { type: "application/json" }),
    );
    h("a", { href, download: `${session.worldName}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function addPeople({ session }: Viewer, panels: Panels): void {
  const field = new Field(element("user-name", HTMLInputElement), (name) => session.rename(name));
  panels.whileOpen("worlds", () => {
    const names = [...session.clients.values()].map(nameOf);
    const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
    setText(
      element("people", HTMLElement),
      `Here: ${names.slice(0, MAX_LISTED).join(", ")}${more}`,
    );
    field.show(session.userName);
  });
}

export function addWorldsPanel(viewer: Viewer, panels: Panels): void {
  for (const add of [addWorldList, addGallery, addFiles, addPeople]) add(viewer, panels);
}
