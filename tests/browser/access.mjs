// Invitations, roles and owners, in a daemon of their own that lets nobody in without a token.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import jsQR from "jsqr";
import { createToken, rotorwire, scratchFile, serve, startDaemon } from "../support/daemon.mjs";
import {
  alerted,
  assertAccessible,
  click,
  drag,
  drawn,
  eventually,
  GREEN,
  pair,
  panel,
  press,
  RED,
  rig,
  seeHue,
  titled,
  waitForStatus,
} from "./support.mjs";

const data = scratchFile("data");
const hasRole = (page, role) => page.locator("#role").getByText(role).waitFor();
const buttonsIn = (part) =>
  part
    .getByRole("button")
    .evaluateAll((all) => all.map((each) => each.ariaLabel ?? each.textContent));

/** What a camera that is pointed at the screen would read. */
async function scan(page) {
  const png = (await page.screenshot()).toString("base64");
  const [pixels, width, height] = await page.evaluate(async (png) => {
    const image = await createImageBitmap(
      new Blob([Uint8Array.from(atob(png), (c) => c.charCodeAt(0))]),
    );
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    // As ASCII text, which leaves the page far quicker than an array.
    return [new TextDecoder().decode(data.map((byte) => byte >> 1)), image.width, image.height];
  }, png);
  const bytes = Uint8ClampedArray.from(Buffer.from(pixels, "latin1"), (half) => 2 * half);
  return jsQR(bytes, width, height)?.data;
}

