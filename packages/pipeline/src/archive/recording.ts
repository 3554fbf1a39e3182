// Audio that is kept as it arrives, as a WAV file in the pieces that all kept audio has.
import { PCM_ENCODINGS, encodeWav, type PcmEncoding } from '@whospoke/dsp';
import { checkChoice, checkWhole } from '../core/checks.js';
import { WhospokeError } from '../core/errors.js';
import { deleteParts, putPart } from '../store/conversations.js';
import type { Tables } from '../store/tables.js';
import { PIECE_BYTES } from './content.js';
import type { PcmFormat, Recorded } from './conversation.js';

/** WAV holds each as it is, so nothing is converted, and a sample may arrive in parts. */
const WAV_CODINGS: Record<PcmEncoding, { tag: number; bytes: number }> = {
  s16le: { tag: 1, bytes: 2 },
  f32le: { tag: 3, bytes: 4 },
  alaw: { tag: 6, bytes: 1 },
  mulaw: { tag: 7, bytes: 1 },
};
const HEADER_BYTES = 44;
const MAX_WAV_BYTES = 2 ** 32 - 1;

export function newRecording({
  sampleRate,
  channels = 1,
  encoding = 's16le',
}: PcmFormat): Recorded {
  checkWhole('The sample rate', sampleRate ?? NaN, 1, 2 ** 20);
  checkWhole('The number of channels', channels, 1, 256);
  checkChoice('The encoding', encoding, PCM_ENCODINGS);
  return { format: { sampleRate, channels, encoding }, bytes: 0, tails: 0, appendedAt: Date.now() };
}

function wavHeader(
  { sampleRate, channels, encoding }: Recorded['format'],
  length: number,
): Uint8Array {
  const { tag, bytes } = WAV_CODINGS[encoding];
  const header = encodeWav(new Float32Array());
  const view = new DataView(header.buffer);
  view.setUint32(4, length - 8, true);
  view.setUint16(20, tag, true);
  view.setUint16(22, channels, true);
  view.setUint32(24, sampleRate, true);
  view.setUint32(28, sampleRate * channels * bytes, true);
  view.setUint16(32, channels * bytes, true);
  view.setUint16(34, 8 * bytes, true);
  view.setUint32(40, length - HEADER_BYTES, true);
  return header;
}

const joined = async (parts: Uint8Array[]): Promise<Uint8Array> =>
  new Uint8Array(await new Blob(parts as BlobPart[]).arrayBuffer());

/** Takes out the small parts that wait until there is a whole piece. */
async function takeTails(tables: Tables, conversation: string): Promise<Uint8Array[]> {
  const filter = { conversation, kind: 'tail' };
  const tails = await tables.parts.select(filter, ['position', 'data']);
  await deleteParts(tables, filter);
  return tails.sort((a, b) => a.position - b.position).map(({ data }) => data);
}

/** Each byte is written twice at most, however long the recording grows. */
export async function appendPcm(
  tables: Tables,
  conversation: string,
  recorded: Recorded,
  pcm: Uint8Array,
): Promise<Recorded> {
  if (pcm.length === 0) return { ...recorded, appendedAt: Date.now() };
  const start = recorded.bytes === 0 ? [new Uint8Array(HEADER_BYTES)] : [];
  let data = await joined([...start, pcm]);
  const bytes = recorded.bytes + data.length;
  if (bytes > MAX_WAV_BYTES) {
    throw new WhospokeError('limit-exceeded', 'A recording can have at most 4 GB of audio.');
  }
  let { tails } = recorded;
  let position = Math.floor(recorded.bytes / PIECE_BYTES);
  if (bytes >= (position + 1) * PIECE_BYTES) {
    data = await joined([...(await takeTails(tables, conversation)), data]);
    for (tails = 0; data.length >= PIECE_BYTES; data = data.subarray(PIECE_BYTES)) {
      const piece = data.slice(0, PIECE_BYTES);
      await putPart(tables, { conversation, kind: 'audio', position: position++, data: piece });
    }
  }
  await putPart(tables, { conversation, kind: 'tail', position: tails++, data: data.slice() });
  return { ...recorded, bytes, tails, appendedAt: Date.now() };
}

/** Completes the WAV file, and returns its length. Undefined if it holds no sample. */
export async function closeRecording(
  tables: Tables,
  conversation: string,
  { format, bytes: received }: Recorded,
): Promise<number | undefined> {
  const frame = format.channels * WAV_CODINGS[format.encoding].bytes;
  const bytes = received - ((received - HEADER_BYTES) % frame);
  if (bytes <= HEADER_BYTES) return undefined;
  const kind = 'audio';
  const data = await joined(await takeTails(tables, conversation));
  await putPart(tables, { conversation, kind, position: Math.floor(received / PIECE_BYTES), data });

  const [first] = await tables.parts.select({ conversation, kind, position: 0 }, ['data']);
  const headed = await joined([wavHeader(format, bytes), first.data.subarray(HEADER_BYTES)]);
  await putPart(tables, { conversation, kind, position: 0, data: headed });
  return bytes;
}
