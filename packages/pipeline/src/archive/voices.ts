import { readAudio, type AudioSource, type ReadOptions } from '@whospoke/dsp';
import { checkWhole } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { Intervals } from '../core/intervals.js';
import { rounded, type Span } from '../core/timeline.js';
import type { Enrollment } from '../enrollment/commit.js';
import { MIN_SPEECH_SECONDS } from '../identification/decision.js';
import { statisticsOf } from '../methods/speech.js';
import { parseColumn, refusedBy, touch } from '../store/conversations.js';
import { WANTED_ENROLLMENT_SECONDS } from '../store/limits.js';
import { byCodeUnits } from '../store/names.js';
import { findSpeaker, requireSpeaker } from '../store/speakers.js';
import type { AppearanceRow, Tables } from '../store/tables.js';
import type { Control } from './analysis.js';
import { audioOf } from './content.js';
import {
  appearanceReader,
  requireSaved,
  selectSaved,
  turnsOf,
  voiceLabel,
  type Appearance,
  type Conversation,
} from './conversation.js';
import type { Guard } from './conversations.js';
import { joinVoices, requireAppearances, splitVoice, takeName } from './corrections.js';
import type { Excerpt, Archive } from './archive.js';
import type { View } from './matcher.js';
import { confidenceOf, type Match } from './search.js';

/** Which conversation something was heard in. */
export type Place = Pick<Conversation, 'title' | 'file'> & { readonly conversation: string };

/** A voice through all the conversations that it is heard in. */
export interface Voice {
  readonly voice: string;
  readonly speaker: string | null;
  readonly seconds: number;
  /** Most talk first. */
  readonly appearances: readonly (Place & Pick<Appearance, 'seconds' | 'listen'>)[];
}

export interface FindOptions {
  /** Overrides the recognizer's. */
  readonly minConfidence?: number;
  /** How many conversations to return. By default all. */
  readonly top?: number;
}

export interface Find extends Place, Pick<Appearance, 'voice' | 'speaker'> {
  /** The probability that it is the person sought, given the size of the archive. */
  readonly confidence: number;
  readonly turns: readonly Span[];
}

export interface Findings {
  /** One for each conversation, best first. */
  readonly found: readonly Find[];
  readonly searched: number;
  /** Conversations that have no embeddings of this model. `scan` adds them. */
  readonly unsearched: number;
  readonly method: string;
}

export interface NameOptions extends Control, Guard, Pick<ReadOptions, 'onSkippedTrack'> {
  /** Enrol the speech even if it sounds like someone else's. */
  readonly force?: boolean;
  /** Where the user heard the voice. Its speech is taken first, and `version` is of it. */
  readonly conversation?: string;
}

type Hit = Omit<Match, 'entry'>;

/** Naming stops reading further conversations once it has this much. Pauses count. */
const ENOUGH_SECONDS = 1.5 * WANTED_ENROLLMENT_SECONDS;

/**
 * The voices of the saved conversations, linked from one to the next.
 *
 * @example
 * const [host] = await recognizer.voices.list();
 * await recognizer.voices.name(host.voice, 'Ada');
 */
export class Voices<Audio = AudioSource> {
  /** @internal */
  constructor(private readonly archive: Archive<Audio>) {}

  /**
   * Those in the most conversations first, and then by talk time.
   * @example const recurring = await voices.list({ minConversations: 2 });
   */
  async list({ minConversations = 1 }: { minConversations?: number } = {}): Promise<Voice[]> {
    await this.archive.nameVoices();
    return this.archive.store.read(async (tables) => {
      const all = groupBy(await tables.appearances.select({}, ['voice']), ({ voice }) => voice);
      const voice = [...all.keys()].filter((each) => all.get(each)!.length >= minConversations);
      return voicesOf(tables, await tables.appearances.select({ voice }));
    });
  }

  /**
   * Where a voice speaks.
   * @example const { appearances } = await voices.show('voice-12');
   */
  async show(voice: string): Promise<Voice> {
    await this.archive.nameVoices();
    return this.archive.store.read(
      async (tables) => (await voicesOf(tables, await requireAppearances(tables, voice)))[0],
    );
  }

