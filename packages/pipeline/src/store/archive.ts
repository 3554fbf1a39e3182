// The export file. docs/privacy.md gives its layout.
import { WhospokeError } from '../core/errors.js';
import { ByteReader } from './byte-reader.js';
import { fitsOnePerson } from './changes.js';
import { recordingLabel, speakerName } from './names.js';
import { digest, secondsOfPcm } from './speech.js';
import type { Recording, RecordingRow } from './tables.js';

const SIGNATURE = 'whospoke voices\n';
const FORMAT = 1;
const DIGEST_BYTES = 16;
const MAX_HEADER_BYTES = 16 * 2 ** 20;
/** Spans the range of a 32-bit float. */
const MAX_EXPONENT = 150;

export interface ArchivedSpeaker {
  readonly speaker: string;
  readonly recordings: readonly Recording[];
}

type Entry = RecordingRow & Pick<Recording, 'exponent'>;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

function uint32(value: number): Uint8Array {
  const view = new DataView(new ArrayBuffer(4));
  view.setUint32(0, value, true);
  return new Uint8Array(view.buffer);
}

export async function* writeArchive(
  speakers: AsyncIterable<ArchivedSpeaker>,
): AsyncGenerator<Uint8Array> {
  yield* [utf8(SIGNATURE), uint32(FORMAT)];
  for await (const { speaker, recordings } of speakers) {
    const entries = recordings.map(
      ({ id, label, speechSeconds, addedAt, exponent, pcm }): Entry => {
        return { id, label, speechSeconds, addedAt, exponent, bytes: pcm.length };
      },
    );
    const header = utf8(JSON.stringify({ speaker, recordings: entries }));
    yield* [uint32(header.length), header, utf8(await digest(header))];
    for (const { pcm } of recordings) yield new Uint8Array(pcm);
  }
  yield uint32(0);
}

/** Holds one person's speech at a time. */
export async function* readArchive(
  source: Uint8Array | AsyncIterable<Uint8Array>,
): AsyncGenerator<ArchivedSpeaker> {
  const reader = new ByteReader(source);
  try {
    if (textOf(await reader.read(SIGNATURE.length)) !== SIGNATURE) {
      throw new WhospokeError('invalid-export', 'This is not a whospoke export file.');
    }
    const format = await readUint32(reader);
    if (format > FORMAT) {
      throw new WhospokeError(
        'newer-format',
        `The export has format ${format}, and this whospoke reads up to ${FORMAT}. Upgrade it.`,
      );
    }
    expectIntact(format === FORMAT);
    for (let size; (size = await readUint32(reader)) > 0;) yield await readSpeaker(reader, size);
    expectIntact((await reader.read(1)).length === 0);
  } finally {
    await reader.close();
  }
}

async function readSpeaker(reader: ByteReader, headerBytes: number): Promise<ArchivedSpeaker> {
  expectIntact(headerBytes <= MAX_HEADER_BYTES);
  const header = await reader.read(headerBytes);
  expectIntact(textOf(await reader.read(DIGEST_BYTES)) === (await digest(header)));
  const { speaker, recordings: entries } = parseJson(textOf(header)) ?? {};
  expectIntact(typeof speaker === 'string' && Array.isArray(entries) && entries.every(isEntry));
  const total = entries.reduce((sum, { bytes }) => sum + bytes, 0);
  expectIntact(fitsOnePerson(entries.length, total));

  const recordings: Recording[] = [];
  for (const { id, label, speechSeconds, addedAt, exponent, bytes } of entries) {
    const pcm = await reader.read(bytes);
    expectIntact(pcm.length === bytes && id === (await digest(pcm)));
    const printable = label === null ? null : recordingLabel(label);
    recordings.push({ id, label: printable, speechSeconds, addedAt, exponent, pcm });
  }
  return { speaker: speakerName(speaker), recordings };
}

function parseJson(text: string): Record<string, unknown> | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function isEntry(value: unknown): value is Entry {
  const { label, speechSeconds, addedAt, exponent, bytes }: Record<string, unknown> = Object(value);
  return (
    (label === null || typeof label === 'string') &&
    typeof addedAt === 'string' &&
    new Date(addedAt).toJSON() === addedAt &&
    typeof exponent === 'number' &&
    Number.isInteger(exponent) &&
    Math.abs(exponent) <= MAX_EXPONENT &&
    typeof bytes === 'number' &&
    bytes % 2 === 0 &&
    typeof speechSeconds === 'number' &&
    speechSeconds > 0 &&
    speechSeconds <= secondsOfPcm(bytes)
  );
}

async function readUint32(reader: ByteReader): Promise<number> {
  const bytes = await reader.read(4);
  expectIntact(bytes.length === 4);
  return new DataView(bytes.buffer).getUint32(0, true);
}

function expectIntact(condition: boolean): asserts condition {
  if (!condition) {
    throw new WhospokeError('invalid-export', 'The export file is damaged or cut off.');
  }
}
