// The program as -DROTORWIRE_CLUSTER=OFF makes it, which a build with the tests has beside the other.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { binary, scenePath, scratchFile, startProgram } from "../support/daemon.mjs";
import { floating, step, tickOf } from "./support.mjs";

const program = `${binary}-no-cluster`;
const skip = !existsSync(program) && "it is built only with -DROTORWIRE_TESTS=ON";

describe("a build without the cluster", { skip }, () => {
  const scene = scenePath(floating(1));

  test("does not link NATS", () => {
    assert.ok(!readFileSync(program).includes("libnats"));
  });

  test("serves a world from a data folder", async (t) => {
    const flags = ["--listen", "127.0.0.1:0", "--paused", "--data", scratchFile("data")];
    const daemon = await startProgram(["serve", scene, ...flags], { program });
    t.after(() => daemon.stop());
    const client = await daemon.connect();
    await step(client, 3);
    assert.equal(tickOf(await client.state()), 3);
  });

  test("refuses the cluster's flags and subcommands, and says why", () => {
    for (const [wanted, args, env] of [
      ["--cluster", ["serve", scene, "--cluster", "unused"]],
      ["--cluster", ["token", "list"], { ROTORWIRE_CLUSTER: "unused" }],
      ["--node-name", ["serve", scene, "--config", scratchFile("conf", "node-name = a")]],
      ["cluster status", ["cluster", "status"]],
    ]) {
      const { status, stderr } = spawnSync(program, args, {
        encoding: "utf8",
        env: { ...process.env, ...env },
        timeout: 60_000,
      });
      assert.equal(status, 2);
      assert.ok(
        stderr.includes(`${wanted} needs the cluster, which this program was built`),
        stderr,
      );
    }
  });
});
