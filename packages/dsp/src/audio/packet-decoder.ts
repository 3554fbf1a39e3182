import type { Codec, Decoder } from './codecs/codec.js';
import type { PacketRun, Reading } from './containers/container.js';
import { AudioError, damaged } from './errors.js';
import { checkChannels, checkSampleRate } from './limits.js';
import type { DecodedAudio } from './source.js';

/** Bounds the memory of one call, since a few bytes can stand for many samples. */
const PACKETS_PER_CALL = 16;
/** Shorter jumps of the clock are rounding or jitter. */
const MIN_GAP_SECONDS = 0.25;
/** Gaps are filled up to this much more than the audio itself, whatever timestamps claim. */
const SPARE_GAP_SECONDS = 300;

/** Decodes one stream, drops the encoder's priming and padding, and keeps the container's clock. */
export class PacketDecoder {
  private decoder: Decoder | undefined;
  private decodedSeconds = 0;
  private filledSeconds = 0;
  private owedSeconds = 0;
  /** The container's time at the first decoded sample. */
  private origin: number | undefined;

  constructor(
    readonly codec: Codec,
    private readonly reading: Reading,
  ) {}

  async *decode({ packets, time, endTime = Infinity }: PacketRun): AsyncGenerator<DecodedAudio> {
    if (time !== undefined) this.followClock(time);
    for (let first = 0; first < packets.length; first += PACKETS_PER_CALL) {
      const audio = await this.decodePackets(packets.slice(first, first + PACKETS_PER_CALL));
      if (!audio) continue;
      if (this.owedSeconds > 0) yield* silence(this.owedSeconds, audio);
      this.owedSeconds = 0;

      const { samples, sampleRate } = audio;
      const from = Math.round(
        ((this.codec.primingSeconds ?? 0) - this.decodedSeconds) * sampleRate,
      );
      const to = Math.round((endTime - (this.origin ?? 0) - this.elapsed) * sampleRate);
      this.decodedSeconds += samples[0].length / sampleRate;
      const kept = samples.map((channel) => channel.subarray(Math.max(0, from), Math.max(0, to)));
      yield { samples: kept, sampleRate };
    }
  }

  free(): void {
    this.decoder?.free?.();
  }

  private get elapsed(): number {
    return this.decodedSeconds + this.filledSeconds;
  }

  private followClock(time: number): void {
    this.origin ??= time - this.elapsed;
    const gap = time - this.origin - this.elapsed;
    if (!(gap >= MIN_GAP_SECONDS)) return;
    if (this.filledSeconds + gap > this.decodedSeconds + SPARE_GAP_SECONDS) {
      this.origin += gap;
    } else {
      this.filledSeconds += gap;
      this.owedSeconds += gap;
    }
  }

  private async decodePackets(packets: Uint8Array[]): Promise<DecodedAudio | undefined> {
    let audio;
    try {
      this.decoder ??= await this.codec.open();
      audio = await this.decoder.decode(packets);
    } catch (error) {
      throw error instanceof AudioError ? error : damaged('its decoder rejects it', error);
    }
    if (audio.faulty) {
      this.reading.reportDamage(`it cannot be decoded near ${this.elapsed.toFixed(1)} s`);
    }
    if (!audio.samples[0]?.length) return undefined;
    checkChannels(audio.samples.length);
    checkSampleRate(audio.sampleRate);
    return audio;
  }
}

function* silence(seconds: number, { samples, sampleRate }: DecodedAudio): Generator<DecodedAudio> {
  for (let left = Math.round(seconds * sampleRate); left > 0; left -= sampleRate) {
    yield { samples: samples.map(() => new Float32Array(Math.min(left, sampleRate))), sampleRate };
  }
}
