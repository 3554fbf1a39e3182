// The ordered part of an enrolment: check prepared clips against the store as it is now, and store
// those that pass in one transaction.
import pLimit from 'p-limit';
import { WhospokeError, errorFrom, type ErrorCode } from '../core/errors.js';
import type { CandidateCache } from '../identification/candidates.js';
import { modelToStore, storedStatistics } from '../identification/model-cache.js';
import type { Method } from '../methods/method.js';
import { speakerIsFull } from '../store/faults.js';
import { LIMITS, MIN_ENROLLMENT_SECONDS, WANTED_ENROLLMENT_SECONDS } from '../store/limits.js';
import { enrolleeGone, fitsOnePerson } from '../store/speakers.js';
import { fingerprintOf, packSpeech, secondsOfPcm, unpackInPieces } from '../store/speech.js';
import type { EnrollmentProgress, Store } from '../store/store.js';
import type { ModelRow, Recording, SpeakerRow } from '../store/tables.js';
import {
  clipOf,
  hear,
  inStoredOrder,
  nameOf,
  type Blocks,
  type Failure,
  type PreparedClip,
  type PreparedEnrollment,
} from './prepare.js';
import { findCopy } from './same-audio.js';
import {
  LOOKALIKE_LOG_ODDS,
  SpeakerSearch,
  areTwoPeople,
  outliersOf,
  thresholdsOf,
  type Match,
} from './speaker-checks.js';
import {
  TRUNCATED,
  flawWarnings,
  listOf,
  soundsDifferent,
  soundsLike,
  type Warning,
} from './warnings.js';

export interface Enrollment extends EnrollmentProgress {
  /** How many recordings are new. */
  readonly added: number;
  /** The usable clips, in the order given. One that the person already had is not `added`. */
  readonly recordings: readonly {
    readonly id: string;
    readonly label: string | null;
    readonly speechSeconds: number;
    readonly added: boolean;
  }[];
  /** The clips that could not be used, or were refused, by their place in the list. */
  readonly failures: readonly Failure[];
  readonly warnings: readonly Warning[];
}

/** The speaker as the store has them. */
interface Kept {
  readonly row?: SpeakerRow;
  readonly speech: readonly Recording[];
  statistics(method: Method): Promise<unknown[]>;
}

interface Verdict {
  readonly accepted: PreparedClip[];
  /** `why` goes after the clip's name. */
  readonly refusals: Map<Recording, { code: ErrorCode; why: string }>;
  readonly warnings: Warning[];
}

const judgeStatisticsOf = ({ judgeStatistics, statistics }: PreparedClip): unknown =>
  judgeStatistics ?? statistics;
const recordingsOf = (clips: readonly PreparedClip[]): Recording[] =>
  clips.map(({ recording }) => recording);

function* audioOf(recordings: readonly Recording[]): Generator<Float32Array> {
  for (const recording of recordings) yield* unpackInPieces(recording);
}

export class Committer {
  private readonly inTurn = pLimit(1);
  private readonly search: SpeakerSearch;

  /** `judgeCache` has everyone's models for the judge. */
  constructor(
    private readonly store: Store,
    private readonly blocks: Blocks,
    judgeCache: CandidateCache,
  ) {
    this.search = new SpeakerSearch(judgeCache);
  }

  /** The checks run outside the transaction, and again if anyone changed the store meanwhile. */
  commit(prepared: PreparedEnrollment, signal?: AbortSignal): Promise<Enrollment> {
    return this.inTurn(async () => {
      for (let kept: Kept | undefined; ;) {
        const revision = await this.store.revision();
        kept = await this.kept(prepared, kept);
        const enrollment = await this.attempt(prepared, kept, revision, signal);
        if (enrollment) return enrollment;
      }
    });
  }

  private async kept({ enrollee }: PreparedEnrollment, last?: Kept): Promise<Kept> {
    const { store } = this;
    const row = await store.speaker(enrollee);
    if (!row && enrollee.id !== undefined) throw enrolleeGone(enrollee.speaker);
    if (last && last.row?.fingerprint === row?.fingerprint) return { ...last, row };
    const speech = row ? await store.speech(row) : [];
    const known = new Map<Method, unknown[]>();
    async function statistics(method: Method): Promise<unknown[]> {
      if (!known.has(method)) known.set(method, await storedStatistics(store, method, speech));
      return known.get(method)!;
    }
    return { row, speech, statistics };
  }

