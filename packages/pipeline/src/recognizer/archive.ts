// What saved conversations take from a recognizer.
import type { Host } from '../archive/archive.js';
import { CandidateCache } from '../identification/candidates.js';
import type { Context } from './context.js';
import { findVoices } from './timelines.js';

type Files<Audio> = Pick<Host<Audio>, 'labelOf' | 'pathOf' | 'openFile' | 'enroll'>;

export function hostOf<Audio>(context: Context<Audio>, files: Files<Audio>): Host<Audio> {
  const { store, sourceOf } = context;
  let standIn: CandidateCache | undefined;
  return {
    ...files,
    store,
    sourceOf,
    minConfidence: (options) => context.minConfidence(options),
    // Every kind of recognizer takes a plain source too.
    diarize: (source, options) => findVoices(context, source as Audio, options),
    async candidateCache() {
      const [cache, method] = [await context.candidateCache(), await context.embeddingMethod()];
      return method === cache.method ? cache : (standIn ??= new CandidateCache(store, method));
    },
  };
}
