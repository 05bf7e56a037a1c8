// Usage: node scripts/screenshots.mjs [FOLDER [SCENE ...]]
// Takes the pictures in docs/ again. With a folder, puts two of every scene there instead, or of
// those named: at a desktop's size and at a phone's.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { launchChromium } from "../tests/browser/support.mjs";
import { startDaemon } from "../tests/support/daemon.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const SMALL = { width: 900, height: 500 };
const PHONE = { width: 390, height: 720 };
const FOR_DOCS = [
  { file: "demo", scene: "demo", ticks: 40, size: { width: 1280, height: 720 } },
  { file: "guide-flatland", scene: "flatland", ticks: 60 },
  { file: "guide-corner-first", scene: "corner-first", ticks: 0 },
  { file: "guide-projection", scene: "tesseract", ticks: 30 },
];

const [folder, ...named] = process.argv.slice(2);
const scenes =
  named.length > 0
    ? named
    : readdirSync(join(ROOT, "scenes")).map((file) => basename(file, ".json"));
const TICKS = Number(process.env.TICKS ?? 150);
const shots = folder
  ? scenes.flatMap((scene) => [
      { file: scene, scene, ticks: TICKS },
      { file: `${scene}-phone`, scene, ticks: TICKS, size: PHONE },
    ])
  : FOR_DOCS;

const [daemon, browser] = await Promise.all([startDaemon({}, "--paused"), launchChromium()]);
const [script, page] = [await daemon.connect({ json: true }), await browser.newPage()];
page.on("pageerror", (error) => console.error(error));
// A viewer that cannot tell that it draws in software gives the picture that a GPU would.
await page.addInitScript(() => {
  const { getExtension } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.getExtension = function (name) {
    return name === "WEBGL_debug_renderer_info" ? null : getExtension.call(this, name);
  };
});
await page.goto(daemon.url);
for (const { file, scene: id, ticks, size = SMALL } of shots) {
  const scene = JSON.parse(readFileSync(join(ROOT, "scenes", `${id}.json`), "utf8"));
  await page.setViewportSize(size);
  const { error } = await script.request({ reset: { scene } });
  if (error) throw new Error(`${id}: ${error.message}`);
  await page.getByRole("heading", { name: scene.name, exact: true }).waitFor();
  await script.command({ step: { ticks } });
  await sleep(1000);
  await page.screenshot({ path: join(folder ?? join(ROOT, "docs"), `${file}.png`) });
}
await Promise.all([browser.close(), daemon.stop()]);
