// The rules for saved conversations that hold with any method. Each function runs in a transaction.
import { fromBytes, toBytes } from '../core/cbor.js';
import { WhospokeError } from '../core/errors.js';
import { groupBy } from '../core/group-by.js';
import { storeDamaged } from './faults.js';
import { LIMITS } from './limits.js';
import { digest } from './speech.js';
import {
  advance,
  stampAfter,
  type AppearanceRow,
  type Filter,
  type PartRow,
  type Tables,
} from './tables.js';

/** A part of this kind holds a list with one item for each cluster that the model has embedded. */
export const embeddingsKind = (model: string): string => `embeddings ${model}`;
export const isEmbeddings = (kind: string): boolean => kind.startsWith(embeddingsKind(''));

export const newVersion = (tables: Tables): Promise<number> =>
  advance(tables, 'last version', stampAfter);

export const newVoice = (tables: Tables): Promise<number> => advance(tables, 'last voice');

/**
 * Each kind of embeddings has a counter that is the XOR of its parts' versions. By it, a copy in
 * memory can tell that it has missed nothing: no erasure, and no restoring of a backup.
 */
export const toggleVersion = (checksum: number, version: number): number =>
  Number(BigInt(checksum) ^ BigInt(version));

export async function putPart(
  tables: Tables,
  part: Omit<PartRow, 'version' | 'digest'>,
): Promise<void> {
  const { conversation, kind, position, data } = part;
  if (data.length > LIMITS.partBytes) {
    const message = `A conversation's ${kind} can have at most ${LIMITS.partBytes / 2 ** 20} MB.`;
    throw new WhospokeError('limit-exceeded', message);
  }
  await deleteParts(tables, { conversation, kind, position });
  const version = await newVersion(tables);
  await tables.parts.put({ ...part, version, digest: await digest(data) });
  if (isEmbeddings(kind)) await advance(tables, kind, (sum) => toggleVersion(sum, version));
}

export async function deleteParts(tables: Tables, filter: Filter<PartRow>): Promise<void> {
  const parts = await tables.parts.select(filter, ['kind', 'version']);
  for (const { kind, version } of parts.filter(({ kind }) => isEmbeddings(kind))) {
    await advance(tables, kind, (sum) => toggleVersion(sum, version));
  }
  if (parts.length > 0) await tables.parts.delete(filter);
}

/** Stores plain data, typed arrays included, as a conversation's one part of that kind. */
export function putValue(
  tables: Tables,
  conversation: string,
  kind: string,
  value: unknown,
): Promise<void> {
  return putPart(tables, { conversation, kind, position: 0, data: toBytes(value) });
}

export async function readValue<Value>(
  tables: Tables,
  conversation: string,
  kind: string,
): Promise<Value | undefined> {
  const [part] = await tables.parts.select({ conversation, kind }, ['data', 'digest']);
  if (part && part.digest !== (await digest(part.data))) throw storeDamaged();
  return part && (fromBytes(part.data) as Value);
}

/** For a column that holds JSON. */
export function parseColumn<Value>(text: string): Value {
  try {
    return JSON.parse(text);
  } catch {
    throw storeDamaged();
  }
}

/** Marks conversations as changed, so that a correction made against their old labels is refused. */
export async function touch(
  tables: Tables,
  rows: readonly { conversation: string }[],
): Promise<void> {
  if (rows.length === 0) return;
  const id = rows.map(({ conversation }) => conversation);
  await tables.conversations.update({ id }, { version: await newVersion(tables) });
}

export const refusedBy = ({ refused }: Pick<AppearanceRow, 'refused'>): number[] =>
  parseColumn(refused);

/** Names a voice wherever it is heard, unless it has a name or the user has refused this one. */
export async function offerName(tables: Tables, voice: number, speakerId: number): Promise<void> {
  const rows = await tables.appearances.select({ voice }, ['conversation', 'speakerId', 'refused']);
  if (rows.some((row) => row.speakerId !== null || refusedBy(row).includes(speakerId))) return;
  await tables.appearances.update({ voice }, { speakerId });
  await touch(tables, rows);
}

/** Takes some of a conversation's clusters out of every model's embeddings. */
export async function dropEmbeddings(
  tables: Tables,
  conversation: string,
  clusters: readonly number[],
): Promise<void> {
  for (const { kind } of await tables.parts.select({ conversation }, ['kind'])) {
    if (!isEmbeddings(kind)) continue;
    // Damage must not stand in the way of an erasure: the part goes, and a scan makes it again.
    const all = await readValue<{ cluster: number }[]>(tables, conversation, kind).catch(() => {});
    const kept = all?.filter(({ cluster }) => !clusters.includes(cluster));
    if (kept) await putValue(tables, conversation, kind, kept);
    else await deleteParts(tables, { conversation, kind });
  }
}

/** Leaves a person's turns in place, with nothing to say whose they were or that they belong together. */
export async function eraseAppearances(tables: Tables, speakerId: number): Promise<void> {
  const appearances = await tables.appearances.select({ speakerId }, ['conversation', 'cluster']);
  const byConversation = groupBy(appearances, ({ conversation }) => conversation);
  for (const [conversation, rows] of byConversation) {
    const clusters = rows.map(({ cluster }) => cluster);
    await dropEmbeddings(tables, conversation, clusters);
    await tables.appearances.update(
      { conversation, cluster: clusters },
      { voice: await newVoice(tables), speakerId: null, recording: null, erased: 1, refused: '[]' },
    );
  }
  await touch(tables, appearances);
}

/** What the user has said is not the one is not the other either, unless they said that it is. */
export async function moveAppearances(tables: Tables, from: number, to: number): Promise<void> {
  const moved = await tables.appearances.select({ speakerId: from }, ['conversation']);
  await tables.appearances.update({ speakerId: from }, { speakerId: to });
  await touch(tables, moved);
  const all = await tables.appearances.select({}, [
    'conversation',
    'cluster',
    'speakerId',
    'refused',
  ]);
  for (const row of all.filter((row) => refusedBy(row).includes(from) && row.speakerId !== to)) {
    const refused = JSON.stringify(refusedBy(row).map((id) => (id === from ? to : id)));
    await tables.appearances.update(
      { conversation: row.conversation, cluster: row.cluster },
      { refused },
    );
  }
}

export async function eraseConversation(tables: Tables, id: string): Promise<void> {
  await deleteParts(tables, { conversation: id });
  await tables.appearances.delete({ conversation: id });
  await tables.conversations.delete({ id });
  tables.erased ??= 'data';
}
