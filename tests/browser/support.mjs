// Drives the system's Chromium or Firefox as a person would: bodies are found by their colour on the screen.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";
import { startDaemon } from "../support/daemon.mjs";

/** Only a failing test waits this long. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);
/** Coarse, because a machine without a GPU draws every pixel in software. */
export const DESKTOP = { viewport: { width: 960, height: 540 }, deviceScaleFactor: 0.5 };
export const PHONE = {
  viewport: { width: 360, height: 640 },
  deviceScaleFactor: 0.5,
  hasTouch: true,
  isMobile: true,
};
/** Hues, in degrees. */
export const [RED, YELLOW, GREEN, MAGENTA] = [0, 60, 120, 300];

/** A red ball and, to its right, a green box, both weightless. */
export function pair(dimension, ball = {}, box = {}) {
  const bodies = [
    { name: "ball", position: [-2], ball: { radius: 1 }, color: "#ff0000", ...ball },
    { name: "box", position: [2], box: { halfExtents: [0.8] }, color: "#00ff00", ...box },
  ];
  return { dimension, gravity: [0], bodies };
}

/** The program that an environment variable names, or else the first of these that is on PATH. */
function findBrowser(variable, names) {
  const candidates = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((directory) => join(directory, name)),
  );
  const path = process.env[variable] || candidates.find((each) => existsSync(each));
  assert.ok(path, `there is no ${names[0]} on PATH: install it, or set ${variable} to its path`);
  return path;
}

export function launchFirefox() {
  return firefox.launch({
    // WebDriver BiDi, which needs no patched build.
    channel: "moz-firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    // Mesa's WebGL in software, with no display.
    env: {
      ...process.env,
      MOZ_WEBGL_FORCE_EGL: "1",
      EGL_PLATFORM: "surfaceless",
      LIBGL_ALWAYS_SOFTWARE: "1",
    },
    firefoxUserPrefs: { "webgl.force-enabled": true },
  });
}

export function launchChromium(...flags) {
  // The headless shell is the same browser without its windows, and takes much less time.
  const names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
  const executablePath = findBrowser("CHROMIUM", names);
  // WebGL in software gives the same picture with and without a GPU.
  const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...flags];
  // The page around the canvas is far quicker without an emulated GPU.
  args.push("--disable-gpu-compositing", "--disable-gpu-rasterization");
  return chromium.launch({ executablePath, args });
}

/**
 * Runs in the page: keeps the picture readable, counts frames and draw calls, and lets events be dated.
 * `window.drawn` resolves after the frame that the page has last asked for.
 */
function instrument() {
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
  };
  const { requestAnimationFrame } = window;
  window.framesAsked = 0;
  window.requestAnimationFrame = (callback) => {
    window.framesAsked++;
    const id = requestAnimationFrame(callback);
    window.drawn = new Promise(requestAnimationFrame);
    return id;
  };
  const date = (event) =>
    window.eventTime && Object.defineProperty(event, "timeStamp", { value: window.eventTime });
  for (const type of ["pointerdown", "pointermove", "pointerup"])
    addEventListener(type, date, true);
  let calls = 0;
  for (const name of [
    "drawElements",
    "drawArrays",
    "drawElementsInstanced",
    "drawArraysInstanced",
  ]) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args) {
      if (calls++ === 0) queueMicrotask(() => ([window.drawCalls, calls] = [calls, 0]));
      draw.apply(this, args);
    };
  }
}

/** A daemon, a script's client and a page, which all tests share: each is slow to start. */
class Rig {
  errors = [];
  isSite = false;
  #loads = 0;
  #phone;

  async start() {
    [this.browser, this.daemon] = await Promise.all([
      launchChromium(),
      startDaemon({}, "--paused"),
    ]);
    this.script = await this.daemon.connect();
    this.page = await this.open();
  }

