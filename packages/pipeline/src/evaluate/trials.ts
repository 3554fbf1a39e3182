import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import type { Trial } from '../corpus/trials.js';
import type { Failure } from '../protocol/sessions.js';
import { LIMITS } from '../store/limits.js';
import { measureVerification, scoreOf, type Verification } from './decisions.js';
import { EVALUATION_LIMITS, nothingLeft } from './evaluation.js';
import type { Provenance, RecognitionOptions } from './evaluation.js';
import { Experiment } from './experiment.js';
import { checkBothKinds } from './metrics/detection.js';
import { findTrialAudio } from './trial-audio.js';

export interface TrialEvaluation extends Provenance {
  readonly kind: 'trials';
  /** How many were scored: all but those with a file or a speaker among the failures. */
  readonly trials: number;
  readonly methods: readonly { readonly method: string; readonly verification: Verification }[];
  readonly failures: readonly Failure[];
}

export interface ScoredTrial extends Trial {
  /** Per method. -Infinity where the test holds no speech. */
  readonly scores: readonly number[];
}

/**
 * Scores a trial list on the audio of `source`: a folder, a Kaldi folder or a table. Both sides
 * are used whole, up to the limits, unless the options shorten them. `scored` keeps the list's order.
 *
 * @example
 * const { evaluation } = await evaluateTrials(await readTrials('veri_test.txt'), 'voxceleb1/wav');
 */
export async function evaluateTrials(
  trials: readonly Trial[],
  source: string,
  options: RecognitionOptions = {},
): Promise<{ evaluation: TrialEvaluation; scored: ScoredTrial[] }> {
  const {
    enrollSeconds = LIMITS.speechSecondsPerSpeaker,
    clipSeconds = EVALUATION_LIMITS.clipSeconds,
  } = options;
  const claimed = [...new Set(trials.map(({ enroll }) => enroll))];
  checkList(trials, claimed.length);
  const audio = await findTrialAudio(
    source,
    new Set([...claimed, ...trials.map(({ test }) => test)]),
    options,
  );

  const experiment = await Experiment.open(options, { enrollSeconds, clipSeconds, clips: 0 });
  const enrolled = await experiment.enroll(
    claimed.map((name) => ({
      name,
      sessions: [...groupBy(audio.get(name)!, ({ file }) => file).values()],
    })),
  );
  const places = new Map(enrolled.map(({ name }, place) => [name, place]));
  const byTest = [
    ...groupBy(
      trials.filter(({ enroll }) => places.has(enroll)),
      ({ test }) => test,
    ),
  ];
  const found = await experiment.test((common) =>
    byTest.map(([test, own]) => ({
      kind: 'scoreTrials' as const,
      session: audio.get(test)!,
      claimed: own.map(({ enroll }) => places.get(enroll)!),
      ...common,
    })),
  );
  const tests = byTest.flatMap(([, own], index) => {
    const results = found.map((all) => all[index]);
    return results.every((result) => result !== undefined) ? [{ own, results }] : [];
  });
  if (tests.length === 0) throw nothingLeft('No trial could be scored.', experiment.failures);

  const methods = experiment.methods.map((method, m) => {
    const groups = tests.map(({ own, results }) => ({
      result: results[m],
      candidates: own.length,
      isTarget: (candidate: number) => own[candidate].target,
    }));
    return { method, verification: measureVerification(groups, experiment.minConfidence) };
  });
  const scores = new Map(
    tests.flatMap(({ own, results }) =>
      own.map((trial, i) => [trial, results.map((result) => scoreOf(result, i))] as const),
    ),
  );
  const scored = trials.flatMap((trial) =>
    scores.has(trial) ? [{ ...trial, scores: scores.get(trial)! }] : [],
  );
  const { provenance, failures } = experiment;
  return {
    evaluation: { kind: 'trials', ...provenance, trials: scored.length, methods, failures },
    scored,
  };
}

function checkList(trials: readonly Trial[], models: number): void {
  const targets = trials.filter(({ target }) => target).length;
  checkBothKinds(targets, trials.length - targets);
  if (models <= EVALUATION_LIMITS.models) return;
  throw new WhospokeError(
    'limit-exceeded',
    `The trials enrol ${models} different speakers, and the most is ${EVALUATION_LIMITS.models}. Split the list.`,
  );
}

/**
 * Kaldi's `enrol test score` lines, for the first method.
 *
 * @example
 * await writeFile('scores.txt', formatKaldiScores(scored));
 */
export function formatKaldiScores(scored: readonly ScoredTrial[]): string {
  return scored
    .map(
      ({ enroll, test, scores: [score] }) =>
        `${enroll} ${test} ${score === -Infinity ? '-inf' : score.toPrecision(7)}\n`,
    )
    .join('');
}
