import { SpeechMfcc, type MfccSettings, type Stage } from '@whospoke/dsp';
import { stackRows, zeros, type Matrix } from '@whospoke/models';
import { speechIn } from '../frames.js';
import type { Frames, Recordings } from '../method.js';

/** A paper's MFCCs, less c0: it holds only loudness, which depends on the microphone's gain. */
export function listen(settings: MfccSettings): Stage<Float32Array, Frames> {
  const stage = new SpeechMfcc(settings);
  return {
    push: (samples) => withoutLoudness(stage.push(samples)),
    finish: () => withoutLoudness(stage.finish()),
  };
}

/** The speech frames of one or more recordings, joined. */
export function speechInAll(recordings: Recordings, settings: MfccSettings): Matrix {
  return stackRows(recordings.map((samples) => speechIn(samples, listen(settings))));
}

function withoutLoudness({ features: { rows, columns, data }, isSpeech }: Frames): Frames {
  const features = zeros(rows, columns - 1);
  for (let start = 0, to = 0; start < data.length; start += columns) {
    for (let from = start + 1; from < start + columns; from++) features.data[to++] = data[from];
  }
  return { features, isSpeech };
}
