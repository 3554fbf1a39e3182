// Saving a conversation has two steps: its preparation, which runs anywhere, and its commit.
import { WhospokeError, describeError, type ErrorInfo } from '../core/errors.js';
import { boundsOf } from '../diarization/options.js';
import { newVersion } from '../store/conversations.js';
import { recordingLabel } from '../store/names.js';
import { digest } from '../store/speech.js';
import type { Tables } from '../store/tables.js';
import {
  analyze,
  lackingSpans,
  saveDiarization,
  saveEmbeddings,
  type Control,
  type Diarization,
} from './analysis.js';
import { audioOf, contentHash } from './content.js';
import {
  conversationOf,
  pathKeyOf,
  putSaved,
  requireSaved,
  selectSaved,
  staleVersion,
  type AnalysisOptions,
  type Conversation,
  type Details,
  type Saved,
} from './conversation.js';
import { embedClusters } from './embeddings.js';
import type { Archive, Host } from './archive.js';
import type { View } from './matcher.js';

export interface ScanOptions extends AnalysisOptions, Control {
  /** By default, the name of the file. */
  readonly title?: string;
}

export interface ScanResult {
  /** `embedded`: it was saved already, but lacked embeddings of this model. */
  readonly status: 'added' | 'embedded' | 'moved' | 'unchanged';
  readonly conversation: Conversation;
}

/** @internal What is to be saved of a recording, as plain data. */
export interface Analysis {
  readonly model: string;
  readonly hash: string;
  readonly details: Pick<Details, 'title' | 'file' | 'options' | 'request'>;
  /** The conversation that it was when the analysis began. */
  readonly known?: { readonly id: string; readonly request?: number; readonly hasMoved: boolean };
  readonly diarization?: Diarization;
  readonly embeddings?: Diarization['embeddings'];
}

export async function prepareScan<Audio>(
  archive: Archive<Audio>,
  audio: Audio,
  options: ScanOptions,
): Promise<Analysis> {
  const { host, store } = archive;
  const source = host.sourceOf(audio);
  const details = givenDetails(host, audio, options);
  const hash = await contentHash(source, options.signal);
  const { method } = await archive.matcher();
  const model = method.space.id;
  const saved = await store.read((tables) => savedAs(tables, { hash }));
  const { signal, onProgress } = options;
  if (!saved || saved.details.duration === null) {
    const settings = { ...details.options, signal, onProgress };
    const diarization = await analyze(source, host.diarize, settings);
    return { model, hash, details, diarization };
  }

  // A copy takes nothing from the original.
  const inFile = { ...saved, details: { ...saved.details, audio: null } };
  const hasMoved =
    details.file !== null &&
    details.file !== saved.details.file &&
    (await audioOf(store, inFile, host.openFile).then(
      () => false,
      () => true,
    ));
  const spans = await store.read((tables) => lackingSpans(tables, saved.id, model));
  const settings = { ...saved.details.options, signal, onProgress };
  const embeddings = spans && [...(await embedClusters(method, source, spans, settings))];
  return {
    model,
    hash,
    details,
    known: { id: saved.id, request: saved.details.request, hasMoved },
    embeddings,
  };
}

export async function prepareAnalysis<Audio>(
  archive: Archive<Audio>,
  id: string,
  control: Control,
): Promise<Analysis> {
  const { host, store } = archive;
  const saved = await store.read((tables) => requireSaved(tables, id));
  const { method } = await archive.matcher();
  const { hash, details } = saved;
  const analysis = {
    model: method.space.id,
    hash,
    details,
    known: { id, hasMoved: false },
  };
  if (saved.state !== 'pending') return analysis;
  try {
    const source = await audioOf(store, saved, host.openFile);
    const settings = { ...details.options, ...control };
    return { ...analysis, diarization: await analyze(source, host.diarize, settings) };
  } catch (error) {
    const info = describeError(error);
    if (!control.signal?.aborted && !info.code.startsWith('store-')) {
      await store.write(async (tables) => {
        const now = await requireSaved(tables, id);
        if (isAwaited(now, analysis)) await putSaved(tables, ended(now, info));
      });
    }
    throw error;
  }
}

