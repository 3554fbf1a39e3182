import type { AudioSource } from '@whospoke/dsp';
import type { Envelope } from '../charts/waveform.js';
import { checkWhole } from '../core/checks.js';
import { WhospokeError, describeError, type ErrorInfo } from '../core/errors.js';
import {
  deleteParts,
  eraseConversation,
  newVersion,
  putValue,
  readValue,
} from '../store/conversations.js';
import { recordingLabel } from '../store/names.js';
import { requireSpeaker } from '../store/speakers.js';
import { isId } from '../store/speech.js';
import type { Tables } from '../store/tables.js';
import { type Control } from './analysis.js';
import { contentHash, keepAudio, keptBytes } from './content.js';
import {
  conversationNotFound,
  conversationOf,
  conversationsOf,
  detailsOf,
  pathKeyOf,
  putSaved,
  requireSaved,
  selectSaved,
  staleVersion,
  type AnalysisOptions,
  type Conversation,
  type ConversationDetails,
  type PcmFormat,
  type Saved,
} from './conversation.js';
import { assignTurn, joinVoices, type TurnOwner } from './corrections.js';
import type { Archive } from './archive.js';
import { appendPcm, closeRecording, newRecording } from './recording.js';
import {
  analysisOptions,
  commit,
  ended,
  givenDetails,
  newSaved,
  prepareAnalysis,
  prepareScan,
  savedAs,
  type Analysis,
  type ScanOptions,
  type ScanResult,
} from './saving.js';

export interface Guard {
  /** Refuse with `stale-version` unless the conversation is still at this `version`. */
  readonly version?: number;
}

/** A transcript's file, as it was given. */
export interface SavedTranscript {
  readonly name: string;
  readonly text: string;
}

/**
 * The conversations that are saved in a store.
 *
 * @example
 * const { conversation } = await recognizer.conversations.scan('episode-1.mp3');
 * const { timeline } = await recognizer.conversations.show(conversation.id);
 */
export class Conversations<Audio = AudioSource> {
  /** @internal */
  constructor(private readonly archive: Archive<Audio>) {}

  /**
   * Diarizes a recording and saves its timeline and embeddings, but no audio. One that is saved
   * already, under any path, only gets what it lacks.
   * @example const { status, conversation } = await conversations.scan('episode-1.mp3');
   */
  async scan(audio: Audio, options: ScanOptions = {}): Promise<ScanResult> {
    return this.commit(await this.prepareScan(audio, options));
  }

  /**
   * Keeps a recording's audio in the store, as a conversation that is `pending` until `analyze`.
   * @example const { id } = await conversations.add(upload, { title: 'Board meeting' });
   */
  async add(
    audio: Audio,
    options: ScanOptions & { /** Its media type, for serving it. */ readonly type?: string } = {},
  ): Promise<Conversation> {
    const { host, store } = this.archive;
    const source = host.sourceOf(audio);
    const details = { ...givenDetails(host, audio, options), file: null };
    const hash = await contentHash(source, options.signal);
    return store.write(async (tables) => {
      const saved = await newSaved(tables, hash, details);
      const kept = { bytes: await keepAudio(tables, saved.id, source), type: options.type };
      await putSaved(tables, {
        ...saved,
        details: { ...saved.details, audio: kept, request: saved.version },
      });
      return conversationOf(tables, saved.id);
    });
  }

  /**
   * Begins a conversation whose audio is kept as it arrives, so that a kill loses none of it.
   * @example const { id } = await conversations.record({ title: 'Stand-up' }, { sampleRate: 16000 });
   */
  async record(
    options: Omit<ScanOptions, keyof Control>,
    format: PcmFormat,
  ): Promise<Conversation> {
    const title = recordingLabel(options.title ?? 'Recording');
    const given = { title, file: null, options: analysisOptions(options) };
    const recorded = newRecording(format);
    return this.archive.store.write(async (tables) => {
      const saved = await newSaved(tables, '', given);
      const details = { ...saved.details, recorded };
      // No file is to be matched with it, so its id stands in for a hash.
      await putSaved(tables, { ...saved, hash: saved.id, state: 'recording', details });
      return conversationOf(tables, saved.id);
    });
  }

  /**
   * Adds raw PCM, cut anywhere, to a conversation that is `recording`.
   * @example await conversations.append(id, bytes);
   */
  append(id: string, pcm: Uint8Array): Promise<void> {
    return this.archive.store.write(async (tables) => {
      const saved = await requireSaved(tables, id);
      if (!saved.details.recorded) throw staleVersion();
      const recorded = await appendPcm(tables, id, saved.details.recorded, pcm);
      await putSaved(tables, { ...saved, details: { ...saved.details, recorded } });
    });
  }

