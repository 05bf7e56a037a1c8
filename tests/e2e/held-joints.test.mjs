// A checkpoint that is taken while a client drags a body.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchFile, serve } from "../support/daemon.mjs";
import { crash, eventually, floating, metric, serveBriefly, step } from "./support.mjs";

const grab = { addJoint: { kind: "DRAG", body: 1, target: [3] } };

test("a stored world comes back without the drag joints in its checkpoint", async (t) => {
  const data = scratchFile("data");
  const first = await serveBriefly(t, floating(1), "--paused", "--data", data);
  await (await first.connect()).command(grab);
  await first.stop();
  const second = await serve(t, {}, "--data", data);
  assert.equal((await second.connect()).welcome.scene.joints, undefined);
});

test("its journal plays on from there, past the client's leaving", async (t) => {
  const args = ["--paused", "--data", scratchFile("data")];
  const first = await serveBriefly(t, floating(1), ...args, "--checkpoint-interval=1");
  const [holder, script] = [await first.connect(), await first.connect()];
  await holder.command(grab);
  const stored = await metric(first, "stored_bytes_total");
  await eventually(async () => (await metric(first, "stored_bytes_total")) > stored); // a checkpoint
  holder.close();
  await script.next("changes", ({ removedJoints }) => removedJoints);
  const { hash } = await step(script, 5);
  await crash(first);
  const second = await serve(t, {}, ...args);
  assert.equal((await (await second.connect()).state()).hash, hash);
});
