import type { AudioSource, ReadOptions } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import type { Span } from '../core/timeline.js';
import type { Enrollment } from '../enrollment/commit.js';
import type { CandidateCache } from '../identification/candidates.js';
import type { EmbeddingMethod } from '../methods/method.js';
import type { Store } from '../store/store.js';
import type { Diarize } from './analysis.js';
import type { FileOpener } from './content.js';
import { Matcher, hasUnmatchedSpeakers } from './matcher.js';

export interface Excerpt extends Pick<ReadOptions, 'channel'> {
  readonly audio: AudioSource;
  readonly ranges: readonly Span[];
  readonly label: string;
}

/** What saved conversations need of a recognizer. */
export interface Host<Audio> {
  readonly store: Store;
  sourceOf(audio: Audio): AudioSource;
  labelOf(audio: Audio): string | undefined;
  /** The absolute path, if the audio is a file. */
  pathOf(audio: Audio): string | undefined;
  readonly openFile: FileOpener;
  /** Of a method that has embeddings. */
  candidateCache(): Promise<CandidateCache>;
  minConfidence(options: { readonly minConfidence?: number }): number;
  readonly diarize: Diarize;
  enroll(
    name: string,
    excerpts: readonly Excerpt[],
    options: ReadOptions & { readonly force?: boolean },
  ): Promise<Enrollment>;
}

/** What `Conversations` and `Voices` share, and keep from one call to the next. */
export class Archive<Audio> {
  readonly store: Store;
  private loaded?: Matcher;

  constructor(readonly host: Host<Audio>) {
    this.store = host.store;
  }

  async matcher(): Promise<Matcher> {
    const cache = await this.host.candidateCache();
    return (this.loaded ??= new Matcher(this.store, cache.method as EmbeddingMethod, cache));
  }

  /** A store that cannot be written can still be read. Its voices get their names later. */
  async nameVoices(): Promise<void> {
    if (!(await this.store.read(hasUnmatchedSpeakers))) return;
    await (await this.matcher()).nameVoices(this.host.minConfidence({})).catch((error: unknown) => {
      const codes = ['store-read-only', 'store-full'];
      if (!(error instanceof WhospokeError && codes.includes(error.code))) throw error;
    });
  }
}
