import type { ReadOptions } from '@whospoke/dsp';
import type { Span } from '../core/timeline.js';
import type { OnRebuild } from '../identification/model-cache.js';
import type { MethodName, MethodSettings, NetworkSource } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import type { Networks } from '../networks/networks.js';
import type { Store } from '../store/store.js';

export interface RecognizerOptions {
  /** By default, a new `MemoryStore`. */
  readonly store?: Store;
  /** By default `neural` where `networks` has what it needs, and otherwise `ubm`. */
  readonly method?: MethodName | Method | ((networks: NetworkSource) => Promise<Method>);
  readonly settings?: MethodSettings;
  /** From `networksFrom`, or a function that gives them when they are first needed. */
  readonly networks?: Networks | NetworkSource;
  /** A voice is unknown until a name is this probable. Raise it for fewer wrong names. */
  readonly minConfidence?: number;
  /** Follows the rebuilding of models from the stored speech, as on first use of a method. */
  readonly onRebuild?: OnRebuild;
}

export interface ClipOptions extends Pick<ReadOptions, 'start' | 'end' | 'channel'> {
  /** Shown in the list of the person's recordings. By default, the name of the file. */
  readonly label?: string;
  /** Several stretches, in place of `start` and `end`. They are stored as one recording. */
  readonly ranges?: readonly Span[];
}

/** Audio to enrol, alone or with options of its own. */
export type Clip<Audio> = Audio | (ClipOptions & { readonly audio: Audio });

export interface EnrollOptions extends ReadOptions, ClipOptions {
  /** Store the speech whoever it sounds like, and however many voices it has. */
  readonly force?: boolean;
  /** False skips the comparison with other people, which loads all their models. */
  readonly compare?: boolean;
}

export interface ListenOptions {
  /** Narrows the candidates. Only their models are loaded. */
  readonly speakers?: readonly string[];
  /** Overrides the recognizer's. */
  readonly minConfidence?: number;
}

export interface IdentifyOptions extends ReadOptions, ListenOptions {
  /** How many scores to return: 5 by default, `Infinity` for all. */
  readonly top?: number;
}

export interface TimelineOptions extends ReadOptions, ListenOptions {
  /** Sees the audio at the working rate as it is read, to draw its waveform, say. */
  readonly onSamples?: (samples: Float32Array) => void;
}
