import { type Columns, CompactDecoder, type FrameDecoder } from "rotorwire";

/** Decodes on another thread, so that a large snapshot does not hold up a picture. */
export class WorkerDecoder implements FrameDecoder {
  private readonly worker = new Worker("decoder.js");
  private readonly waiting: ((answer: Columns | string) => void)[] = [];
  /** Takes over if the worker cannot be loaded. */
  private substitute?: CompactDecoder;

  constructor() {
    this.worker.onmessage = ({ data }) => this.waiting.shift()?.(data);
    this.worker.onerror = () => {
      this.substitute = new CompactDecoder();
      for (const settle of this.waiting.splice(0)) settle("the decoder did not start");
    };
  }

  read(tick: bigint, frame: Uint8Array): Columns | Promise<Columns> {
    if (this.substitute) return this.substitute.read(tick, frame);
    this.worker.postMessage([tick, frame]);
    return new Promise((resolve, reject) => {
      this.waiting.push((answer) =>
        typeof answer === "string" ? reject(new Error(answer)) : resolve(answer),
      );
    });
  }
}