/** Links and saves, in one transaction. */
export async function commit<Audio>(
  archive: Archive<Audio>,
  analysis: Analysis,
): Promise<ScanResult> {
  const { known, diarization, embeddings } = analysis;
  if (known && !known.hasMoved && !diarization && !embeddings) {
    const conversation = await archive.store.read((tables) => conversationOf(tables, known.id));
    return { status: 'unchanged', conversation };
  }
  const matcher = await archive.matcher();
  if (matcher.method.space.id !== analysis.model) {
    const message = 'The worker embeds with another model than this program. Give both the same.';
    throw new WhospokeError('invalid-model', message);
  }
  return matcher.transact(
    'write',
    { minConfidence: archive.host.minConfidence({}) },
    async (view) => {
      const [status, id] = await save(view, analysis);
      return { status, conversation: await conversationOf(view.tables, id) };
    },
  );
}

export function givenDetails<Audio>(
  host: Host<Audio>,
  audio: Audio,
  options: ScanOptions,
): Analysis['details'] {
  const title = recordingLabel(options.title ?? host.labelOf(audio) ?? 'Conversation');
  return { title, file: host.pathOf(audio) ?? null, options: analysisOptions(options) };
}

export function analysisOptions(options: AnalysisOptions): AnalysisOptions {
  const { channel, allowDamaged, maxSeconds, count, minSpeakers, maxSpeakers } = options;
  // A bad number of speakers is refused now, and not when the analysis has its turn.
  boundsOf(options);
  const limit = maxSeconds === Infinity ? undefined : maxSeconds;
  return { channel, allowDamaged, maxSeconds: limit, count, minSpeakers, maxSpeakers };
}

const isAwaited = ({ state, details }: Saved, analysis: Analysis): boolean =>
  state === 'pending' && details.request === analysis.details.request;

export function ended(saved: Saved, error?: ErrorInfo): Saved {
  const { standing, ...details } = saved.details;
  const isAnalyzed = details.duration !== null;
  if (isAnalyzed && standing) details.options = standing;
  if (isAnalyzed && !error) return { ...saved, state: 'ready', details };
  const cause = error ?? { code: 'aborted', message: 'The analysis was cancelled.' };
  return { ...saved, state: 'failed', details: { ...details, error: cause } };
}

/** The same audio may have been uploaded as well as scanned. The one with a file comes first. */
export async function savedAs(
  tables: Tables,
  filter: { hash: string } | { pathKey: string },
): Promise<Saved | undefined> {
  const all = await selectSaved(tables, filter);
  return all.find(({ details }) => details.file !== null) ?? all.at(0);
}

export async function newSaved(
  tables: Tables,
  hash: string,
  given: Analysis['details'],
): Promise<Omit<Saved, 'pathKey'>> {
  const id = await digest(crypto.getRandomValues(new Uint8Array(16)));
  const addedAt = new Date().toISOString();
  const details = { ...given, addedAt, duration: null, method: null, audio: null };
  return { id, hash, state: 'pending', version: await newVersion(tables), details };
}

async function save(view: View, analysis: Analysis): Promise<[ScanResult['status'], string]> {
  const { tables } = view;
  const { known, hash, diarization, embeddings } = analysis;
  const found = known ? await requireSaved(tables, known.id) : await savedAs(tables, { hash });
  // The same audio was given twice, or two programs scanned it at once.
  if (!known && found && found.details.duration !== null) return ['unchanged', found.id];
  if (known && diarization && !isAwaited(found!, analysis)) throw staleVersion();

  let saved = found ?? (await newSaved(tables, hash, analysis.details));
  const { id } = saved;
  const { file, options } = analysis.details;
  if (!known || known.hasMoved) {
    await vacate(tables, file);
    saved = { ...saved, details: { ...saved.details, file } };
  }
  if (diarization) {
    const { duration, method, warnings } = diarization;
    const details = {
      ...saved.details,
      options,
      duration,
      method,
      warnings,
      error: undefined,
      standing: undefined,
    };
    await putSaved(tables, { ...saved, state: 'ready', details });
    const areDistinct = (options.count ?? options.minSpeakers) !== undefined;
    await saveDiarization(tables, id, diarization, { ...view, areDistinct });
    return ['added', id];
  }
  await putSaved(tables, saved);
  if (!embeddings) return ['moved', id];
  // Another analysis has numbered the clusters anew.
  if (known?.request !== saved.details.request) throw staleVersion();
  await saveEmbeddings(tables, id, embeddings, view);
  return ['embedded', id];
}

/** Another recording now has this path, so an earlier conversation's times no longer fit it. */
async function vacate(tables: Tables, file: string | null): Promise<void> {
  if (file === null) return;
  for (const saved of await selectSaved(tables, { pathKey: await pathKeyOf(file) })) {
    await putSaved(tables, { ...saved, details: { ...saved.details, file: null } });
  }
}
