// The parts of the command line that this version names, but does not have.
import assert from "node:assert/strict";
import { test } from "node:test";
import { rotorwire, scenePath } from "../support/daemon.mjs";

test("a part of a scene or of the command line that is not built says so", () => {
  for (const args of [["serve", scenePath({}), "--listen=127.0.0.1:0", "--data=worlds"]]) {
    const result = rotorwire(...args);
    assert.equal(result.status, 1);
    assert.match(result.stderr, /is not supported/);
  }
});
