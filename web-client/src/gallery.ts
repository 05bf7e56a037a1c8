// The scenes that are built into the daemon, which serves them beside the viewer.

export interface GalleryEntry {
  /** Of its file, and of the world that is made from it. */
  id: string;
  name: string;
  dimension: number;
  description: string;
}

async function fetchText(path: string): Promise<string> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.text();
}

export async function fetchGallery(): Promise<GalleryEntry[]> {
  return JSON.parse(await fetchText("gallery.json"));
}

/** Undefined if the gallery has no such scene. */
export async function fetchScene(id: string): Promise<string | undefined> {
  const isListed = (await fetchGallery()).some((entry) => entry.id === id);
  return isListed ? fetchText(`scenes/${id}.json`) : undefined;
}
