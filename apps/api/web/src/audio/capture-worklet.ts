// TypeScript has no library for the scope that an audio worklet runs in.
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

/** A multiple of the 128 samples that arrive at a time; 171 ms at 48 kHz. */
const CHUNK_SAMPLES = 8192;

class Capture extends AudioWorkletProcessor {
  private readonly chunk = new Float32Array(CHUNK_SAMPLES);
  private filled = 0;

  process([[samples]]: Float32Array[][]): boolean {
    if (!samples) return true;
    this.chunk.set(samples, this.filled);
    this.filled = (this.filled + samples.length) % CHUNK_SAMPLES;
    if (this.filled === 0) this.port.postMessage(this.chunk);
    return true;
  }
}

registerProcessor('capture', Capture);
