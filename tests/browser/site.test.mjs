// The static site and the package's engine in Chromium, from a plain file server under a sub-path.
// ROTORWIRE_THOROUGH adds more of the viewer's tests.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { cpSync, readdirSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { connect } from "rotorwire";
import { DIMENSIONS, run } from "../e2e/support.mjs";
import { Client, scratchFile, serve } from "../support/daemon.mjs";
import { play, randomScript } from "../support/scripts.mjs";
import { DESKTOP, launchChromium, panel, press, rig } from "./support.mjs";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

let server;
let url;

/** A script's client, whose socket is one of the page's. It opens again when the page is loaded anew. */
async function scriptIn(page) {
  const socket = Object.assign(new EventEmitter(), {
    send: (text) => page.evaluate((text) => window.scriptSocket.send(text), text),
  });
  await page.exposeFunction("toScript", (text) => socket.emit("message", text, false));
  await page.addInitScript(() => {
    addEventListener("DOMContentLoaded", () => {
      if (!document.getElementById("viewer")) return;
      window.scriptSocket = new WebSocket("ws://site/ws?format=json&quiet=true");
      window.scriptSocket.onmessage = ({ data }) => window.toScript(data);
    });
  });
  return new Client(socket, true);
}

before(async () => {
  const served = scratchFile("served");
  execFileSync(`${ROOT}scripts/build-site`, [`${served}/class/physics`]);
  execFileSync(`${ROOT}clients/js/compile`); // scripts/build makes no bundles
  cpSync(`${ROOT}build/client`, `${served}/class/package`, { recursive: true });
  const options = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", served];
  server = spawn("python3", options, { stdio: ["ignore", "pipe", "ignore"] });
  const [banner] = await once(server.stdout, "data");
  url = `http://127.0.0.1:${/port (\d+)/.exec(banner)[1]}/class/physics/`;

  rig.browser = await launchChromium();
  rig.page = await rig.open(DESKTOP, "about:blank");
  rig.script = await scriptIn(rig.page);
  await Promise.all([rig.script.next("welcome"), rig.page.goto(url)]);
});
afterEach(() => assert.deepEqual(rig.errors.splice(0), []));
after(() => {
  server?.kill();
  return rig.browser?.close();
});

test("the site opens with the demo running, and has the guide in place of an invitation", async () => {
  const { page } = rig;
  await page.locator("[data-connection=live]").waitFor();
  assert.equal((await rig.script.state()).dimension, 4);
  await rig.script.command({ reset: { scene: {}, paused: true } });
  await panel(page, "Worlds");
  assert.equal(await page.getByRole("button", { name: "Invite", exact: true }).count(), 0);
  const [guide] = await Promise.all([page.waitForEvent("popup"), press(page, "Guide")]);
  await guide.waitForLoadState();
  await guide.getByRole("heading", { name: "From Flatland to 4D" }).waitFor();
  const widths = await guide.evaluate(() =>
    Array.from(document.images, (each) => each.naturalWidth),
  );
  assert.ok(widths.length > 0 && widths.every(Boolean));
  await guide.close();
});

test("the package has the native hashes, of the gallery and of commands with rewinds", async (t) => {
  const page = await rig.open(DESKTOP, `${url}guide.html`);
  t.after(() => page.close());
  await page.evaluate(async (playText) => {
    Object.assign(window, await import("../package/local-bundle.js"));
    window.play = (
      await import(`data:text/javascript,export ${encodeURIComponent(playText)}`)
    ).play;
  }, String(play));
  for (const file of readdirSync(`${ROOT}scenes`)) {
    const hash = await page.evaluate(async (file) => {
      const world = await window.createWorld(await (await fetch(`scenes/${file}`)).text());
      return (await world.step({ ticks: 20 })).hash;
    }, file);
    assert.equal(hash, run(`${ROOT}scenes/${file}`, 20).hash, file);
  }
  for (const dimension of DIMENSIONS) {
    const script = randomScript(dimension, 3, 30);
    const client = await connect((await serve(t, script.scene, "--paused")).url, { quiet: true });
    const expected = await play(client, script.steps).finally(() => client.close());
    const inPage = async ({ scene, steps }) => window.play(await window.createWorld(scene), steps);
    assert.deepEqual(await page.evaluate(inPage, script), expected, `${dimension}D`);
  }
});

rig.isSite = true;
const topics = process.env.ROTORWIRE_THOROUGH
  ? "worlds touching undo seeing keys fields panels disabled"
  : "worlds undo";
for (const topic of topics.split(" ")) {
  await import(`./${topic}.mjs`);
}
