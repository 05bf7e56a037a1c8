// A reverse proxy that passes on what is under /lab/, and nothing else.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";

const inner = ({ url }) => (url.startsWith("/lab/") ? url.slice("/lab".length) : "/outside");

/** With the paths of a certificate and its key, it speaks TLS to the browser. */
export async function startProxy(port, certificate) {
  const proxy = certificate
    ? createTlsServer({ cert: readFileSync(certificate.cert), key: readFileSync(certificate.key) })
    : createServer();
  proxy.on("request", (asked, answer) => {
    const options = { host: "127.0.0.1", port, path: inner(asked), headers: asked.headers };
    request(options, (got) => got.pipe(answer.writeHead(got.statusCode, got.headers))).end();
  });
  proxy.on("upgrade", (asked, socket) => {
    const headers = Object.entries(asked.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = connect(port, "127.0.0.1");
    upstream.write(`GET ${inner(asked)} HTTP/1.1\r\n${headers.join("")}\r\n`);
    for (const [from, to] of [
      [socket, upstream],
      [upstream, socket],
    ])
      from
        .setNoDelay()
        .on("error", () => to.destroy())
        .pipe(to);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `${certificate ? "https" : "http"}://127.0.0.1:${proxy.address().port}/lab/`;
  return { url, close: () => proxy.close() };
}
