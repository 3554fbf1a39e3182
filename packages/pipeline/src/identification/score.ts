import { speechOf } from '../methods/frames.js';
import type { Frames, Scores } from '../methods/method.js';
import type { Roster } from './roster.js';

export interface ScoredAudio {
  readonly speechSeconds: number;
  /** Absent without speech. */
  readonly scores?: Scores;
}

/** Compares a stream of one person's speech with the candidates, in constant memory. */
export async function scoreAudio(
  chunks: AsyncIterable<Float32Array> | Iterable<Float32Array>,
  { method, scorer }: Roster,
): Promise<ScoredAudio> {
  const listener = method.listen();
  const tally = scorer.tally();
  let speechFrames = 0;
  const hear = (frames: Frames): void => {
    const speech = speechOf(frames);
    if (speech.rows > 0) tally.add(speech);
    speechFrames += speech.rows;
  };
  for await (const chunk of chunks) hear(listener.push(chunk));
  hear(listener.finish());
  if (speechFrames === 0) return { speechSeconds: 0 };
  return { speechSeconds: speechFrames * method.frameSeconds, scores: tally.scores() };
}

/** The part of a result that concerns one candidate. */
export function onlyOf({ speechSeconds, scores }: ScoredAudio, candidate: number): ScoredAudio {
  const own = (values: Float32Array): Float32Array => values.subarray(candidate, candidate + 1);
  return {
    speechSeconds,
    scores: scores && { scores: own(scores.scores), logRatios: own(scores.logRatios) },
  };
}