  private async attempt(
    prepared: PreparedEnrollment,
    kept: Kept,
    revision: number,
    signal?: AbortSignal,
  ): Promise<Enrollment | undefined> {
    const { store, blocks } = this;
    const { method, judge } = blocks;
    const { speaker } = kept.row ?? prepared.enrollee;

    // Per clip, the recording that stands for its audio.
    const originals = new Map<number, Recording>();
    const fresh: PreparedClip[] = [];
    const seen = [...kept.speech];
    for (const clip of prepared.clips) {
      const original = findCopy(clip.recording, seen) ?? clip.recording;
      originals.set(clip.index, original);
      if (seen.includes(original)) continue;
      seen.push(original);
      fresh.push(clip.statistics === undefined ? await this.heard(clip, prepared, signal) : clip);
    }

    const verdict: Verdict = prepared.force
      ? { accepted: fresh, refusals: new Map(), warnings: [] }
      : await this.check(fresh, kept, speaker, prepared.compare ?? true);
    const { added, isCut } = await this.fitting(verdict.accepted, kept, signal);
    for (const { index, recording } of added) originals.set(index, recording);
    const all = [...kept.speech, ...recordingsOf(added)];
    const usable = prepared.clips.filter(({ index }) => all.includes(originals.get(index)!));
    const refusals = prepared.clips.flatMap(({ index, recording: { label } }) => {
      const { code, why } = verdict.refusals.get(originals.get(index)!) ?? {};
      return code
        ? { index, label, error: { code, message: `${nameOf(index, label)} ${why}` } }
        : [];
    });
    const failures = [...prepared.failures, ...refusals].sort((a, b) => a.index - b.index);

    if (usable.length === 0) throw isCut ? speakerIsFull(speaker) : errorOfAll(failures);
    if (!kept.row) requireEnough(speaker, all, failures);

    const model =
      prepared.model?.source === fingerprintOf(all.map(({ id }) => id))
        ? prepared.model
        : await modelAfter(method, kept, added, (clip) => clip.statistics);
    const judgeModel =
      judge === method || prepared.force
        ? undefined
        : await modelAfter(judge, kept, added, judgeStatisticsOf);
    signal?.throwIfAborted();
    const progress = await store.addAt(
      revision,
      kept.row ?? prepared.enrollee,
      recordingsOf(added),
      [model, judgeModel].filter((row) => row !== undefined),
    );
    if (!progress) return undefined;

    const isAdded = new Set(added.map(({ index }) => index));
    return {
      ...progress,
      added: added.length,
      recordings: usable.map(({ index, recording: { label } }) => {
        const { id, speechSeconds } = originals.get(index)!;
        return { id, label, speechSeconds, added: isAdded.has(index) };
      }),
      failures,
      warnings: [
        ...flawWarnings(added.map(({ recording: { label }, flaws }) => ({ label, flaws }))),
        ...(isCut || prepared.isTruncated ? [TRUNCATED] : []),
        ...verdict.warnings,
      ],
    };
  }

  /** Refuses what is clearly not the speaker, and a new name for someone who is enrolled. */
  private async check(
    clips: readonly PreparedClip[],
    kept: Kept,
    speaker: string,
    withOthers: boolean,
  ): Promise<Verdict> {
    const { judge } = this.blocks;
    const { otherSpeaker, enrolled } = thresholdsOf(judge);
    const refusals: Verdict['refusals'] = new Map();
    const warnings: Warning[] = [];
    if (clips.length === 0) return { accepted: [], refusals, warnings };
    const refuse = (members: readonly PreparedClip[], code: ErrorCode, why: string): void => {
      for (const { recording } of members) refusals.set(recording, { code, why });
    };
    const nearest = async (statistics: unknown): Promise<Match | undefined> =>
      withOthers ? this.search.nearest(statistics, kept.row?.id) : undefined;
    const reference = kept.row ? `"${speaker}"` : `the other recordings of "${speaker}"`;

    const outliers = outliersOf(judge, await kept.statistics(judge), clips, judgeStatisticsOf);
    const doubtful = outliers.flatMap(({ members }) => members);
    const own = [...kept.speech, ...recordingsOf(clips.filter((clip) => !doubtful.includes(clip)))];
    for (const { members, statistics, llr } of outliers) {
      const other = await nearest(statistics);
      const isKnown = other && other.logOdds > enrolled;
      const sides = [recordingsOf(members), own].map((side) => () => audioOf(side));
      if (isKnown || (await areTwoPeople(judge, llr, otherSpeaker, sides))) {
        const whose = isKnown ? `the voice of "${other.speaker}", not of` : 'another voice than';
        const why = `is ${whose} ${reference}. Use force if it is the same person.`;
        refuse(members, 'different-voice', why);
      } else if (llr < -LOOKALIKE_LOG_ODDS) {
        warnings.push(
          soundsDifferent(
            members.map(({ index, recording }) => nameOf(index, recording.label)),
            reference,
          ),
        );
      }
    }
    const accepted = clips.filter(({ recording }) => !refusals.has(recording));
    const twin =
      accepted.length > 0
        ? await nearest(judge.extractor.pool(accepted.map(judgeStatisticsOf)))
        : undefined;
    if (twin && !kept.row && twin.logOdds > enrolled) {
      const why =
        `is the voice of "${twin.speaker}", who is already enrolled. ` +
        'Add it under that name, or use force if this is another person.';
      refuse(accepted, 'voice-already-enrolled', why);
      return { accepted: [], refusals, warnings };
    }
    if (twin && twin.logOdds > LOOKALIKE_LOG_ODDS) warnings.push(soundsLike(twin.speaker));
    return { accepted, refusals, warnings };
  }

