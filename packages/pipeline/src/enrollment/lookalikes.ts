import { WORKING_RATE } from '@whospoke/dsp';
import { oneAtATime } from '../core/one-at-a-time.js';
import { DEFAULT_MIN_CONFIDENCE } from '../identification/decision.js';
import { scoreAudio, type CandidateCache, type Candidates } from '../identification/candidates.js';
import type { SpeakerRow } from '../store/tables.js';

const PROBE_SECONDS = 8;
/** How many people may enrol before the large roster is built again. */
const MAX_NEWCOMERS = 50;
/** For the same person against a stranger: those at which `identify` gives a name. */
const MIN_ODDS = DEFAULT_MIN_CONFIDENCE / (1 - DEFAULT_MIN_CONFIDENCE);

interface KeyedRoster {
  readonly roster: Candidates;
  /** By name, what stands for the person as they were when the roster was built. */
  readonly keys: ReadonlyMap<string, string>;
}

const keyOf = ({ speaker, fingerprint }: SpeakerRow): string => fingerprint + speaker;

/**
 * Finds who else a newly enrolled voice sounds like. A roster of everyone for each enrolment would
 * copy every model every time, so one large roster is kept, and newcomers go in a small one.
 */
export class Lookalikes {
  private readonly inTurn = oneAtATime();
  private settled?: KeyedRoster;

  constructor(private readonly rosters: CandidateCache) {}

  /** The closest match among the people for whom `isOther` holds, if it is close. */
  find(speech: Float32Array, isOther: (name: string) => boolean): Promise<string | undefined> {
    return this.inTurn(async () => {
      const { rosters, others } = await this.survey(isOther);
      const probe = [speech.subarray(0, PROBE_SECONDS * WORKING_RATE)];
      let best = {
        name: undefined as string | undefined,
        logRatio: Math.log(MIN_ODDS * others.size),
      };
      for (const { roster, keys } of rosters) {
        const { scores } = await scoreAudio(probe, roster);
        scores?.llrs.forEach((logRatio, index) => {
          const name = roster.names[index];
          if (logRatio > best.logRatio && others.has(keys.get(name)!)) best = { name, logRatio };
        });
      }
      return best.name;
    });
  }

  /** Rosters that hold all the others as they are now, and perhaps people who no longer count. */
  private async survey(
    isOther: (name: string) => boolean,
  ): Promise<{ rosters: KeyedRoster[]; others: ReadonlySet<string> }> {
    const settled = new Set(this.settled?.keys.values());
    const {
      others,
      isRebuilt,
      chosen,
      candidates: roster,
    } = await this.rosters.choose((everyone) => {
      const others = everyone.filter(({ speaker }) => isOther(speaker));
      const newcomers = others.filter((voice) => !settled.has(keyOf(voice)));
      const isRebuilt = newcomers.length > MAX_NEWCOMERS;
      return { others, isRebuilt, chosen: isRebuilt ? others : newcomers };
    });
    const fresh = roster && {
      roster,
      keys: new Map(chosen.map((voice) => [voice.speaker, keyOf(voice)])),
    };
    if (isRebuilt) this.settled = fresh;
    const rosters = [...new Set([this.settled, fresh])].filter((each) => each !== undefined);
    return { rosters, others: new Set(others.map(keyOf)) };
  }
}
