/** Bytes that are opened anew for each reading, such as a file on disk. */
export interface SeekableBytes {
  open(): Promise<OpenBytes>;
}

export interface OpenBytes {
  /** Absent for a pipe, which is then read strictly in order. */
  readonly size?: number;
  /** Of a file on disk, which ffmpeg may then open itself. */
  readonly path?: string;
  /** Some bytes from `position` on, ideally `length` of them. None means the end. */
  read(position: number, length: number): Promise<Uint8Array>;
  close?(): Promise<void>;
}

/** Audio that is already decoded: one array, or one per channel. Floats run from -1 to 1. */
export interface SampleSource {
  readonly samples: Float32Array | Float32Array[] | Int16Array | Int16Array[];
  readonly sampleRate: number;
}

/** How raw samples may be stored. `mulaw` and `alaw` are the telephone's G.711. */
export const PCM_ENCODINGS = ['s16le', 'f32le', 'mulaw', 'alaw'] as const;
export type PcmEncoding = (typeof PCM_ENCODINGS)[number];

/** Interleaved samples with no header. By default one channel of `s16le`. */
export interface RawPcmSource {
  readonly pcm: AsyncIterable<Uint8Array>;
  readonly sampleRate: number;
  readonly channels?: number;
  readonly encoding?: PcmEncoding;
}

/** The bytes of an audio or video file. The format is told from the content. */
export type EncodedSource = Uint8Array | Blob | AsyncIterable<Uint8Array> | SeekableBytes;

export type AudioSource = EncodedSource | SampleSource | RawPcmSource;

export interface ReadOptions {
  /** Read only this channel, counted from 1 through all the tracks. */
  channel?: number;
  /** Use the readable part of a damaged or cut-off file instead of failing. */
  allowDamaged?: boolean;
  /** Seconds on the file's clock at which to start. */
  start?: number;
  /** Seconds on the file's clock at which to stop. */
  end?: number;
  /** Fail if more than this would be read. See `AUDIO_LIMITS.seconds`. */
  maxSeconds?: number;
  signal?: AbortSignal;
  /** Called with the share read so far, from 0 to 1, when the source's size is known. */
  onProgress?(fraction: number): void;
  /**
   * Called for each audio track, counted from 1, that is left out. The reason is a sentence.
   * `path` is that of a file on disk. Without this, a track that cannot be decoded is a process
   * warning in Node.
   */
  onSkippedTrack?(track: number, reason: string, path?: string): void;
}

/** Samples at the file's own rate, one array per channel. */
export interface DecodedAudio {
  readonly samples: Float32Array[];
  readonly sampleRate: number;
}

export function secondsOf({ samples, sampleRate }: DecodedAudio): number {
  return samples[0].length / sampleRate;
}

export interface TimedAudio extends DecodedAudio {
  /** Of the first sample, in seconds on the player's clock. */
  readonly time: number;
}

/** The same stretch of each channel. */
export interface ChannelChunk {
  /** Of the first sample, in samples on the player's clock: it counts `start` and gaps too. */
  readonly offset: number;
  /** Those of the first track, then of the next. Their number may change where files were joined. */
  readonly channels: Float32Array[];
}
