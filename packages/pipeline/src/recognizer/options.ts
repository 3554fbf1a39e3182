import type { ReadOptions } from '@whospoke/dsp';
import type { Span } from '../core/timeline.js';

export interface ClipOptions extends Pick<ReadOptions, 'start' | 'end' | 'channel'> {
  /** Shown in the list of the person's recordings. By default, the name of the file. */
  readonly label?: string;
  /** Several stretches, in place of `start` and `end`. They are stored as one recording. */
  readonly ranges?: readonly Span[];
}

/** Audio to enrol, alone or with options of its own. */
export type Clip<Audio> = Audio | (ClipOptions & { readonly audio: Audio });

export interface EnrollOptions extends ReadOptions, ClipOptions {
  /** False skips the check for a voice that sounds like someone else, which loads all models. */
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
