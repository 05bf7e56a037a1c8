// The part of prediction.mjs that runs in Chromium, with real key presses and animation frames.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "../tests/browser/support.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));

/** A game's page without the drawing, which would take a machine with no GPU many frames. */
const GAME = `
  import { connect } from "rotorwire";
  import { predict } from "rotorwire/local";
  const client = await connect(location.href);
  await client.sit("red 1");
  const prediction = await predict(client);
  if (prediction.fallback) throw new Error(prediction.fallback);
  const { pose } = client.world.find("red 1");
  let pressed, before = performance.now();
  window.waits = [];
  onkeydown = () => { pressed = { x: pose.position[0], frames: 0 }; client.drive([1]); };
  onkeyup = () => client.drive([0]);
  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    client.world.advance(Math.max(0, now - before) / 1000);
    before = now;
    if (!pressed) return;
    pressed.frames++;
    if (Math.abs(pose.position[0] - pressed.x) <= 1e-6) return;
    waits.push(pressed.frames);
    pressed = undefined;
  });
`;

/** Gives for each press the number of the first frame after it in which the car has moved. */
export async function framesInChromium(link, seconds) {
  const stdin = { contents: GAME, resolveDir: root };
  const options = { stdin, bundle: true, format: "esm", write: false, external: ["node:*"] };
  const [{ text }] = (await build(options)).outputFiles;
  const browser = await launchChromium();
  const page = await browser.newPage();
  page.on("pageerror", (error) => console.error(error));
  // The daemon's own page, so that the socket's origin is its own, with another script.
  await page.route("**/viewer.js", (route) =>
    route.fulfill({ body: text, contentType: "text/javascript" }),
  );
  await page.route("**/*.wasm", (route) => {
    const file = route.request().url().split("/").at(-1);
    route.fulfill({ body: readFileSync(`${root}build/client/${file}`) });
  });
  await page.goto(link);
  await page.waitForFunction(() => window.waits);
  await sleep(1500);
  for (let press = 0; press < 2 * seconds; press++) {
    await page.keyboard.press("ArrowRight", { delay: 150 });
    await sleep(350);
  }
  const waits = await page.evaluate(() => window.waits);
  await browser.close();
  return waits;
}
