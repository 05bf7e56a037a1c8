// The parts of the schema and the command line that this version names, but does not have.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rotorwire, scenePath, serve } from "../support/daemon.mjs";
import { assertRefused } from "./support.mjs";

test("a command that is not built says so", async (t) => {
  const client = await (await serve(t, {})).connect();
  for (const command of [{ save: {} }, { restore: {} }]) {
    await assertRefused(client, command, "INVALID", /^[\w.]+ is not supported/);
  }
});

test("a part of a scene or of the command line that is not built says so", () => {
  for (const args of [
    ["serve", scenePath({}), "--listen=127.0.0.1:0", "--data=worlds"],
    ["replay", "recording"],
  ]) {
    const result = rotorwire(...args);
    assert.equal(result.status, 1);
    assert.match(result.stderr, /is not supported/);
  }
});
