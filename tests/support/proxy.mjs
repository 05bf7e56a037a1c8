// A TCP proxy on a free port of this machine, which delays what passes through it.
import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Keeps the order, as TCP does: a late piece holds up those behind it. */
function forward(from, to, delayMs) {
  let sent = Promise.resolve();
  const later = (action) => {
    const due = new Promise((resolve) => setTimeout(resolve, delayMs()));
    sent = sent.then(() => due).then(action);
  };
  from.setNoDelay();
  from.on("data", (piece) => later(() => to.write(piece)));
  from.on("close", () => later(() => to.destroy()));
  from.on("error", () => {}); // "close" follows
}

/**
 * The caller closes the server that this gives.
 * @param {number} port
 * @param {() => number} delayMs for each piece, in either direction
 */
export async function startProxy(port, delayMs) {
  const server = createServer((near) => {
    const far = connect(port, "127.0.0.1");
    forward(near, far, delayMs);
    forward(far, near, delayMs);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
