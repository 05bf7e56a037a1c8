// The worker of a WorkerDecoder. It answers each frame with its columns, or with why it is refused.
import { CompactDecoder } from "../../../clients/js/src/compact/decoder.ts";

const decoder = new CompactDecoder();

addEventListener("message", ({ data: [tick, frame] }: MessageEvent<[bigint, Uint8Array]>) => {
  try {
    const columns = decoder.read(tick, frame);
    const { ids, positions, rotors, softBodies } = columns;
    const arrays = [ids, positions, rotors, ...softBodies.map((body) => body.positions)];
    postMessage(columns, { transfer: arrays.map(({ buffer }) => buffer) });
  } catch (error) {
    postMessage((error as Error).message);
  }
});