  /**
   * Makes a recording `pending`, with its audio kept as WAV, or erases it if no audio came. With
   * `idleSeconds`, one that was added to more recently is left alone, as another program has it.
   * @example const conversation = await conversations.finishRecording(id);
   */
  finishRecording(
    id: string,
    { idleSeconds }: { idleSeconds?: number } = {},
  ): Promise<Conversation | undefined> {
    return this.archive.store.write(async (tables) => {
      const saved = await requireSaved(tables, id);
      const { recorded, ...rest } = saved.details;
      if (recorded && !(idleSeconds && Date.now() - recorded.appendedAt < 1000 * idleSeconds)) {
        const bytes = await closeRecording(tables, id, recorded);
        if (bytes === undefined) return void (await eraseConversation(tables, id));
        const details = { ...rest, audio: { bytes, type: 'audio/wav' }, request: saved.version };
        await putSaved(tables, { ...saved, state: 'pending', details });
      }
      return conversationOf(tables, id);
    });
  }

  /**
   * Makes a conversation `pending` again, so that `analyze` replaces its turns and corrections.
   * @example await conversations.requestAnalysis(id, { count: 3, version });
   */
  requestAnalysis(id: string, options: AnalysisOptions & Guard = {}): Promise<Conversation> {
    return this.change(id, options, async (saved, tables) => {
      if (saved.state === 'recording') throw staleVersion();
      const { standing = saved.details.options } = saved.details;
      const { channel, allowDamaged, maxSeconds } = standing;
      const wanted = analysisOptions({ channel, allowDamaged, maxSeconds, ...options });
      const details = { ...saved.details, options: wanted, standing, error: undefined };
      return {
        ...saved,
        state: 'pending',
        details: { ...details, request: await newVersion(tables) },
      };
    });
  }

  /**
   * Analyses a conversation that is `pending`. A fault of its audio leaves it `failed`. After an
   * abort or a kill it is still `pending`.
   * @example for (const { id } of await conversations.list({ state: 'pending' })) await conversations.analyze(id);
   */
  async analyze(id: string, control: Control = {}): Promise<Conversation> {
    return (await this.commit(await this.prepareAnalysis(id, control))).conversation;
  }

  /**
   * Ends the wait for an analysis, whose result will not be saved. Without an `error`, a
   * conversation that was analysed before is `ready` again.
   * @example await conversations.cancel(id);
   */
  cancel(id: string, error?: ErrorInfo): Promise<Conversation> {
    return this.change(id, {}, async (saved) =>
      saved.state === 'pending' ? ended(saved, error) : saved,
    );
  }

  /**
   * Newest first. With a `speaker`, those in which that person is heard.
   * @example const audible = (await conversations.list({ speaker: 'Ada' })).filter((c) => c.audio);
   */
  async list({ state, speaker }: { state?: Conversation['state']; speaker?: string } = {}): Promise<
    Conversation[]
  > {
    await this.archive.nameVoices();
    return this.archive.store.read(async (tables) => {
      const person = speaker === undefined ? undefined : await requireSpeaker(tables, speaker);
      const heard =
        person && (await tables.appearances.select({ speakerId: person.id }, ['conversation']));
      const id = heard?.map(({ conversation }) => conversation);
      return conversationsOf(
        tables,
        await selectSaved(tables, { ...(state && { state }), ...(id && { id }) }),
      );
    });
  }

  /**
   * A conversation with its timeline, in which everyone has the name that they have now.
   * @example const { timeline, version } = await conversations.show(id);
   */
  async show(id: string): Promise<ConversationDetails> {
    await this.archive.nameVoices();
    return this.archive.store.read((tables) => detailsOf(tables, id));
  }

  /**
   * The id of a recording's conversation: by its content, or by its path if the file is gone. A
   * file that has changed since counts only with `evenIfChanged`. An id stands for itself.
   * @example await conversations.show(await conversations.idOf('episode-1.mp3'));
   */
  async idOf(audio: Audio, { evenIfChanged = false } = {}): Promise<string> {
    const { host, store } = this.archive;
    const file = host.pathOf(audio) ?? null;
    const hash = await contentHash(host.sourceOf(audio)).catch((error: unknown) => {
      if (file === null || describeError(error).code !== 'file-not-found') throw error;
      return undefined;
    });
    return store.read(async (tables) => {
      const same = hash === undefined ? undefined : await savedAs(tables, { hash });
      if (same) return same.id;
      const earlier = file && (await savedAs(tables, { pathKey: await pathKeyOf(file) }));
      if (earlier && (hash === undefined || evenIfChanged)) return earlier.id;
      if (earlier) {
        const message = `${file} has changed since it was saved as ${earlier.id}. Scan it again.`;
        throw new WhospokeError('conversation-not-found', message);
      }
      if (typeof audio === 'string' && isId(audio)) return (await requireSaved(tables, audio)).id;
      throw conversationNotFound(file ?? host.labelOf(audio) ?? 'this audio');
    });
  }

