import { type FlaggedFrames } from '@whospoke/dsp';
import { speechOf } from '../methods/frames.js';
import type { Scores } from '../methods/method.js';
import type { Roster } from './roster.js';

export interface ScoredAudio {
  readonly speechSeconds: number;
  /** Absent without speech. */
  readonly scores?: Scores;
}

/** Compares a stream of one person's speech with the candidates, in constant memory. */
export async function scoreAudio(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  { method, scorer }: Pick<Roster, 'method' | 'scorer'>,
): Promise<ScoredAudio> {
  const listener = method.listen();
  const tally = scorer.tally();
  let speechFrames = 0;
  const hear = (frames: FlaggedFrames): void => {
    const speech = speechOf(frames);
    if (speech.rows > 0) tally.add(speech);
    speechFrames += speech.rows;
  };
  for await (const chunk of chunks) hear(listener.push(chunk));
  hear(listener.finish());
  if (speechFrames === 0) return { speechSeconds: 0 };
  return { speechSeconds: speechFrames * method.frameSeconds, scores: tally.scores() };
}
