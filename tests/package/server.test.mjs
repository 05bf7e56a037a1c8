// The server's .deb and `cmake --install` work outside the checkout.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { before, describe, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { connect } from "rotorwire";
import { eventually } from "../e2e/support.mjs";
import { certify } from "../support/certificates.mjs";
import { rotorwire, scratchFile, serve } from "../support/daemon.mjs";
import { BUILD, ROOT, run } from "./support.mjs";

const UNIT = "lib/systemd/system/rotorwire.service";

/** @param {string[]} path */
const read = (...path) => readFileSync(join(...path), "utf8");

/**
 * The words of a unit's ExecStart.
 * @param {string} unit
 */
const commandOf = (unit) => /^ExecStart=(.*)$/m.exec(unit)[1].replaceAll('"', "").split(" ");

describe("the .deb", { skip: !existsSync("/usr/bin/dpkg-shlibdeps") && "needs dpkg-dev" }, () => {
  const root = scratchFile("root");
  let deb = "";

  before(async () => {
    const out = scratchFile("packages");
    await run("cpack", ["-B", out, "-D", "CPACK_COMPONENTS_ALL=server"], { cwd: BUILD });
    const name = readdirSync(out).find((file) => /^rotorwire_.*\.deb$/.test(file));
    deb = join(out, name);
    await run("dpkg-deb", ["--raw-extract", deb, root]);
  });

  /** Does what the unit does, with each path moved under the root, on a free port. */
  async function startService(t) {
    const [program, ...args] = commandOf(read(root, "usr", UNIT)).map((word) =>
      word.startsWith("/") ? root + word : word,
    );
    const config = args.at(-1);
    writeFileSync(config, read(config).replaceAll("= /", `= ${root}/`));
    mkdirSync(join(root, "var/lib/rotorwire"), { recursive: true });
    const daemon = spawn(program, [...args, "--listen", "127.0.0.1:0"], { cwd: root });
    const ended = once(daemon, "close");
    t.after(() => daemon.kill() && ended);
    for await (const line of createInterface({ input: daemon.stdout })) {
      if (line.startsWith("listening on ")) return line.split(" ").at(-1);
    }
    assert.fail((await daemon.stderr.toArray()).join(""));
  }

  test("serves the demo and its viewer, to visitors who can only watch", async (t) => {
    const url = await startService(t);
    assert.match(await (await fetch(url)).text(), /viewer\.js/);
    assert.equal(await (await fetch(`${url}/viewer.js`)).text(), read(BUILD, "web/viewer.js"));
    const client = await connect(url, { reconnect: false });
    t.after(() => client.close());
    const { id } = client.world.find("tesseract");
    await client.next("snapshot", ({ tick }) => tick > 0);
    await assert.rejects(client.remove({ body: id }), { code: "FORBIDDEN" });
    assert.notDeepEqual(readdirSync(join(root, "var/lib/rotorwire")), []);
  });

  test("depends on what the program links and loads", async () => {
    const depends = await run("dpkg-deb", ["--field", deb, "Depends"]);
    for (const name of ["libwebsockets-evlib-uv", "libuv1", "libqhull", "libsqlite3", "libc6"])
      assert.ok(depends.includes(name), `${name} in ${depends}`);
  });

  test("marks the service's config as one to keep", () => {
    assert.equal(read(root, "DEBIAN/conffiles").trim(), commandOf(read(root, "usr", UNIT)).at(-1));
  });

  test("has every scene", () => {
    const packed = readdirSync(join(root, "usr/share/rotorwire/scenes"));
    assert.deepEqual(packed, readdirSync(join(ROOT, "scenes")));
  });

  test("has a man page with an entry for each option of the help", () => {
    const source = gunzipSync(readFileSync(join(root, "usr/share/man/man1/rotorwire.1.gz")));
    const page = String(source).replaceAll("\\&", "").replaceAll("\\-", "-");
    const options = rotorwire("--help").stdout.match(/(?<=^ +)--[\w-]+/gm);
    assert.ok(options.includes("--listen"));
    assert.deepEqual(page.match(/(?<=^\.TP\n\\fB)--[\w-]+/gm), options);
    assert.doesNotMatch(page, /@[A-Z]+@/);
  });
});

test("the unit reloads the daemon with no program but the shell", async (t) => {
  const unit = read(ROOT, "packaging/rotorwire.service.in");
  const [, shell, script] = /^ExecReload=(\S+) -c '(.*)'$/m.exec(unit) ?? [];
  assert.equal(shell, "/bin/sh");
  const { cert: certificate, key } = certify("unit");
  const daemon = await serve(
    t,
    {},
    "--log-level=info",
    "--tls-cert",
    certificate,
    "--tls-key",
    key,
  );
  await run(shell, ["-c", script], { env: { PATH: "/nowhere", MAINPID: `${daemon.process.pid}` } });
  await eventually(() => daemon.stderr.includes("the certificate was read again"));
});

test("cmake --install names its prefix in the service, and keeps an edited config", async () => {
  const prefix = scratchFile("prefix");
  const install = () =>
    run("cmake", ["--install", BUILD, "--component", "server", "--prefix", prefix]);
  await install();
  const [program, , , config] = commandOf(read(prefix, UNIT));
  assert.equal(config, join(prefix, "etc/rotorwire/rotorwire.conf"));
  const scene = /^scene = (.*)$/m.exec(read(config))[1];
  assert.ok(program.startsWith(prefix) && scene.startsWith(prefix));
  assert.match(await run(program, ["check", scene]), /4D/);

  writeFileSync(config, "# edited\n");
  await install();
  assert.equal(read(config), "# edited\n");
});
