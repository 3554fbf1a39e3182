import { isEmbeddings, newVersion, offerName, putPart, refusedBy } from './conversations.js';
import { expectIntact, readExport, type ExportRecord } from './export-file.js';
import {
  isConversationRecord,
  isSpeakerRecord,
  type ConversationRecord,
  type SpeakerRecord,
} from './export-records.js';
import { exactName, recordingLabel } from './names.js';
import { addRecordings, createSpeaker, findSpeaker } from './speakers.js';
import { advance, counter, type AppearanceRow, type Recording, type Tables } from './tables.js';

export interface ImportReport {
  /** In the file. */
  readonly speakers: number;
  /** New to the store. */
  readonly recordings: number;
  /** New to the store. Absent if the file has none. */
  readonly conversations?: number;
}

/** Adds an export to the tables, holding one person's speech or one part at a time. */
export async function importExport(
  tables: Tables,
  bytes: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<ImportReport> {
  const importer = new Importer(tables, await counter(tables, 'last voice'));
  for await (const { header, read } of readExport(bytes)) {
    if (isSpeakerRecord(header)) {
      await importer.addSpeaker(header, read);
    } else {
      expectIntact(isConversationRecord(header));
      await importer.addConversation(header, read);
    }
  }
  await tables.models.delete({ slot: [...importer.kindsToMatch] });
  return importer.report;
}

class Importer {
  readonly report: { speakers: number; recordings: number; conversations?: number } = {
    speakers: 0,
    recordings: 0,
  };
  /** The kinds of embeddings that came in, which the people here have yet to be looked for in. */
  readonly kindsToMatch = new Set<string>();
  private readonly speakerIds = new Map<string | null, number>();
  private readonly added = new Set<string>();
  private readonly taken = new Set<number>();
  /** From the export's voices to the store's, where a conversation is in both. */
  private readonly knownVoices = new Map<number, number>();

  /** @param lastVoice Other voices are numbered on from it, so in a new store they keep their ids. */
  constructor(
    private readonly tables: Tables,
    private readonly lastVoice: number,
  ) {}

  async addSpeaker(record: SpeakerRecord, read: ExportRecord['read']): Promise<void> {
    const { tables, report } = this;
    const name = exactName(record.speaker);
    const recordings: Recording[] = [];
    for (const { id, label, speechSeconds, addedAt, exponent, bytes } of record.recordings) {
      const printable = label === null ? null : recordingLabel(label);
      const pcm = await read(bytes, id);
      recordings.push({ id, label: printable, speechSeconds, addedAt, exponent, pcm });
    }
    report.speakers += 1;
    if (recordings.length === 0) return;

    const found = await findSpeaker(tables, name);
    // Format 1 could hold two people whose names look the same, and they stay two.
    const isSame = found && (found.speaker === name || !this.taken.has(found.id));
    const row = isSame ? found : await createSpeaker(tables, name);
    this.speakerIds.set(name, row.id);
    this.taken.add(row.id);
    report.recordings += (await addRecordings(tables, row, recordings)).length;
  }

  async addConversation(record: ConversationRecord, read: ExportRecord['read']): Promise<void> {
    const { tables, report } = this;
    const { id, hash, pathKey, state, details } = record.conversation;
    // A file that both stores have scanned is one conversation. Kept audio is never given up.
    const hasAudio = record.parts.some(({ kind }) => kind === 'audio');
    const [known] = [
      ...(await tables.conversations.select({ id }, ['id'])),
      ...(hasAudio ? [] : await tables.conversations.select({ hash }, ['id'])),
    ].filter((row) => row.id === id || !this.added.has(row.id));
    if (!known) this.added.add(id);
    for (const { kind, position, digest, bytes } of record.parts) {
      const data = await read(bytes, digest);
      if (known) continue;
      await putPart(tables, { conversation: id, kind, position, data });
      if (isEmbeddings(kind)) this.kindsToMatch.add(kind);
    }
    report.conversations = (report.conversations ?? 0) + (known ? 0 : 1);
    if (known) return this.learnVoices(known.id, record);

    const version = await newVersion(tables);
    const row = { id, hash, pathKey, state, version, details: JSON.stringify(details) };
    await tables.conversations.put(row);
    for (const appearance of record.appearances) {
      const { cluster, recording, erased, seconds, spans } = appearance;
      const { voice, speakerId, refused } = await this.identityOf(appearance);
      await advance(tables, 'last voice', (last) => Math.max(last, voice));
      await tables.appearances.put({
        ...{ conversation: id, cluster, voice, speakerId, refused, recording, erased, seconds },
        spans: JSON.stringify(spans),
      });
    }
  }

  /** A voice has one name wherever it is heard, so one that the stores disagree on becomes two. */
  private async identityOf(
    there: ConversationRecord['appearances'][number],
  ): Promise<Pick<AppearanceRow, 'voice' | 'speakerId' | 'refused'>> {
    const speakerId = this.speakerIds.get(there.speaker) ?? null;
    const refused = there.refused.flatMap((name) => this.speakerIds.get(name) ?? []);
    const voice = this.knownVoices.get(there.voice) ?? [];
    const [here] = await this.tables.appearances.select({ voice });
    const agrees =
      here &&
      (speakerId === null
        ? refused.every((id) => id !== here.speakerId)
        : speakerId === here.speakerId);
    if (!agrees) {
      return { voice: this.lastVoice + there.voice, speakerId, refused: JSON.stringify(refused) };
    }
    return { ...here, refused: JSON.stringify([...new Set([...refusedBy(here), ...refused])]) };
  }

  private async learnVoices(conversation: string, record: ConversationRecord): Promise<void> {
    for (const here of await this.tables.appearances.select({ conversation, erased: 0 })) {
      const there = record.appearances.find(({ spans }) => JSON.stringify(spans) === here.spans);
      if (!there) continue;
      this.knownVoices.set(there.voice, here.voice);
      const speakerId = this.speakerIds.get(there.speaker);
      if (speakerId !== undefined) await offerName(this.tables, here.voice, speakerId);
    }
  }
}