  /**
   * Erases a conversation, with its embeddings, transcript and kept audio. Speech that was
   * enrolled from it stays with its speaker.
   * @example await conversations.remove(id);
   */
  remove(id: string): Promise<void> {
    return this.archive.store.erase('The conversation was not erased.', async (tables) =>
      eraseConversation(tables, (await requireSaved(tables, id)).id),
    );
  }

  /** @example await conversations.retitle(id, 'Board meeting, March'); */
  retitle(id: string, title: string): Promise<Conversation> {
    return this.change(id, {}, async (saved) => ({
      ...saved,
      details: { ...saved.details, title: recordingLabel(title) },
    }));
  }

  /**
   * Gives one turn to someone else.
   * @example await conversations.assignTurn(id, turn.id, { voice: 'voice-3' }, { version });
   */
  assignTurn(
    id: string,
    turn: string,
    to: TurnOwner,
    guard: Guard = {},
  ): Promise<ConversationDetails> {
    return this.correct(id, guard, (tables) => assignTurn(tables, id, turn, to));
  }

  /**
   * Gives all of a voice's turns in this conversation to another voice.
   * @example await conversations.joinVoices(id, 'voice-4', 'voice-3', { version });
   */
  joinVoices(
    id: string,
    voice: string,
    into: string,
    guard: Guard = {},
  ): Promise<ConversationDetails> {
    return this.correct(id, guard, (tables) =>
      joinVoices(tables, voice, into, { conversation: id }),
    );
  }

  /**
   * The kept audio from byte `start` up to `end`, read as it is taken.
   * @example Readable.from(conversations.audio(id, { start: 0, end: 65536 })).pipe(response);
   */
  async *audio(
    id: string,
    { start = 0, end = Infinity }: { start?: number; end?: number } = {},
  ): AsyncGenerator<Uint8Array> {
    checkWhole('The first byte', start, 0);
    checkWhole('The end of the bytes', end, start);
    const { store } = this.archive;
    const { audio, title } = (await store.read((tables) => requireSaved(tables, id))).details;
    if (!audio) {
      throw new WhospokeError('recording-not-found', `The audio of "${title}" is not kept.`);
    }
    yield* keptBytes(store, id, start, Math.min(end, audio.bytes));
  }

  /** @example const peaks = (await conversations.waveform(id))?.peaks; */
  waveform(id: string): Promise<Envelope | undefined> {
    return this.part(id, 'waveform');
  }

  /** @example const text = (await conversations.transcript(id))?.text; */
  transcript(id: string): Promise<SavedTranscript | undefined> {
    return this.part(id, 'transcript');
  }

  /**
   * Keeps a transcript with a conversation, or with null erases it.
   * @example await conversations.setTranscript(id, { name: 'meeting.vtt', text });
   */
  setTranscript(id: string, transcript: SavedTranscript | null): Promise<void> {
    return this.archive.store.write(async (tables) => {
      await requireSaved(tables, id);
      if (!transcript) {
        tables.erased ??= 'data';
        return deleteParts(tables, { conversation: id, kind: 'transcript' });
      }
      await putValue(tables, id, 'transcript', {
        name: recordingLabel(transcript.name),
        text: transcript.text,
      });
    });
  }

  /** @internal The part of `scan` that can run on another thread or machine. */
  prepareScan(audio: Audio, options: ScanOptions): Promise<Analysis> {
    return prepareScan(this.archive, audio, options);
  }

  /** @internal The part of `analyze` that can run on another thread or machine. */
  prepareAnalysis(id: string, control: Control): Promise<Analysis> {
    return prepareAnalysis(this.archive, id, control);
  }

  /** @internal The rest of either. */
  commit(analysis: Analysis): Promise<ScanResult> {
    return commit(this.archive, analysis);
  }

  private part<Value>(id: string, kind: string): Promise<Value | undefined> {
    return this.archive.store.read(async (tables) =>
      readValue<Value>(tables, (await requireSaved(tables, id)).id, kind),
    );
  }

  private change(
    id: string,
    { version }: Guard,
    changed: (saved: Saved, tables: Tables) => Promise<Saved>,
  ): Promise<Conversation> {
    return this.archive.store.write(async (tables) => {
      await putSaved(tables, await changed(await requireSaved(tables, id, version), tables));
      return conversationOf(tables, id);
    });
  }

  private correct(
    id: string,
    { version }: Guard,
    correction: (tables: Tables) => Promise<void>,
  ): Promise<ConversationDetails> {
    return this.archive.store.write(async (tables) => {
      await requireSaved(tables, id, version);
      await correction(tables);
      return detailsOf(tables, id);
    });
  }
}
