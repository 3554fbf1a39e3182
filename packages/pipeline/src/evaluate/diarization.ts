import { checkRange } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import type { Span, Turn } from '../core/timeline.js';
import { findRecordings } from '../corpus/rttm.js';
import { quoted } from '../text/lines.js';
import { runBatch } from '../node/batch.js';
import { nothingLeft, type Failure } from './failure.js';
import {
  diarizationError,
  totalError,
  turnsBySpeaker,
  type DiarizationError,
  type Regions,
} from './metrics/der.js';
import type { RunOptions } from './options.js';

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

export interface DiarizationEvaluation {
  readonly kind: 'diarization';
  readonly collar: number;
  readonly regions: Regions;
  readonly total: DiarizationError;
  readonly recordings: readonly RecordingError[];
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

/** Scores any system's turns. In a recording that it omits, all speech is missed. */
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
    collar,
    regions,
    total: totalError(recordings),
    recordings,
    failures,
  };
}

/** Diarizes the file under `audioFolder` that is named after each recording, and scores the turns. */
export async function evaluateDiarization(
  reference: Annotations,
  audioFolder: string,
  options: DiarizationOptions = {},
): Promise<DiarizationEvaluation> {
  const { knownCount, channel, allowDamaged, threads, onProgress, uem } = options;
  const files = [...(await findRecordings(audioFolder, recordingsToScore(reference, options)))];
  const jobs = files.map(([recording, audio]) => {
    const count = (knownCount && countSpeakers(reference.get(recording) ?? [])) || undefined;
    return { kind: 'diarize', audio, options: { channel, allowDamaged, count } } as const;
  });

  const system = new Map<string, readonly Turn[]>();
  const failures: Failure[] = [];
  for await (const outcome of runBatch(jobs, {
    threads,
    onProgress: (done) => onProgress?.(done / jobs.length),
  })) {
    const [recording, file] = files[system.size + failures.length];
    if (outcome.ok) system.set(recording, outcome.value.turns);
    else failures.push({ subject: file, error: outcome.error });
  }
  if (system.size === 0) throw nothingLeft('No recording could be diarized.', failures);

  const everything = [{ start: 0, end: Infinity }];
  const read = new Map(
    [...system.keys()].map((recording) => [recording, uem?.get(recording) ?? everything]),
  );
  return { ...scoreDiarization(reference, system, { ...options, uem: read }), failures };
}
