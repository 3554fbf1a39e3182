import { WORKING_RATE, joinSamples } from '@whospoke/dsp';
import { Excerpts } from './excerpts.js';
import { HOP, SpeechMeter } from './speech-meter.js';

/** Samples kept on each side of speech. Methods learn the noise floor from them. */
const MARGIN = 0.4 * WORKING_RATE;

export interface CutSpeech {
  readonly samples: Float32Array;
  readonly speechSeconds: number;
  /** Whether speech went on past `maxSeconds`. */
  readonly isTruncated: boolean;
}

/** Shortens the long pauses of a stream, and stops reading once `maxSeconds` are kept. */
export async function cutPauses(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  maxSeconds: number,
): Promise<CutSpeech> {
  const meter = new SpeechMeter();
  const excerpts = new Excerpts();
  const undecided: Float32Array[] = [];
  const kept: Float32Array[] = [];
  let judged = 0;
  let room = maxSeconds * WORKING_RATE;

  const judge = (flags: Uint8Array): void => {
    for (const isSpeech of flags) {
      if (isSpeech) excerpts.add(judged - MARGIN, judged + HOP + MARGIN);
      judged += HOP;
    }
  };
  const keepUpTo = (position: number): void => {
    while (undecided.length > 0 && excerpts.position + undecided[0].length <= position) {
      for (const part of excerpts.cut(undecided.shift()!)) {
        kept.push(part.subarray(0, Math.max(room, 0)));
        room -= part.length;
      }
    }
  };

  for await (const chunk of chunks) {
    undecided.push(chunk);
    judge(meter.push(chunk));
    keepUpTo(judged - MARGIN);
    if (room < 0) break;
  }
  judge(meter.finish());
  keepUpTo(Infinity);

  const samples = joinSamples(kept);
  const speechSeconds = Math.min(meter.seconds, samples.length / WORKING_RATE);
  return { samples, speechSeconds: Math.floor(speechSeconds * 100) / 100, isTruncated: room < 0 };
}