  /** The clips that the speaker has room for. The first that is too long fills what is left. */
  private async fitting(
    clips: readonly PreparedClip[],
    { speech }: Kept,
    signal?: AbortSignal,
  ): Promise<{ added: PreparedClip[]; isCut: boolean }> {
    const added: PreparedClip[] = [];
    let bytes = speech.reduce((sum, { pcm }) => sum + pcm.length, 0);
    for (const clip of clips) {
      const { recording } = clip;
      const count = speech.length + added.length + 1;
      if (fitsOnePerson(count, bytes + recording.pcm.length)) {
        added.push(clip);
        bytes += recording.pcm.length;
        continue;
      }
      const room = Math.floor(LIMITS.speechSecondsPerSpeaker - secondsOfPcm(bytes));
      if (room > 0 && fitsOnePerson(count, bytes)) {
        const pcm = recording.pcm.subarray(0, room / secondsOfPcm(1));
        const start = await packSpeech(unpackInPieces({ ...recording, pcm }));
        const heard = await hear(this.blocks, start, { signal });
        if (heard.sureSeconds > 0) added.push(clipOf({ ...clip, ...recording }, start, heard));
      }
      return { added, isCut: true };
    }
    return { added, isCut: false };
  }

  /** For a recording that was stored when the clip was prepared, and has been erased since. */
  private async heard(
    clip: PreparedClip,
    { force }: PreparedEnrollment,
    signal?: AbortSignal,
  ): Promise<PreparedClip> {
    const { statistics, judgeStatistics } = await hear(this.blocks, clip.recording, {
      force,
      signal,
    });
    return { ...clip, statistics, judgeStatistics };
  }
}

/** The speaker's model with these clips added, unless nothing changes or it depends on everyone. */
async function modelAfter(
  method: Method,
  kept: Kept,
  added: readonly PreparedClip[],
  statisticsOf: (clip: PreparedClip) => unknown,
): Promise<ModelRow | undefined> {
  if (added.length === 0 || method.backEnd.isJoint) return undefined;
  const parts = [
    ...(await kept.statistics(method)).map((statistics, i) => ({
      id: kept.speech[i].id,
      statistics,
    })),
    ...added.map((clip) => ({ id: clip.recording.id, statistics: statisticsOf(clip) })),
  ];
  return modelToStore(method, [...kept.speech, ...recordingsOf(added)], inStoredOrder(parts));
}

/** The first failure, with the names of the other clips that failed for the same reason. */
function errorOfAll([{ error }, ...rest]: readonly Failure[]): Error {
  const alike = rest.filter((failure) => failure.error.code === error.code);
  const names = alike.map(({ index, label }) => nameOf(index, label));
  const likewise = names.length > 0 ? ` Likewise ${listOf(names)}.` : '';
  return errorFrom({ code: error.code, message: error.message + likewise });
}

/** A clip that could not be used may be why there is too little, so the first one is named. */
function requireEnough(
  speaker: string,
  recordings: readonly Recording[],
  [failure]: readonly Failure[],
): void {
  const seconds = recordings.reduce((sum, { speechSeconds }) => sum + speechSeconds, 0);
  if (seconds >= MIN_ENROLLMENT_SECONDS) return;
  const shortfall =
    `"${speaker}" has ${Math.floor(seconds * 10) / 10} s of speech. Enrolment needs ` +
    `${MIN_ENROLLMENT_SECONDS} s, and does best with ${WANTED_ENROLLMENT_SECONDS} s or more.`;
  if (!failure) throw new WhospokeError('too-little-speech', shortfall);
  const { index, label, error } = failure;
  const cause = `${nameOf(index, label)} was left out: ${error.message}`;
  throw new WhospokeError(error.code, `${shortfall} ${cause}`);
}
