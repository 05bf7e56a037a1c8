import { fromBinary } from "@bufbuild/protobuf";
import { ServerMessageSchema } from "#proto/protocol_pb.js";

const socket = new WebSocket(new URL("ws", location.href.replace(/^http/, "ws")));
socket.binaryType = "arraybuffer";
socket.onmessage = (event: MessageEvent<ArrayBuffer>) => {
  const { message } = fromBinary(ServerMessageSchema, new Uint8Array(event.data));
  if (message.case === "snapshot") document.body.textContent = `tick ${message.value.tick}`;
};