  /**
   * Enrols a voice from its cleanest speech, after which every conversation shows the name. The
   * speech comes from kept audio, or from a file that is still as it was scanned.
   * @example await voices.name('voice-12', 'Ada');
   */
  async name(voice: string, name: string, options: NameOptions = {}): Promise<Enrollment> {
    const { host, store } = this.archive;
    const { conversation, version, ...enrolling } = options;
    const { rows, saved } = await store.read(async (tables) => {
      if (conversation !== undefined) await requireSaved(tables, conversation, version);
      const rows = await requireAppearances(tables, voice);
      await refuseOtherName(tables, rows[0], name);
      return {
        rows,
        saved: await selectSaved(tables, { id: rows.map((row) => row.conversation) }),
      };
    });
    const cleanSeconds = ({ spans }: AppearanceRow): number =>
      Intervals.of(parseColumn(spans)).duration;
    const isFirst = (row: AppearanceRow): number => +(row.conversation === conversation);
    rows.sort(
      (a, b) =>
        isFirst(b) - isFirst(a) ||
        cleanSeconds(b) - cleanSeconds(a) ||
        byCodeUnits(a.conversation, b.conversation),
    );

    const excerpts: (Excerpt & { row: AppearanceRow })[] = [];
    let [seconds, allowDamaged] = [0, false];
    let fault: unknown;
    for (const row of rows) {
      const source = saved.find(({ id }) => id === row.conversation)!;
      const audio = await audioOf(store, source, host.openFile).catch(
        (error) => void (fault ??= error),
      );
      if (!audio) continue;
      const { title, options } = source.details;
      excerpts.push({
        row,
        audio,
        ranges: parseColumn(row.spans),
        label: title,
        channel: options.channel,
      });
      allowDamaged ||= options.allowDamaged ?? false;
      if ((seconds += cleanSeconds(row)) >= ENOUGH_SECONDS) break;
    }
    if (excerpts.length === 0) throw fault;

    const enrollment = await host.enroll(name, excerpts, { ...enrolling, allowDamaged });
    const used = excerpts.filter((_, i) => !enrollment.failures.some(({ index }) => index === i));
    await store.write(async (tables) => {
      const { id: speakerId } = await requireSpeaker(tables, enrollment.speaker);
      const [now, { voice }] = [await tables.appearances.select({ voice: rows[0].voice }), rows[0]];
      const refused = JSON.stringify(refusedBy(rows[0]).filter((id) => id !== speakerId));
      await tables.appearances.update({ voice }, { speakerId, refused, erased: 0 });
      for (const [i, { id }] of enrollment.recordings.entries()) {
        await tables.appearances.update(
          { voice, conversation: used[i].row.conversation },
          { recording: id },
        );
      }
      await touch(tables, now);
    });
    return enrollment;
  }

  /**
   * Takes a wrong name off a voice for good, and removes the speech that `name` enrolled from it.
   * @example await voices.unname('voice-12');
   */
  unname(voice: string): Promise<void> {
    return this.archive.store.write(async (tables) => {
      const rows = await requireAppearances(tables, voice);
      if (rows[0].speakerId === null) {
        throw new WhospokeError('invalid-argument', `${voice} has no name.`);
      }
      await takeName(tables, rows);
    });
  }

  /**
   * Undoes a wrong link: in one conversation, the voice gets an id of its own and loses its name.
   * @example const other = await voices.split('voice-12', conversation.id);
   */
  split(voice: string, conversation: string, { version }: Guard = {}): Promise<string> {
    return this.archive.store.write(async (tables) =>
      splitVoice(tables, voice, (await requireSaved(tables, conversation, version)).id),
    );
  }

  /**
   * Makes two voices one, in every conversation.
   * @example await voices.join('voice-31', 'voice-12');
   */
  join(voice: string, into: string): Promise<void> {
    return this.archive.store.write((tables) => joinVoices(tables, voice, into));
  }

  /**
   * The conversations that hold the person who speaks in a clip.
   * @example const { found } = await voices.find('clip.wav');
   */
  async find(clip: Audio, options: FindOptions & ReadOptions = {}): Promise<Findings> {
    const { method } = await this.archive.matcher();
    const samples = readAudio(this.archive.host.sourceOf(clip), options);
    const speech = await statisticsOf(method, samples, 'test');
    if (!speech || speech.seconds < MIN_SPEECH_SECONDS) {
      throw new WhospokeError('too-little-speech', 'A search needs at least a second of speech.');
    }
    const embedding = method.space.embed(speech.statistics);
    return this.search([], options, async ({ search }) =>
      search.onePersonEach(await search.matches(() => embedding)),
    );
  }

