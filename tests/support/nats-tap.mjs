// Stands between daemons and a NATS server of the test's, to lose or change what nodes send each
// other for their clients, or to answer as another version of NATS would.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Calls `pass` with each whole operation of a stream, and its payload if it has one. */
function split(stream, pass) {
  let pending = Buffer.alloc(0);
  stream.on("data", (piece) => {
    pending = Buffer.concat([pending, piece]);
    for (let end = pending.indexOf("\r\n"); end >= 0; end = pending.indexOf("\r\n")) {
      const [, subject, size] =
        /^H?(?:MSG|PUB) (\S+) (?:.* )?(\d+)$/.exec(pending.toString("latin1", 0, end)) ?? [];
      const length = end + 2 + (subject ? Number(size) + 2 : 0);
      if (pending.length < length) return;
      pass(pending.subarray(0, length), subject, pending.subarray(end + 2, length - 2));
      pending = pending.subarray(length);
    }
  });
}

/**
 * `tap.filter` sees each envelope, may change its bytes in place, and returns false to lose it.
 * `tap.version` is what new connections are told. Each of `tap.refusals` is JetStream's error code
 * for one write that expects a sequence, which then does not reach the server.
 * @param {number} port
 */
export async function startTap(port) {
  const sockets = new Set();
  const tap = {
    url: "",
    filter: (/** @type {Buffer} */ _envelope) => true,
    version: "",
    refusals: /** @type {number[]} */ ([]),
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    stop: () => {},
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    sockets.add(near);
    split(near, (whole, subject, payload) => {
      const isRefused = subject && tap.refusals.length > 0 && payload.includes("Nats-Expected");
      if (!isRefused) return far.write(whole);
      const inbox = whole.toString("latin1").split(" ")[2];
      const answer = JSON.stringify({ error: { code: 400, err_code: tap.refusals.shift() } });
      far.write(`PUB ${inbox} ${answer.length}\r\n${answer}\r\n`);
    });
    split(far, (whole, subject, payload) => {
      if (tap.version && !subject && whole.includes("INFO"))
        near.write(String(whole).replace(/"version":"[^"]*"/, `"version":"${tap.version}"`));
      else if (!subject?.includes(".gate.") || tap.filter(payload)) near.write(whole);
    });
    near.on("close", () => far.destroy()).on("error", () => {}); // "close" follows
    far.on("close", () => near.destroy()).on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  tap.url = `nats://127.0.0.1:${server.address().port}`;
  tap.stop = () => server.close();
  return tap;
}
