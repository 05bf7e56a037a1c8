// Taking a seat, and driving by keyboard and by touch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Cable } from "../support/cable.mjs";
import {
  assertAccessible,
  DESKTOP,
  eventually,
  hold,
  pair,
  press,
  RED,
  rig,
  seeHue,
} from "./support.mjs";

const inputs = [
  { name: "push", body: 1, force: [20] },
  { name: "<b>lift</b>", body: 1, force: [0, 20], min: 0 },
];
const game = (fields) => ({
  ...pair(3, { mass: 1, linearDamping: 9 }, { linearDamping: 9 }),
  seats: [{ name: "red", inputs }],
  ...fields,
});
const holds = (values) =>
  eventually(rig.scene.bind(rig), ({ seats }) => seats[0].values.join() === values);

test("the keys drive a seat, and are the viewer's again when it is left", async () => {
  const { page } = await rig.load(game({ data: "<i>1 : 0</i>" }));
  await page.getByRole("heading", { name: "<i>1 : 0</i>" }).waitFor();
  await press(page, "Drive red");
  await page.getByText("<b>lift</b>").waitFor();
  await assertAccessible(page, "#seats");
  await page.keyboard.down("ArrowLeft");
  await page.keyboard.down("Space");
  await holds("-1,1");
  await page.keyboard.up("ArrowLeft");
  await page.keyboard.up("Space");
  await holds("0,0");
  await press(page, "Leave red");
  await page.getByRole("button", { name: "Drive red" }).waitFor();
  await page.locator("#view").press("Space");
  await page.getByRole("button", { name: "Pause" }).waitFor();
  await page.reload();
});

test("on a phone, a button drives for as long as it is held", async () => {
  await rig.load(game());
  const phone = await rig.phone();
  await phone.getByRole("button", { name: "Drive red" }).tap();
  const { x, y, height } = await phone.getByRole("button", { name: "→ for push" }).boundingBox();
  assert.ok(height >= 44);
  const session = await phone.context().newCDPSession(phone);
  const touch = (type, touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", [{ x: x + 9, y: y + 9 }]);
  await holds("1,0");
  await touch("touchEnd", []);
  await holds("0,0");
});

async function assertPredictsGrab(t, { lagMs = 0, seat }) {
  await rig.load(game({ seats: seat ? [{ name: seat }] : [] }), { paused: false });
  const cable = Object.assign(await Cable.lay(t, rig.daemon.port), { lagMs });
  const page = await rig.open(DESKTOP, "about:blank");
  t.after(() => page.close());
  let follows = false;
  // The first byte of a message names its field, and 10 is `records`.
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) => {
      follows ||= payload[0] >> 3 === 10;
    }),
  );
  await page.goto(cable.url);
  if (seat) await press(page, `Drive ${seat}`);
  await eventually(() => follows, Boolean);
  const start = await seeHue(page, RED);
  await hold(page, start, 0, -100);
  await seeHue(page, RED, ({ y }) => y < start.y - 50);
  await rig.body("ball", ({ position }) => position[1] > 0.3);
  await page.mouse.up();
  await eventually(
    () => rig.script.state(),
    ({ joints }) => !joints?.length,
  );
  await rig.script.command({ pause: { paused: true } });
}

test("a seated tab follows the world with the engine that the daemon serves", (t) =>
  assertPredictsGrab(t, { seat: "watcher" }));

test("a tab that is far from the daemon predicts its grabs, without a seat", (t) =>
  assertPredictsGrab(t, { lagMs: 50 }));
