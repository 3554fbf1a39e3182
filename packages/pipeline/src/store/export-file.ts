// The framing of an export: checked JSON headers, each followed by the bytes that it describes.
// docs/privacy.md gives the layout.
import { ByteReader, openBytes } from '@whospoke/dsp';
import { WhospokeError } from '../core/errors.js';
import { digest } from './speech.js';

const SIGNATURE = 'whospoke voices\n';
const FORMAT = 2;
const DIGEST_BYTES = 16;
const MAX_HEADER_BYTES = 16 * 2 ** 20;

const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

function uint32(value: number): Uint8Array {
  const view = new DataView(new ArrayBuffer(4));
  view.setUint32(0, value, true);
  return new Uint8Array(view.buffer);
}

/** Frames a run of headers and bytes. */
export async function* writeExport(
  items: AsyncIterable<Uint8Array | object>,
): AsyncGenerator<Uint8Array> {
  yield* [utf8(SIGNATURE), uint32(FORMAT)];
  for await (const item of items) {
    if (item instanceof Uint8Array) {
      yield new Uint8Array(item);
    } else {
      const header = utf8(JSON.stringify(item));
      yield* [uint32(header.length), header, utf8(await digest(header))];
    }
  }
  yield uint32(0);
}

export interface ExportRecord {
  readonly header: Record<string, unknown>;
  /** The next bytes after the header, which must have that digest. */
  read(bytes: number, expected: string): Promise<Uint8Array>;
}

/** Reads formats 1 and 2, which differ only in the records that they may hold. */
export async function* readExport(
  source: Uint8Array | AsyncIterable<Uint8Array>,
): AsyncGenerator<ExportRecord> {
  const opened = await openBytes(source);
  const reader = new ByteReader(opened);
  const take = async (length: number): Promise<Uint8Array<ArrayBuffer>> => {
    expectIntact((await reader.fill(length)).length >= length);
    return new Uint8Array(reader.take(length));
  };
  const takeUint32 = async (): Promise<number> =>
    new DataView((await take(4)).buffer).getUint32(0, true);
  const read = async (length: number, expected: string): Promise<Uint8Array> => {
    const bytes = await take(length);
    expectIntact((await digest(bytes)) === expected);
    return bytes;
  };

  try {
    await reader.fill(SIGNATURE.length);
    if (textOf(reader.take(SIGNATURE.length)) !== SIGNATURE) {
      throw new WhospokeError('invalid-export', 'This is not a whospoke export file.');
    }
    checkFormat(await takeUint32());
    for (let size; (size = await takeUint32()) > 0;) {
      expectIntact(size <= MAX_HEADER_BYTES);
      const header = await take(size);
      expectIntact(textOf(await take(DIGEST_BYTES)) === (await digest(header)));
      yield { header: parseHeader(textOf(header)), read };
    }
    expectIntact(await reader.atEnd());
  } finally {
    await opened.close?.();
  }
}

function checkFormat(format: number): void {
  expectIntact(format > 0);
  if (format <= FORMAT) return;
  throw new WhospokeError(
    'newer-format',
    `The export has format ${format}, and this whospoke reads up to ${FORMAT}. Upgrade it.`,
  );
}

function parseHeader(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

export function expectIntact(condition: boolean): asserts condition {
  if (!condition) {
    throw new WhospokeError('invalid-export', 'The export file is damaged or cut off.');
  }
}
