import { DEFAULT_NAME, type proto, sceneToText } from "rotorwire";
import { fetchGallery, type GalleryEntry } from "../gallery.ts";
import { nameOf } from "../session.ts";
import type { Viewer } from "../viewer.ts";
import { button, counted, element, h, onClick, rebuild, setText, setValue } from "./dom.ts";
import type { Panels } from "./panels.ts";

const LIST_EVERY_MS = 2000;
/** A daemon may run thousands of worlds for a script. */
const MAX_LISTED = 50;

function card(title: string, dimension: number, detail: string, onclick: () => void): HTMLElement {
  const heading = [h("b", {}, title), " ", h("span", { className: "badge" }, `${dimension}D`), " "];
  const parts = [...heading, h("span", { className: "muted" }, detail)];
  return h("button", { type: "button", className: "card", onclick }, ...parts);
}

function addWorldList({ session }: Viewer, panels: Panels): void {
  const rowOf = (info: proto.WorldInfo) => {
    const { name, dimension, bodies, clients, paused, overloaded, heldBodies } = info;
    const facts = [counted(bodies, "body", "bodies"), counted(clients, "client")];
    const states = [...(paused ? ["paused"] : []), ...(overloaded ? ["overloaded"] : [])];
    if (heldBodies > 0) states.push(`${counted(heldBodies, "body", "bodies")} held still`);
    const join = card(name, dimension, [...facts, ...states].join(" · "), () => {
      session.go(name);
      panels.show();
    });
    join.ariaCurrent = String(name === session.worldName);
    const remove = async () => {
      if (!confirm(`Delete the world "${name}" for everybody in it?`)) return;
      await session.attempt("delete the world", (client) => client.deleteWorld({ name }));
      list();
    };
    const isDeletable = name !== DEFAULT_NAME && session.client.world.may("deleteWorld");
    return h("li", {}, join, ...(isDeletable ? [button("×", remove, `Delete ${name}`)] : []));
  };
  const list = async () => {
    if (panels.open !== "worlds" || !session.client.isConnected) return;
    const { isConfined } = session.client.world;
    element("running", HTMLElement).hidden = isConfined;
    if (isConfined) return;
    const { worlds = [] } =
      (await session.attempt("list the worlds", (c) => c.listWorlds()))?.value ?? {};
    const served = worlds.filter(({ damage }) => !damage);
    const byInterest = served.sort((a, b) => b.clients - a.clients).slice(0, MAX_LISTED);
    const rows = byInterest.map(rowOf);
    const key = [session.worldName, rows.map((row) => row.textContent)];
    rebuild(element("world-list", HTMLElement), key, () => rows);
    const more = served.length - MAX_LISTED;
    setText(element("more-worlds", HTMLElement), more > 0 ? `and ${more} more` : "");
  };
  element("open-worlds", HTMLElement).addEventListener("click", list);
  setInterval(list, LIST_EVERY_MS);
}

function addGallery({ session }: Viewer, panels: Panels): void {
  const gallery = element("gallery", HTMLElement);
  const rowOf = ({ id, name, dimension, description }: GalleryEntry) => {
    const open = () => {
      session.openFromGallery(id);
      panels.show();
    };
    return h("li", {}, card(name, dimension, description, open));
  };
  element("open-worlds", HTMLElement).addEventListener("click", async () => {
    if (gallery.childElementCount > 0) return;
    const entries = await session.attempt("fetch the gallery", fetchGallery);
    gallery.replaceChildren(...(entries?.value ?? []).map(rowOf));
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
  const field = element("user-name", HTMLInputElement);
  field.onchange = () => session.rename(field.value.trim());
  field.value = session.userName;
  panels.whileOpen("worlds", () => {
    const names = [...session.clients.values()].map(nameOf);
    const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "";
    setText(
      element("people", HTMLElement),
      `Here: ${names.slice(0, MAX_LISTED).join(", ")}${more}`,
    );
    setValue(field, session.userName);
  });
}

export function addWorldsPanel(viewer: Viewer, panels: Panels): void {
  for (const add of [addWorldList, addGallery, addFiles, addPeople]) add(viewer, panels);
}
