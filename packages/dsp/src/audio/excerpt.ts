import type { Reading } from './containers/container.js';
import { AudioError, damaged } from './errors.js';
import { AUDIO_LIMITS, limitExceeded } from './limits.js';
import type { TimedAudio, ReadOptions } from './source.js';

function invalid(message: string): AudioError {
  return new AudioError('invalid-argument', message);
}

/** Cuts decoded audio down to what the options ask for, and holds it to their limits. */
export class Excerpt implements Reading {
  hasFallback = false;
  /** Of a file on disk, once it is open. */
  path: string | undefined;
  /** The first damage that was let pass. */
  private damage: AudioError | undefined;
  private readonly start: number;
  private readonly end: number;
  private maxSeconds: number;
  private damagedPlaces = 0;
  /** Seconds of the file that have gone by. */
  private clock = 0;
  /** Seconds that the container passed over, which the times of its blocks leave out. */
  private leadIn = 0;

  constructor(private readonly options: ReadOptions) {
    const { channel = 1, start = 0, end = Infinity, maxSeconds = AUDIO_LIMITS.seconds } = options;
    if (!(Number.isInteger(channel) && channel >= 1)) throw invalid('Channels are counted from 1.');
    if (!(start >= 0 && end > start)) {
      throw invalid('The start must be from 0 s and before the end.');
    }
    if (!(maxSeconds > 0)) throw invalid('maxSeconds must be above 0.');
    this.start = start;
    this.end = end;
    this.maxSeconds = maxSeconds;
  }

  get isComplete(): boolean {
    return this.clock >= this.end;
  }

  /** Once reading is over: an empty excerpt is a fault, if damage or the start is why. */
  checkNotEmpty(): void {
    if (this.clock > this.start) return;
    if (this.damage) throw this.damage;
    if (this.start > 0) {
      throw invalid(`The audio ends before ${this.start} s, where reading was to start.`);
    }
  }

  /** A stream may be live, so only a limit that was asked for applies to it. */
  liftDefaultLimit(): void {
    this.maxSeconds = this.options.maxSeconds ?? Infinity;
  }

  reportDamage(detail: string): void {
    this.tolerate(damaged(detail));
  }

  reportSkippedTrack(track: number, error?: AudioError): void {
    const reason = error?.message ?? 'The file marks it as disabled, or as an alternative.';
    if (this.options.onSkippedTrack) this.options.onSkippedTrack(track, reason, this.path);
    else if (error) {
      const file = this.path === undefined ? '' : ` of ${this.path}`;
      globalThis.process?.emitWarning?.(`Audio track ${track}${file} is left out. ${reason}`);
    }
  }

  /** Throws the error, unless it is damage and that is allowed. */
  tolerate(error: unknown): void {
    const isDamage = error instanceof AudioError && error.code === 'damaged-audio';
    if (!isDamage || !this.options.allowDamaged) throw error;
    this.damage ??= error;
    if (++this.damagedPlaces > AUDIO_LIMITS.damagedPlaces) {
      throw limitExceeded(
        `The audio is damaged in more than ${AUDIO_LIMITS.damagedPlaces} places.`,
      );
    }
  }

  announceSeconds(seconds: number): void {
    if (Math.min(seconds, this.end) - this.start > this.maxSeconds + 1e-6) {
      throw limitExceeded(`The audio is longer than the limit of ${this.maxSeconds} s.`);
    }
  }

  claimLeadIn(): number {
    this.leadIn = Math.floor(this.start);
    return this.leadIn;
  }

  cut({ samples, sampleRate, time }: TimedAudio): TimedAudio {
    const { channel, signal } = this.options;
    signal?.throwIfAborted();
    if (channel !== undefined && channel > samples.length) {
      throw invalid(`There is no channel ${channel}: the audio has ${samples.length}.`);
    }
    const first = this.leadIn + time;
    // The nudge keeps the clock's rounding error from deciding a time that falls between samples.
    const indexOf = (seconds: number): number =>
      Math.max(0, Math.round((seconds - first) * sampleRate + 1e-3));
    const [from, to] = [indexOf(this.start), indexOf(this.end)];
    this.clock = first + samples[0].length / sampleRate;
    this.announceSeconds(this.clock);
    const chosen = channel === undefined ? samples : [samples[channel - 1]];
    return {
      samples: chosen.map((values) => values.subarray(from, to)),
      sampleRate,
      time: Math.min(Math.max(first, this.start), this.end),
    };
  }
}
