import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import type { Span, Turn } from '../core/timeline.js';
import { findRecordings } from '../corpus/rttm.js';
import { quoted } from '../text/lines.js';
import { runBatch } from '../node/batch.js';
import type { Failure } from '../protocol/sessions.js';
import { configureMethods, nothingLeft, WITHOUT_MODELS } from './evaluation.js';
import type { Provenance, RunOptions } from './evaluation.js';
import {
  diarizationError,
  totalError,
  turnsBySpeaker,
  type DiarizationError,
  type Regions,
} from './metrics/der.js';

/** Turns by recording, as an RTTM file holds them. */
export type Annotations = ReadonlyMap<string, readonly Turn[]>;

export interface ScoringOptions {
  /** Seconds not scored on each side of a reference boundary. NIST's 0.25 by default. */
  readonly collar?: number;
  readonly regions?: Regions;
  /** What to score, by recording, as a UEM file gives it. Recordings that it omits are left out. */
  readonly uem?: ReadonlyMap<string, readonly Span[]>;
}

export interface DiarizationOptions extends ScoringOptions, RunOptions {
  /** Tells the diarizer how many people the reference has in each recording. */
  readonly knownCount?: boolean;
}

export interface RecordingError extends DiarizationError {
  readonly recording: string;
  readonly referenceSpeakers: number;
  readonly systemSpeakers: number;
}

export interface DiarizationFigures {
  readonly total: DiarizationError;
  readonly recordings: readonly RecordingError[];
}

/** Its own figures are those of the first method, or of the turns that were given. */
export interface DiarizationEvaluation extends DiarizationFigures, Provenance {
  readonly kind: 'diarization';
  readonly collar: number;
  readonly regions: Regions;
  /** None for turns that were given. */
  readonly methods: readonly (DiarizationFigures & { readonly method: string })[];
  readonly failures: readonly Failure[];
}

const countSpeakers = (turns: readonly Turn[]): number => turnsBySpeaker(turns).length;

function recordingsToScore(reference: Annotations, { uem, collar }: ScoringOptions): string[] {
  checkRange('The collar', collar, 0);
  const recordings = [...(uem ?? reference).keys()];
  if (recordings.some((recording) => reference.has(recording))) return recordings;
  throw new WhospokeError(
    'invalid-list',
    `The reference has no turns${uem ? ' in any recording of the UEM' : ''}.`,
  );
}

/**
 * Scores any system's turns. In a recording that it omits, all speech is missed.
 *
 * @example
 * scoreDiarization(await readRttm('reference.rttm'), await readRttm('system.rttm')).total.der;
 */
export function scoreDiarization(
  reference: Annotations,
  system: Annotations,
  options: ScoringOptions = {},
): DiarizationEvaluation {
  const { collar = 0.25, regions = 'all', uem } = options;
  const recordings = recordingsToScore(reference, options).map((recording) => {
    const [truth, found] = [reference, system].map((side) => side.get(recording) ?? []);
    return {
      recording,
      referenceSpeakers: countSpeakers(truth),
      systemSpeakers: countSpeakers(found),
      ...diarizationError(truth, found, { collar, regions, spans: uem?.get(recording) }),
    };
  });
  // Most likely the two sides spell an id differently, which would pass for 100% missed speech.
  const failures = [...system.keys()]
    .filter((recording) => !uem && !reference.has(recording))
    .map((subject) => ({
      subject,
      error: {
        code: 'invalid-list' as const,
        message: `The reference has no recording ${quoted(subject)}, so its turns are not scored.`,
      },
    }));
  return {
    kind: 'diarization',
    ...WITHOUT_MODELS,
    collar,
    regions,
    total: totalError(recordings),
    recordings,
    methods: [],
    failures,
  };
}

/**
 * Diarizes the file that is named after each recording, and scores the turns. `audioFolder` may
 * be a function of the recording's id.
 *
 * @example
 * const { total } = await evaluateDiarization(await readRttm('reference.rttm'), 'recordings');
 */
export async function evaluateDiarization(
  reference: Annotations,
  audioFolder: string | ((recording: string) => string),
  options: DiarizationOptions = {},
): Promise<DiarizationEvaluation> {
  const { knownCount, channel, allowDamaged, signal, onSkippedTrack, uem } = options;
  const folderOf = typeof audioFolder === 'string' ? () => audioFolder : audioFolder;
  const files: [recording: string, file: string][] = [];
  for (const [folder, ids] of groupBy(recordingsToScore(reference, options), folderOf)) {
    for (const found of await findRecordings(folder, ids)) files.push(found);
  }
  const jobs = files.map(([recording, audio]) => {
    const count = (knownCount && countSpeakers(reference.get(recording) ?? [])) || undefined;
    return { kind: 'diarize', audio, options: { channel, allowDamaged, count } } as const;
  });

  const { configs, provenance } = await configureMethods(options, true);
  const systems = configs.map(() => new Map<string, readonly Turn[]>());
  const failed = new Map<string, Failure>();
  for (const [m, config] of configs.entries()) {
    const onProgress = (done: number): void =>
      options.onProgress?.((m + done / jobs.length) / configs.length);
    let index = 0;
    for await (const outcome of runBatch(jobs, { ...config, signal, onProgress, onSkippedTrack })) {
      const [recording, subject] = files[index++];
      if (outcome.ok) systems[m].set(recording, outcome.value.turns);
      else failed.set(recording, { subject, error: outcome.error });
    }
  }
  const failures = [...failed.values()];
  const read = files.map(([recording]) => recording).filter((recording) => !failed.has(recording));
  if (read.length === 0) throw nothingLeft('No recording could be diarized.', failures);

  const everything = [{ start: 0, end: Infinity }];
  const spans = new Map(read.map((recording) => [recording, uem?.get(recording) ?? everything]));
  const scored = systems.map((system) =>
    scoreDiarization(reference, system, { ...options, uem: spans }),
  );
  const methods = scored.map(({ total, recordings }, m) => {
    return { method: configs[m].method, total, recordings };
  });
  return { ...scored[0], ...provenance, methods, failures };
}