  /** Another browser, with nothing in common with the first. */
  async open(options = DESKTOP, url = this.daemon.url, browser = this.browser) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(error.stack));
    page.on("console", (message) => {
      // Chromium itself logs each attempt to reach a daemon or a world that is not there.
      const isRetry = message.text().startsWith("WebSocket connection to");
      if (message.type() === "error" && !isRetry) this.errors.push(message.text());
    });
    await page.addInitScript(instrument);
    await page.goto(url);
    return page;
  }

  /** A phone that the tests share. `putPhoneAway` spares it the drawing of other tests' worlds. */
  async phone() {
    this.#phone ??= await this.open(PHONE, "about:blank");
    await this.#phone.setViewportSize(PHONE.viewport);
    await this.#phone.goto(this.daemon.url);
    await this.#phone.locator("[data-connection=live], [data-connection=paused]").waitFor();
    return this.#phone;
  }

  async putPhoneAway() {
    if (this.#phone && this.#phone.url() !== "about:blank") await this.#phone.goto("about:blank");
  }

  /** Replaces the world, and waits until the page has drawn it. */
  async load(scene, { paused = true } = {}) {
    const name = scene.name ?? `Scene ${++this.#loads}`;
    await this.script.command({ reset: { scene: { ...scene, name }, paused } });
    await this.page.getByRole("heading", { name, exact: true }).waitFor();
    await panel(this.page);
    return this;
  }

  /** The state of a body, once it passes the test. */
  body(name, test = () => true) {
    const read = async () => (await this.script.state()).bodies?.find((body) => body.name === name);
    return eventually(read, test);
  }

  async scene() {
    return (await this.script.command({ getScene: {} })).scene;
  }
}

export const rig = new Rig();

/** A test that the static site is spared: it needs a second visitor, a world that outlasts the page, or the compact stream. */
export function daemonTest(name, run) {
  if (!rig.isSite) test(name, run);
}

/** The first result of `read` that passes the test. */
export async function eventually(read, test) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const value = await read();
    if (test(value)) return value;
    assert.ok(Date.now() < deadline, `${JSON.stringify(value)} never passed ${test}`);
    await sleep(20);
  }
}

export function waitForStatus(page, text) {
  return page.getByRole("status").filter({ hasText: text }).waitFor();
}

/** Waits until the page shows all that it knows: a click or a key shows only in the next frame. */
export const drawn = (page) => page.evaluate(() => window.drawn);
export const titled = (page, name) => page.getByRole("heading", { name, level: 1 }).waitFor();
export const alerted = (page, text) => page.getByRole("alert").getByText(text).waitFor();

/** Waits until a field shows this text. */
export function seeValue(field, text) {
  return eventually(
    () => field.inputValue(),
    (value) => value === text,
  );
}

/** Waits until the page has this size, which it learns of later than the browser does. */
export async function resize(page, size) {
  await page.setViewportSize(size);
  await eventually(
    () => page.evaluate(() => [innerWidth, innerHeight]),
    ([width, height]) => width === size.width && height === size.height,
  );
}

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

/** Leaves a menu shut, with the choice that it had. */
export async function clickOn(control) {
  // A forced click does not wait for its control.
  await control.waitFor();
  await control.click({ force: true });
  // A driver's Escape does not reach Firefox's popup.
  await control.evaluate((each) => {
    if (!each.matches("select:open")) return;
    each.blur();
    each.focus();
  });
}

/** Opens the panel of this name, or with no name shuts the one that is open. */
export async function panel(page, name) {
  const bar = page.getByRole("navigation");
  const isOpen = await bar.getByRole("button", { name, expanded: true }).count();
  if (name && !isOpen) await bar.getByRole("button", { name }).click();
  if (!name && isOpen) await bar.getByRole("button", { expanded: true }).click();
}

