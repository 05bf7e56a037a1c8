// Stands between daemons and a NATS server of the test's, to lose or change what nodes send each
// other for their clients.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Calls `pass` with each whole operation that the server sends, and its payload if it has one. */
function split(stream, pass) {
  let pending = Buffer.alloc(0);
  stream.on("data", (piece) => {
    pending = Buffer.concat([pending, piece]);
    for (let end = pending.indexOf("\r\n"); end >= 0; end = pending.indexOf("\r\n")) {
      const [, subject, size] =
        /^H?MSG (\S+) .* (\d+)$/.exec(pending.toString("latin1", 0, end)) ?? [];
      const length = end + 2 + (subject ? Number(size) + 2 : 0);
      if (pending.length < length) return;
      pass(pending.subarray(0, length), subject, pending.subarray(end + 2, length - 2));
      pending = pending.subarray(length);
    }
  });
}

/**
 * `tap.filter` sees each envelope, may change its bytes in place, and returns false to lose it.
 * @param {number} port
 */
export async function startTap(port) {
  const tap = { url: "", filter: (/** @type {Buffer} */ _envelope) => true, stop: () => {} };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    near.pipe(far);
    split(far, (whole, subject, payload) => {
      if (!subject?.includes(".gate.") || tap.filter(payload)) near.write(whole);
    });
    near.on("close", () => far.destroy()).on("error", () => {}); // "close" follows
    far.on("close", () => near.destroy()).on("error", () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  tap.url = `nats://127.0.0.1:${server.address().port}`;
  tap.stop = () => server.close();
  return tap;
}
