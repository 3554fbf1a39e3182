import { type FlaggedFrames, SpeechMfcc, type MfccSettings, type Stage } from '@whospoke/dsp';
import { stackRows, zeros, type Matrix } from '@whospoke/models';
import { speechPieces } from '../frames.js';
import type { Recordings } from '../method.js';

/** A paper's MFCCs, less c0: it holds only loudness, which depends on the microphone's gain. */
export function listen(settings: MfccSettings): Stage<Float32Array, FlaggedFrames> {
  const stage = new SpeechMfcc(settings);
  return {
    push: (samples) => withoutLoudness(stage.push(samples)),
    finish: () => withoutLoudness(stage.finish()),
  };
}

/** The speech frames of one or more recordings, joined. */
export function speechIn(recordings: Recordings, settings: MfccSettings): Matrix {
  return stackRows(recordings.flatMap((samples) => speechPieces(samples, listen(settings))));
}

function withoutLoudness({
  features: { rows, columns, data },
  isSpeech,
}: FlaggedFrames): FlaggedFrames {
  const features = zeros(rows, columns - 1);
  for (let start = 0, to = 0; start < data.length; start += columns) {
    for (let from = start + 1; from < start + columns; from++) features.data[to++] = data[from];
  }
  return { features, isSpeech };
}
