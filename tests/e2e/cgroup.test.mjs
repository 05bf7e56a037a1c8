// The default of --max-memory, for daemons that are shown made-up control groups.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { scenePath, scratchFile, startProgram } from "../support/daemon.mjs";

const MIB = 2 ** 20;
const UNLIMITED_V1 = "9223372036854771712";
const UNSHARE = ["unshare", "--user", "--map-root-user", "--mount"];
const COVER = `for f in cgroup mountinfo; do mount --bind "$0/$f" /proc/$$/$f || exit; done; exec "$@"`;

const canCover = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "true"]).status === 0;

/** Each has a limit of 4 MiB. In `mounts`, @ is the folder of the files. */
const systems = {
  "a container in version 2": {
    groups: "0::/",
    mounts: "30 20 0:26 / @/fs rw - cgroup2 cgroup rw",
    files: { "fs/memory.max": 4 * MIB, "fs/memory.high": "max" },
  },
  "a unit in a slice that has the lower limit": {
    groups: "0::/a.slice/b.service",
    mounts: "30 20 0:26 / @/the\\040fs rw shared:9 - cgroup2 cgroup2 rw,nsdelegate",
    files: {
      "the fs/a.slice/memory.max": 4 * MIB,
      "the fs/a.slice/b.service/memory.max": 6 * MIB,
      "the fs/other.slice/memory.max": 2 * MIB,
    },
  },
  "a unit with MemoryHigh": {
    groups: "0::/b.service",
    mounts: "30 20 0:26 / @/fs rw - cgroup2 cgroup2 rw",
    files: { "fs/b.service/memory.max": "max", "fs/b.service/memory.high": 4 * MIB },
  },
  "a unit in version 1, beside an empty version 2": {
    groups: "5:cpu:/other\n4:blkio,memory:/a.slice/b.service\n0::/a.slice/b.service",
    mounts:
      "30 20 0:26 / @/v2 rw - cgroup2 cgroup2 rw\n31 20 0:27 / @/fs rw - cgroup cgroup rw,blkio,memory",
    files: {
      "fs/memory.limit_in_bytes": UNLIMITED_V1,
      "fs/a.slice/b.service/memory.limit_in_bytes": 4 * MIB,
      "fs/other/memory.limit_in_bytes": 2 * MIB,
    },
  },
  "a container in version 1, under a group that it cannot see": {
    groups: "4:memory:/pod/a\\x2db",
    mounts: "31 20 0:27 /pod/a\\134x2db @/fs ro - cgroup cgroup rw,memory",
    files: {
      "fs/memory.limit_in_bytes": UNLIMITED_V1,
      "fs/memory.stat": `cache 0\nhierarchical_memory_limit ${4 * MIB}\ntotal_cache 0`,
    },
  },
};

for (const [name, { groups, mounts, files }] of Object.entries(systems)) {
  test(`it is half of the limit of ${name}`, {
    skip: !canCover && "needs user namespaces",
  }, async (t) => {
    const folder = scratchFile("system");
    const all = { ...files, cgroup: groups, mountinfo: mounts.replaceAll("@", folder) };
    for (const [path, content] of Object.entries(all)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), `${content}\n`);
    }
    const daemon = await startProgram(["serve", scenePath({}), "--listen=127.0.0.1:0"], {
      under: [...UNSHARE, "sh", "-c", COVER, folder],
    });
    t.after(() => daemon.stop());
    const { error } = await (await daemon.connect()).request({ fork: { name: "more" } });
    assert.match(error?.message ?? "accepted", /adds nothing past 2 MiB/);
  });
}
