import assert from "node:assert/strict";
import { test } from "node:test";
import { useRig } from "./support.mjs";

const rig = useRig("--disable-3d-apis");

test("without WebGL the page says so, and shows no dead controls", async () => {
  await rig.page.getByRole("alert").filter({ hasText: "needs WebGL 2" }).waitFor();
  assert.equal(await rig.page.getByRole("button").count(), 0);
});