/** Runs in the page. */
async function measureHue({ selector, hue, spread, minAlpha }) {
  await window.drawn;
  const canvas = document.querySelector(selector);
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {
    willReadFrequently: true,
  });
  context.drawImage(canvas, 0, 0);
  const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
  const sum = { x: 0, y: 0, area: 0, left: Infinity, right: 0, top: Infinity, bottom: 0 };
  for (let at = 0; at < data.length; at += 4) {
    const [r, g, b] = [data[at], data[at + 1], data[at + 2]];
    if (data[at + 3] < minAlpha || Math.max(r, g, b) - Math.min(r, g, b) <= 70) continue;
    const angle = (Math.atan2(Math.sqrt(3) * (g - b), 2 * r - g - b) * 180) / Math.PI;
    if (Math.abs(((angle - hue + 540) % 360) - 180) > spread) continue;
    const x = (at / 4) % canvas.width;
    const y = Math.floor(at / 4 / canvas.width);
    sum.x += x;
    sum.y += y;
    sum.top = Math.min(sum.top, y);
    sum.bottom = y;
    sum.area++;
    sum.left = Math.min(sum.left, x);
    sum.right = Math.max(sum.right, x);
  }
  const { left, top, width } = canvas.getBoundingClientRect();
  const pixel = width / canvas.width;
  return {
    x: left + pixel * (sum.x / sum.area + 0.5),
    y: top + pixel * (sum.y / sum.area + 0.5),
    area: pixel * pixel * sum.area,
    width: pixel * (sum.right - sum.left + 1),
    top: top + pixel * sum.top,
    bottom: top + pixel * (sum.bottom + 1),
  };
}

export const isThere = ({ area }) => area > 60;
export const isGone = ({ area }) => area === 0;

/** The middle, the extent and the area of the opaque pixels of a hue, in CSS pixels, once they pass the test. */
export function seeHue(page, hue, test = isThere, options = {}) {
  const query = { selector: "#view", hue, spread: 7, minAlpha: 250, ...options };
  return eventually(() => page.evaluate(measureHue, query), test);
}

export async function click(page, hue) {
  const { x, y } = await seeHue(page, hue);
  await page.mouse.click(x, y);
  await drawn(page);
}

/** Leaves the button down. */
export async function hold(page, { x, y }, right, down) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + right, y + down, { steps: 2 });
}

export async function drag(page, from, right, down) {
  await hold(page, from, right, down);
  await page.mouse.up();
}

/** A drag of a tenth of a second by the events' own times, however slow the machine is. */
export async function swipe(page, { x, y }, right, down, device = "mouse") {
  const pointer = device === "mouse" ? page.mouse : await fingerOn(page);
  const started = await page.evaluate(() => performance.now());
  // A browser may hold a move back until its next frame.
  const dateEvents = (time) =>
    page.evaluate(async (time) => {
      await new Promise(requestAnimationFrame);
      window.eventTime = time;
    }, time);
  await pointer.move(x, y);
  await dateEvents(started);
  await pointer.down();
  for (const share of [0.5, 1]) {
    await dateEvents(started + 100 * share);
    await pointer.move(x + share * right, y + share * down);
  }
  await pointer.up();
  await dateEvents(undefined);
}

/** Like `page.mouse`, in Chromium. */
async function fingerOn(page) {
  const session = await page.context().newCDPSession(page);
  const send = (type, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  let [at, isDown] = [undefined, false];
  return {
    async move(x, y) {
      at = { x, y };
      if (isDown) await send("touchMove", [at]);
    },
    down() {
      isDown = true;
      return send("touchStart", [at]);
    },
    up: () => send("touchEnd", []),
  };
}

/** Fails on any of axe-core's findings that is serious or critical. */
export async function assertAccessible(page, selector = "html") {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(async (selector) => {
    const { violations, passes } = await window.axe.run(selector, { resultTypes: ["violations"] });
    return { violations, passes: passes.length };
  }, selector);
  assert.ok(passes > 5);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`),
    [],
  );
}