  /**
   * The conversations that hold an enrolled person: all that show their name, and any others
   * that pass `minConfidence`.
   * @example const { found } = await voices.findSpeaker('Ada');
   */
  findSpeaker(name: string, options: FindOptions = {}): Promise<Findings> {
    return this.search([name], options, async ({ tables, search, speakers }) => {
      const { id, speaker } = await requireSpeaker(tables, name);
      const named = await tables.appearances.select({ speakerId: id });
      const keyOf = (row: { conversation: string; cluster: number }): string =>
        row.conversation + row.cluster;
      const keys = new Set(named.map(keyOf));
      const query = speakers.query(speaker);
      const including = (entry: Parameters<typeof keyOf>[0]): boolean => keys.has(keyOf(entry));
      const matches = query ? await search.matches(query, { including }) : [];
      for (const { appearance } of matches) keys.delete(keyOf(appearance));
      // These have no embedding of this model, so there is only the name that they were given.
      const given = named
        .filter(including)
        .map((appearance) => ({ appearance, logOdds: Infinity }));
      const isFree = ({ appearance }: Hit): boolean =>
        (appearance.speakerId ?? id) === id && !refusedBy(appearance).includes(id);
      const likeliest = new Set(search.onePersonEach(matches.filter(isFree)));
      return [
        ...given,
        ...matches.filter((match) => likeliest.has(match) || match.appearance.speakerId === id),
      ];
    });
  }

  private async search(
    speakers: readonly string[],
    { top = Infinity, ...options }: FindOptions,
    matchesIn: (view: View) => Promise<Hit[]>,
  ): Promise<Findings> {
    checkWhole('The number of conversations', top, 1);
    const { archive } = this;
    const minConfidence = archive.host.minConfidence(options);
    await archive.nameVoices();
    const matcher = await archive.matcher();
    return matcher.transact('read', { minConfidence, speakers }, async (view) => {
      const { tables, embeddings } = view;
      const best = [
        ...groupBy(await matchesIn(view), ({ appearance }) => appearance.conversation).values(),
      ].slice(0, top);
      const rows = best.map(([{ appearance }]) => appearance);
      const [placeOf, appearanceOf] = [
        await placeReader(tables, rows),
        await appearanceReader(tables, rows),
      ];
      const found: Find[] = [];
      for (const matches of best) {
        const [{ appearance, logOdds }] = matches;
        const { voice, speaker } = appearanceOf(appearance);
        const turns = (await turnsOf(tables, appearance.conversation))
          .filter(({ cluster }) => matches.some((match) => match.appearance.cluster === cluster))
          .map(({ start, end }) => ({ start, end }));
        const confidence = Number(confidenceOf(logOdds).toPrecision(7));
        found.push({ ...placeOf(appearance), voice, speaker, confidence, turns });
      }
      const searched = embeddings.conversations;
      const unsearched = (await tables.parts.count({ kind: 'turns' })) - searched;
      return { found, searched, unsearched, method: matcher.method.name };
    });
  }
}

async function refuseOtherName(
  tables: Tables,
  { voice, speakerId }: AppearanceRow,
  name: string,
): Promise<void> {
  if (speakerId === null || (await findSpeaker(tables, name))?.id === speakerId) return;
  const [{ speaker }] = await tables.speakers.select({ id: speakerId }, ['speaker']);
  throw new WhospokeError(
    'speaker-exists',
    `${voiceLabel(voice)} is already "${speaker}". Rename that person, or first take the name off the voice.`,
  );
}

async function placeReader(
  tables: Tables,
  rows: readonly AppearanceRow[],
): Promise<(row: AppearanceRow) => Place> {
  const saved = await selectSaved(tables, { id: rows.map(({ conversation }) => conversation) });
  const details = new Map(saved.map(({ id, details }) => [id, details]));
  return ({ conversation }) => {
    const { file, title } = details.get(conversation)!;
    return { file, title, conversation };
  };
}

async function voicesOf(tables: Tables, rows: AppearanceRow[]): Promise<Voice[]> {
  const [placeOf, appearanceOf] = [
    await placeReader(tables, rows),
    await appearanceReader(tables, rows),
  ];
  rows.sort((a, b) => b.seconds - a.seconds || a.voice - b.voice);
  return [...groupBy(rows, ({ voice }) => voice).values()]
    .map((own) => {
      const { voice, speaker } = appearanceOf(own[0]);
      const appearances = own.map((row) => {
        const { seconds, listen } = appearanceOf(row);
        return { ...placeOf(row), seconds, listen };
      });
      return {
        voice,
        speaker,
        seconds: rounded(own.reduce((sum, row) => sum + row.seconds, 0)),
        appearances,
      };
    })
    .sort((a, b) => b.appearances.length - a.appearances.length || b.seconds - a.seconds);
}
