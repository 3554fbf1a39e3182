import { describeError, WhospokeError } from '../core/errors.js';
import {
  scoreAudio,
  type Candidates as Roster,
  type ScoredAudio,
} from '../identification/candidates.js';
import { loadMethod, type MethodName, type MethodSettings } from '../methods/index.js';
import type { Method } from '../methods/method.js';
import { enrollmentStatistics } from '../methods/speech.js';
import type { Failure } from './failure.js';
import { judgedAmongAll, judgedSingly, type Judged } from './judged.js';
import { openingOf, readSitting, type Sitting } from './sitting.js';
import { readClips, readEnrollment, type HeldOut, type Protocol } from './split.js';

/** All that a bench needs, as plain data for other threads. Lists are in the order of `methods`. */
export interface Setup {
  readonly methods: readonly MethodName[];
  readonly settings?: MethodSettings;
  readonly protocol: Protocol;
  /** Per method. */
  readonly shared: readonly unknown[];
  /** Per candidate and method. Empty until enrolment is over. */
  readonly models: readonly (readonly unknown[])[];
}

/** Somebody to enrol. */
export interface Voice {
  readonly name: string;
  readonly sittings: readonly Sitting[];
}

export interface Enrolled {
  readonly name: string;
  readonly models: readonly unknown[];
  readonly heldOut: HeldOut;
}

/** Where a test clip comes from, compared with what its speaker was enrolled on. */
export type ClipSource = 'other-recording' | 'other-file' | 'same-recording';

export interface ScoredClip {
  readonly source: ClipSource;
  /** Per method. */
  readonly results: readonly Judged[];
}

/** One test of a trial list, with the candidates that claim it. */
export interface Claims {
  readonly sitting: Sitting;
  readonly candidates: readonly number[];
}

/** Each task notes what it leaves out in `failures`, and gives undefined if nothing is left. */
export interface Tasks {
  enroll(voice: Voice, failures: Failure[]): Promise<Enrolled | undefined>;
  test(person: { heldOut: HeldOut; speaker: number }, failures: Failure[]): Promise<ScoredClip[]>;
  verify(claims: Claims, failures: Failure[]): Promise<Judged[] | undefined>;
}

type Candidates = Pick<Roster, 'method' | 'scorer'>;

export const loadMethods = ({
  methods,
  settings,
}: Pick<Setup, 'methods' | 'settings'>): Promise<Method[]> =>
  Promise.all(methods.map((name) => loadMethod(name, settings)));

/** Trains and scores with every method on audio that is decoded once. It keeps nothing on disk. */
export async function openBench(setup: Setup): Promise<Tasks> {
  const { protocol, shared, models } = setup;
  const methods = await loadMethods(setup);
  const rostersOf = (candidates: Setup['models']): Candidates[] =>
    methods.map((method, m) => ({
      method,
      scorer: method.backEnd.scorer(
        candidates.map((own) => own[m]),
        shared[m],
      ),
    }));
  const score = (samples: Float32Array, rosters: readonly Candidates[]): Promise<ScoredAudio[]> =>
    Promise.all(rosters.map((roster) => scoreAudio([samples], roster)));
  let everyone: Candidates[] | undefined;

  return {
    async enroll({ name, sittings }, failures) {
      try {
        const { recordings, heldOut } = await readEnrollment(sittings, protocol, failures);
        return {
          name,
          heldOut,
          models: await Promise.all(
            methods.map(async (method, m) => {
              const statistics = await enrollmentStatistics(method, recordings);
              if (statistics.length === 0) {
                throw new WhospokeError('too-little-speech', 'The recordings hold no voice.');
              }
              return method.backEnd.enroll(statistics, shared[m]);
            }),
          ),
        };
      } catch (error) {
        if (!(error instanceof WhospokeError && error.code === 'too-little-speech')) throw error;
        // When a voice's only file is bad, that says it all.
        if (failures.length === 0 || sittings.flat().length > 1) {
          failures.push({ subject: name, error: describeError(error) });
        }
        return undefined;
      }
    },

    async test({ heldOut, speaker }, failures) {
      everyone ??= rostersOf(models);
      const clips: ScoredClip[] = [];
      for await (const { samples, sitting } of readClips(heldOut, protocol, failures)) {
        const other = sitting[0].recording === undefined ? 'other-file' : 'other-recording';
        const source = heldOut.skipSeconds > 0 ? 'same-recording' : other;
        const results = await score(samples, everyone);
        clips.push({ source, results: results.map((result) => judgedAmongAll(result, speaker)) });
      }
      return clips;
    },

    async verify({ sitting, candidates }, failures) {
      const samples = await openingOf(
        readSitting(sitting, protocol.reading, failures),
        protocol.clipSeconds,
      );
      if (failures.length > 0) return undefined;
      const rosters = rostersOf(candidates.map((candidate) => models[candidate]));
      return (await score(samples, rosters)).map(judgedSingly);
    },
  };
}
