// Just enough of NATS's protocol for tests to look into streams, and to tamper with them.
import { once } from "node:events";
import { connect } from "node:net";
import { fromBinary } from "@bufbuild/protobuf";
import { JournalEntrySchema } from "#proto/cluster_pb.js";
import { eventually } from "./cluster.mjs";

/**
 * One request, on a connection of its own. It gives the JSON answer, or nothing after a second.
 * @param {{port: number}} server
 * @param {string} subject
 * @param {Uint8Array | object} [body]
 */
export async function natsRequest({ port }, subject, body = Buffer.alloc(0)) {
  const bytes = body instanceof Uint8Array ? body : Buffer.from(JSON.stringify(body));
  const inbox = `_INBOX.${Math.random().toString(36).slice(2)}`;
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.setTimeout(1000, () => socket.end());
  socket.write(`CONNECT {"verbose":false}\r\nSUB ${inbox} 1\r\n`);
  socket.write(`PUB ${subject} ${inbox} ${bytes.length}\r\n`);
  socket.write(Buffer.concat([bytes, Buffer.from("\r\n")]));
  let text = "";
  for await (const piece of socket) {
    text += piece;
    const answer = /\nMSG .*\r\n(.*)\r\n/.exec(text);
    if (answer) return JSON.parse(answer[1]);
  }
}

/**
 * @param {{port: number}} server
 * @param {string} stream
 */
export function streamInfo(server, stream) {
  return eventually(`${stream} has a leader`, async () => {
    const info = await natsRequest(server, `$JS.API.STREAM.INFO.${stream}`, {
      subjects_filter: ">",
    });
    return info?.state && info;
  });
}

/**
 * All that a stream holds, with each message's `data` in base64.
 * @param {{port: number}} server
 * @param {string} stream
 * @returns {Promise<{seq: number, subject: string, data: string}[]>}
 */
export async function streamMessages(server, stream) {
  const messages = [];
  for (;;) {
    const next = { seq: (messages.at(-1)?.seq ?? 0) + 1, next_by_subj: ">" };
    const { message } = await eventually("NATS answers", () =>
      natsRequest(server, `$JS.API.STREAM.MSG.GET.${stream}`, next),
    );
    if (!message) return messages;
    messages.push({ seq: message.seq, subject: message.subject, data: message.data });
  }
}

/**
 * The entry at which a world's history ends, and which of the cluster's volumes has it.
 * @param {{port: number}} server
 * @param {import("./cluster.mjs").Cluster} cluster
 * @param {string} world
 */
export async function headOf(server, cluster, world) {
  const lastIn = async (volume) => {
    const wanted = { last_by_subj: `${volume.replace("_", ".")}.entry.${world}` };
    const { data } = await eventually("NATS answers", async () => {
      return (await natsRequest(server, `$JS.API.STREAM.MSG.GET.${volume}`, wanted))?.message;
    });
    return { volume, entry: fromBinary(JournalEntrySchema, Buffer.from(data, "base64")) };
  };
  const [first, second] = await Promise.all(cluster.volumes.map(lastIn));
  return second.entry.segment > first.entry.segment ? second : first;
}

/**
 * The names of the servers that lead the cluster's volumes.
 * @param {{port: number}} server
 * @param {import("./cluster.mjs").Cluster} cluster
 */
export function leadersOf(server, cluster) {
  const leaderOf = (volume) =>
    eventually("it has a leader", async () => (await streamInfo(server, volume)).cluster.leader);
  return Promise.all(cluster.volumes.map(leaderOf));
}

/**
 * Waits until different servers lead the volumes, and names the one that a world writes to.
 * @param {{port: number}} server
 * @param {import("./cluster.mjs").Cluster} cluster
 * @param {string} world
 */
export function journalLeader(server, cluster, world) {
  return eventually("the leaders are apart", async () => {
    const leaders = await leadersOf(server, cluster);
    const { volume } = await headOf(server, cluster, world);
    return leaders[0] !== leaders[1] && leaders[cluster.volumes.indexOf(volume)];
  });
}