describe("access", () => {
  let daemon, admin, page, tokens;
  const linkFor = (role) => `${daemon.url}/#token=${tokens[role]}`;
  const enterAs = async (role) => {
    await page.goto(linkFor(role));
    // The page that stays may have had this role already, and is connecting again.
    await waitForStatus(page, "Paused");
    await hasRole(page, role);
    await drawn(page);
  };
  const bodyNamed = async (name) => (await admin.state()).bodies.find((body) => body.name === name);

  before(async () => {
    const roles = ["viewer", "player", "admin"];
    tokens = Object.fromEntries(roles.map((role) => [role, createToken(data, role)]));
    daemon = await startDaemon(pair(2, {}, { owner: "<b>Ada</b>" }), "--paused", "--data", data);
    admin = await daemon.connect({ token: tokens.admin });
    page = rig.page;
    await page.goto(daemon.url);
  });
  after(() => daemon.stop());

  test("without an invitation the page asks for one, and takes one that is pasted", async () => {
    await page.getByRole("heading", { name: "This server needs an invitation" }).waitFor();
    await assertAccessible(page);
    const paste = async (text) => {
      await page.getByLabel("Your invitation link").fill(text);
      await press(page, "Join");
    };
    await paste("let me in");
    await alerted(page, "That is not an invitation.");
    await paste(linkFor("viewer").slice(0, -1));
    await alerted(page, "Your invitation does not work: the token is not known.");
    await paste(` ${linkFor("viewer")} `);
    await hasRole(page, "viewer");
    await seeHue(page, RED);
  });

  test("the token leaves the address, which keeps the view, and outlasts a reload", async () => {
    await page.goto(`${daemon.url}/?world=default#color=layer&token=${tokens.player}`);
    await hasRole(page, "player");
    await seeHue(page, 12);
    assert.match(page.url(), /#color=layer/);
    assert.doesNotMatch(page.url(), /token|rw_/);
    await page.goto(daemon.url);
    await hasRole(page, "player");
  });

  test("a viewer sees no control that would be refused, and its drags move only the camera", async () => {
    await enterAs("viewer");
    const { hash } = await admin.state();
    const ball = await seeHue(page, RED);
    await drag(page, ball, 0, 30);
    await seeHue(page, RED, ({ y }) => Math.abs(y - ball.y - 30) < 2);
    await click(page, RED);
    await panel(page, "Worlds");
    await page.getByRole("button", { name: /^default 2D/ }).waitFor();
    const shown = (await buttonsIn(page)).filter((name) => !name.startsWith("default"));
    assert.deepEqual(shown, [
      ...["Worlds", "View", "Layers", "Stats", "Help"],
      ...["Invite", "Download this world", "Deselect", "Follow"],
    ]);
    await panel(page, "Layers");
    await eventually(() => page.getByLabel("default collides with default").isDisabled(), Boolean);
    await panel(page);
    await page.locator("#view").press("Delete");
    await alerted(page, "Could not delete the body: you are only watching.");
    assert.equal((await admin.state()).hash, hash);
    await press(page, "Deselect");
  });

  test("a player moves and adds bodies, sees who owns them, and leaves those of others", async () => {
    await enterAs("player");
    assert.deepEqual((await buttonsIn(page.locator("header"))).slice(0, 5), [
      "Grab",
      "Flick",
      "Spin",
      "Worlds",
      "Add",
    ]);
    await drag(page, await seeHue(page, RED), 0, -30);
    await eventually(
      () => bodyNamed("ball"),
      ({ position }) => position[1] > 0.1,
    );
    await click(page, GREEN);
    await page.getByText("Owned by <b>Ada</b>.").waitFor();
    assert.deepEqual(await buttonsIn(page.locator("#inspector")), ["Deselect", "Follow"]);

    await panel(page, "Add");
    await page.getByLabel("No other player may move it").check();
    await page.reload();
    await panel(page, "Add");
    await press(page, "Disc");
    await page.getByText("3 bodies").waitFor({ state: "attached" });
    await page.locator("#view").press("Shift+N");
    await page.getByText("Owned by you.").waitFor();
    await press(page, "Delete");
    await eventually(
      () => bodyNamed("disc"),
      (disc) => !disc,
    );
  });

  test("another player's body has their name for as long as they are here", async () => {
    const other = await daemon.connect({
      token: createToken(data, "player"),
      query: { name: "Bo" },
    });
    const spawn = { position: [0, 3], ball: { radius: 0.1 }, owner: other.welcome.identity };
    const { id } = await other.command({ spawn });
    await enterAs("player");
    await page.getByText("3 bodies").waitFor({ state: "attached" });
    await page.locator("#view").press("Escape");
    await page.keyboard.press("Escape");
    await page.keyboard.press("Shift+N");
    await page.getByText("Owned by Bo.").waitFor();
    other.close();
    await page.getByText("Owned by somebody who is not here.").waitFor();
    await admin.command({ remove: { body: id } });
  });

  test("the invitation is shown as a QR code, and so is a link that is pasted", async () => {
    await enterAs("player");
    await panel(page, "Worlds");
    await press(page, "Invite");
    await page.getByText("Whoever opens this joins as a player.").waitFor();
    assert.equal(await scan(page), linkFor("player"));
    await assertAccessible(page);
    await page.getByLabel("Invitation link", { exact: true }).fill(linkFor("viewer"));
    assert.equal(await scan(page), linkFor("viewer"));
    await press(page, "Close");
  });

  test("with one click an admin invites players to this world, or else another role", async () => {
    await page.goto(`${daemon.url}/?world=rings#token=${tokens.admin}`);
    await titled(page, "Linked rings");
    await panel(page, "Worlds");
    await press(page, "Invite");
    const arrivalBy = async (role) => {
      await page.getByText(`Whoever opens this joins as a ${role}.`).waitFor();
      const { search, hash } = new URL(await scan(page));
      assert.equal(search, "?world=rings");
      const { welcome } = await daemon.connect({ token: hash.replace("#token=", "") });
      assert.deepEqual([welcome.world, welcome.role], ["rings", role.toUpperCase()]);
      return welcome.identity;
    };
    assert.notEqual(await arrivalBy("player"), await arrivalBy("player"));
    await page.getByLabel("Invite to this world as").selectOption("viewer");
    await arrivalBy("viewer");
    await press(page, "Close");
  });

  test("an admin on loopback invites to the address of the printed links", async (t) => {
    const shared = await serve(t, pair(2), "--paused", "--share", "--listen", "0.0.0.0:0");
    const printed = (role) =>
      eventually(() => new RegExp(`^${role}: (.*)\n`, "m").exec(shared.stdout)?.[1], Boolean);
    await page.goto(await printed("admin"));
    await hasRole(page, "admin");
    await panel(page, "Worlds");
    await press(page, "Invite");
    await page.getByText("Whoever opens this joins as a player.").waitFor();
    const link = await page.getByLabel("Invitation link", { exact: true }).inputValue();
    assert.equal(new URL(link).origin, new URL(await printed("player")).origin);
  });

  test("an invitation is named by its token's role, though the tab has asked for less", async () => {
    const field = page.getByLabel("Invitation link", { exact: true });
    const invite = async (query, role) => {
      await page.goto(`${daemon.url}/?${query}#token=${tokens[role]}`);
      await hasRole(page, "viewer");
      await panel(page, "Worlds");
      await press(page, "Invite");
      await field.waitFor();
    };
    await invite("role=viewer", "admin");
    await page.getByText("Whoever opens this joins as a player.").waitFor();
    assert.notEqual(await field.inputValue(), linkFor("admin"));
    await press(page, "Show mine");
    await page.getByText("Whoever opens this joins as an admin.").waitFor();
    assert.equal(await field.inputValue(), linkFor("admin"));

    await invite(`role=viewer&token=${tokens.admin}`, "player");
    await page.getByText("Whoever opens this joins as a player.").waitFor();
    assert.equal(await field.inputValue(), linkFor("player"));
  });

  test("a page whose address the daemon refuses says why", async () => {
    await page.goto(`${daemon.url}/?role=spectator`);
    await page
      .getByText("address is wrong: the role must be viewer, driver, player or admin.")
      .waitFor();
  });

  test("a player cannot delete the demo's table", async () => {
    const sceneText = readFileSync(new URL("../../scenes/demo.json", import.meta.url), "utf8");
    await admin.command({ createWorld: { name: "demo", sceneText, paused: true } });
    const fromAbove = "eye=0,9,-1.2&at=0,0,-1.3";
    await page.goto(`${daemon.url}/?world=demo#${fromAbove}&token=${tokens.player}`);
    await seeHue(page, 9);
    await page.locator("#view").click();
    await page.getByText("Owned by the scene.").waitFor();
    await page.keyboard.press("Delete");
    await alerted(page, "Could not delete the body: it is somebody else's.");
  });

  test("a token for one world leads there, and once revoked is not tried again", async () => {
    const scene = { ...pair(2), name: "Lab" };
    await admin.command({ createWorld: { name: "lab", scene, paused: true } });
    const token = createToken(data, "player", "--world", "lab");
    await page.goto(`${daemon.url}/?world=elsewhere#token=${token}`);
    await alerted(page, 'Could not open "elsewhere": the token is for another world');
    await page.getByRole("heading", { name: "Lab" }).waitFor();
    assert.equal(new URL(page.url()).search, "?world=lab");

    const { identity } = (await daemon.connect({ token })).welcome;
    assert.equal(rotorwire("token", "revoke", identity, "--data", data).status, 0);
    await alerted(page, "Your invitation does not work: the token was revoked.");
    assert.deepEqual(await buttonsIn(page), ["Join"]);
    assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /rw_/);
    await enterAs("viewer");
    await waitForStatus(page, "Paused");
  });
});
