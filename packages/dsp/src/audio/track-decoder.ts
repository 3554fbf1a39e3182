import type { Codec, Decoder } from './codecs/codec.js';
import type { PacketRun, Reading } from './containers/container.js';
import { AudioError, damaged } from './errors.js';
import { AUDIO_LIMITS, checkChannels, checkSampleRate, limitExceeded } from './limits.js';
import { secondsOf, type DecodedAudio, type TimedAudio } from './source.js';

/** Bounds the memory of one call, since a few bytes can stand for many samples. */
const PACKETS_PER_CALL = 16;
/** Shorter jumps of the clock are rounding or jitter. */
const MIN_GAP_SECONDS = 0.25;
/** A shorter wait for a stream's first packet is a codec's delay. */
const MIN_OFFSET_SECONDS = 0.03;
/** A longer gap that the next timestamps undo was a corrupt timestamp. */
const MIN_UNDONE_SECONDS = 5;

/** Decodes one track, drops the encoder's priming and padding, and keeps the player's clock. */
export class TrackDecoder {
  private codec: Codec | undefined;
  private decoder: Decoder | undefined;
  /** Since the codec's stream began. */
  private decodedSeconds = 0;
  /** The container's time of the next sample to be decoded. */
  private clock: number | undefined;
  private lastGap = 0;

  /** @param end The player's time of the next sample to be given out. */
  constructor(
    private readonly reading: Reading,
    public end: number,
  ) {}

  /** @param origin The player's time at the container's time 0, if the two clocks are tied. */
  async *decode(run: PacketRun, origin?: number): AsyncGenerator<TimedAudio> {
    const { codec, packets, time, timeAfter, endTime = Infinity } = run;
    const minGap = codec === this.codec ? MIN_GAP_SECONDS : MIN_OFFSET_SECONDS;
    if (codec !== this.codec) {
      this.free();
      this.codec = codec;
      this.decodedSeconds = 0;
      this.clock = origin === undefined ? undefined : this.end - origin;
    }
    if (time !== undefined) this.followClock(time, minGap);
    const step = timeAfter === undefined ? PACKETS_PER_CALL : packets.length;
    for (let first = 0; first < packets.length; first += step) {
      const audio = await this.decodePackets(codec, packets.slice(first, first + step));
      if (!audio) continue;
      const { samples, sampleRate } = audio;
      if (timeAfter !== undefined) this.followClock(timeAfter - secondsOf(audio), minGap);
      this.clock ??= 0;

      const indexOf = (seconds: number): number => Math.max(0, Math.round(seconds * sampleRate));
      const from = indexOf((codec.primingSeconds ?? 0) - this.decodedSeconds);
      const to = indexOf(endTime - this.clock);
      const kept = samples.map((channel) => channel.subarray(from, to));
      const block = { samples: kept, sampleRate, time: this.end };
      this.decodedSeconds += secondsOf(audio);
      this.clock += secondsOf(audio);
      this.end += secondsOf(block);
      yield block;
    }
  }

  free(): void {
    this.decoder?.free?.();
    this.decoder = undefined;
  }

  private followClock(time: number, minGap: number): void {
    this.clock ??= time;
    const gap = time - this.clock;
    if (this.lastGap > MIN_UNDONE_SECONDS && Math.abs(gap + this.lastGap) < MIN_GAP_SECONDS) {
      this.lastGap = 0;
      this.reading.reportDamage('its timestamps jump ahead and back');
    }
    if (!(gap >= minGap)) return;
    if (gap > AUDIO_LIMITS.seconds) {
      throw limitExceeded(`The audio has a gap of more than ${AUDIO_LIMITS.seconds} s.`);
    }
    this.lastGap = gap;
    this.clock += gap;
    this.end += gap;
  }

  private async decodePackets(
    codec: Codec,
    packets: Uint8Array[],
  ): Promise<DecodedAudio | undefined> {
    let audio;
    try {
      this.decoder ??= await codec.open();
      audio = await this.decoder.decode(packets);
    } catch (error) {
      throw error instanceof AudioError ? error : damaged('its decoder rejects it', error);
    }
    if (audio.faulty) {
      this.reading.reportDamage(`it cannot be decoded near ${this.end.toFixed(1)} s`);
    }
    if (!audio.samples[0]?.length) return undefined;
    checkChannels(audio.samples.length);
    checkSampleRate(audio.sampleRate);
    return audio;
  }
}
