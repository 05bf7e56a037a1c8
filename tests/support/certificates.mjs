// Certificates for tests of TLS.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { scratchFile } from "./daemon.mjs";

export const openssl = (...args) => execFileSync("openssl", args, { stdio: "pipe" });

/** A certificate for 127.0.0.1, with its issuer's chain behind it, but for the root. */
export function certify(name, { issuer, kind = "ec", address = "127.0.0.1" } = {}) {
  const pair = { cert: scratchFile("cert.pem"), key: scratchFile("key.pem"), isRoot: !issuer };
  openssl(
    ...["req", "-x509", "-noenc", "-days", "2", "-subj", `/CN=${name}`, "-newkey", kind],
    ...(kind === "ec" ? ["-pkeyopt", "ec_paramgen_curve:P-256"] : []),
    ...(issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : []),
    ...["-addext", `subjectAltName=IP:${address}`, "-out", pair.cert, "-keyout", pair.key],
  );
  if (issuer && !issuer.isRoot) writeFileSync(pair.cert, readFileSync(issuer.cert), { flag: "a" });
  return pair;
}
