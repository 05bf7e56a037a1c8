// A TCP proxy on a free port of this machine, whose connections a test can break.
import { once } from "node:events";
import { connect, createServer } from "node:net";

export class Cable {
  /** @type {Set<{near: import("node:net").Socket, far: import("node:net").Socket, isMuted: boolean}>} */
  #pairs = new Set();
  #server = createServer((near) => this.#join(near));
  /** By how much what the server sends is late, on new connections. */
  lagMs = 0;

  /** @param {number} [target] the port that new connections go to, if any. It may be changed. */
  constructor(target) {
    this.target = target;
  }

  /**
   * One that is taken away when the test ends.
   * @param {import("node:test").TestContext} t
   * @param {number} [target]
   */
  static async lay(t, target) {
    const cable = new Cable(target);
    await once(cable.#server.listen(0, "127.0.0.1"), "listening");
    t.after(() => {
      cable.#server.close();
      cable.cut();
    });
    return cable;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  /** On the present connections, what the server sends is lost from now on. */
  mute() {
    for (const pair of this.#pairs) pair.isMuted = true;
  }

  /** On the present connections, what clients send waits until the returned function is called. */
  hold() {
    const held = [...this.#pairs].map(({ far }) => far);
    for (const far of held) far.cork();
    return () => {
      for (const far of held) far.uncork();
    };
  }

  cut() {
    for (const { near } of this.#pairs) near.destroy();
  }

  #join(near) {
    if (this.target === undefined) return near.destroy();
    const far = connect(this.target, "127.0.0.1");
    const pair = { near, far, isMuted: false };
    this.#pairs.add(pair);
    near.pipe(far);
    const { lagMs } = this;
    const late = (act) => (lagMs > 0 ? setTimeout(act, lagMs) : act());
    far.on("data", (piece) => pair.isMuted || late(() => near.write(piece)));
    far.on("close", () => late(() => near.end()));
    near.on("close", () => {
      this.#pairs.delete(pair);
      far.destroy();
    });
    for (const socket of [near, far]) socket.setNoDelay().on("error", () => {}); // "close" follows
  }
}
