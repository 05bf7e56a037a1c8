// All the tests in Chromium, in one process so that they share a browser, a daemon and a page.
// `node --test --test-name-pattern=TEXT tests/browser/viewer.test.mjs` runs some of them.
import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { rig } from "./support.mjs";

before(() => rig.start());
// An error in the console of any page fails the test in which it comes.
afterEach(() => assert.deepEqual(rig.errors.splice(0), []));
afterEach(() => rig.putPhoneAway());
after(() => Promise.all([rig.browser?.close(), rig.daemon?.stop()]));

const topics =
  "seeing touching keys fields panels undo disabled demo phones gallery seats failover worlds access framing";
for (const topic of topics.split(" ")) {
  await import(`./${topic}.mjs`);
}
