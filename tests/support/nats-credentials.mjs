// An operator, an account and a user, as NATS's tool nsc would make them.
import { generateKeyPairSync, sign } from "node:crypto";
import { scratchFile } from "./daemon.mjs";

const KINDS = { account: 0, operator: 14, seed: 18, user: 20 };

/** Base 32 of the bytes and their CRC-16. */
function encodeKey(bytes) {
  let crc = 0;
  for (const byte of bytes) {
    crc ^= byte << 8;
    for (let i = 0; i < 8; i++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  const bits = [...bytes, crc & 0xff, crc >> 8].map((byte) => byte.toString(2).padStart(8, "0"));
  const digit = (five) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[parseInt(five.padEnd(5, "0"), 2)];
  return bits.join("").replace(/.{1,5}/g, digit);
}

function makeKey(kind) {
  const { privateKey } = generateKeyPairSync("ed25519");
  const { x, d } = privateKey.export({ format: "jwk" });
  const prefix = [(KINDS.seed << 3) | (KINDS[kind] >> 2), (KINDS[kind] & 3) << 6];
  return {
    kind,
    privateKey,
    id: encodeKey([KINDS[kind] << 3, ...Buffer.from(x, "base64url")]),
    seed: encodeKey([...prefix, ...Buffer.from(d, "base64url")]),
  };
}

function issue(issuer, subject, fields) {
  const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");
  const nats = { type: subject.kind, version: 2, ...fields };
  const claims = { iat: 1, iss: issuer.id, sub: subject.id, nats };
  const text = `${encode({ typ: "JWT", alg: "ed25519-nkey" })}.${encode(claims)}`;
  return `${text}.${sign(null, Buffer.from(text), issuer.privateKey).toString("base64url")}`;
}

/** Gives lines for a server's config, and the path of the user's credentials file. */
export function makeCredentials() {
  const [operator, system, account, user] = ["operator", "account", "account", "user"].map(makeKey);
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = { ...unlimited, conn: -1, disk_storage: -1, streams: -1 };
  const block = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  return {
    config: `operator: "${issue(operator, operator)}"
      system_account: ${system.id}
      resolver: MEMORY
      resolver_preload: {
        ${system.id}: "${issue(operator, system, { limits: { ...unlimited, conn: -1 } })}"
        ${account.id}: "${issue(operator, account, { limits })}"
      }`,
    file: scratchFile(
      "user.creds",
      block("NATS USER JWT", issue(account, user, unlimited)) + block("USER NKEY SEED", user.seed),
    ),
  };
}
