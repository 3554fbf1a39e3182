import { join } from 'node:path';
import { listError, quoted, type Line } from '../text/lines.js';
import { statOf } from './audio-files.js';
import type { CorpusEntry } from './entry.js';
import { listedPath } from './paths.js';
import { rangeAt, secondsAt } from './seconds.js';
import { readLines, type TextOptions } from './text.js';

/** A Kaldi table: every line starts with an id that no other line has. */
async function readById(
  path: string,
  shape: string,
  options: TextOptions,
): Promise<Map<string, Line>> {
  const table = new Map<string, Line>();
  for (const line of await readLines(path, options)) {
    const [id] = line.fields;
    if (line.fields.length < shape.split(' ').length) throw listError(line, `expected "${shape}"`);
    const earlier = table.get(id);
    if (earlier && earlier.fields.join() !== line.fields.join()) {
      throw listError(line, `${quoted(id)} is already on line ${earlier.line}`);
    }
    table.set(id, line);
  }
  return table;
}

/** All that follows the id, since a path or a name may hold spaces. */
const valueOf = ({ text, fields }: Line): string => text.slice(fields[0].length).trim();

function lookUp(table: Map<string, Line>, name: string, id: string, from: Line): Line {
  const line = table.get(id);
  if (line) return line;
  throw listError(from, `${quoted(id)} is not in ${name}`);
}

function pathOf(line: Line): string {
  if (!line.text.endsWith('|')) return valueOf(line).replace(/^"(.*)"$/, '$1');
  throw listError(line, 'this is a shell command, which is never run; give the path of the audio');
}

/** The fifth field of `segments`, which counts from 0. */
function channelOf(segment: Line): Pick<CorpusEntry, 'channel'> {
  const written = segment.fields.slice(4).join(' ');
  if (written === '') return {};
  if (/^\d{1,2}$/.test(written)) return { channel: Number(written) + 1 };
  throw listError(segment, `the channel must be a number from 0, not ${quoted(written)}`);
}

/** Kaldi's recipes write paths from the working directory; people write them from the folder. */
async function baseOf(folder: string, paths: readonly string[]): Promise<string> {
  for (const path of paths) {
    for (const base of [folder, '.']) if (await statOf(listedPath(base, path))) return base;
  }
  return folder;
}

export async function isKaldiFolder(folder: string): Promise<boolean> {
  return (await statOf(join(folder, 'wav.scp'))) !== undefined;
}

/** `wav.scp`, `utt2spk` and, where utterances are parts of recordings, `segments`. */
export async function readKaldiFolder(
  folder: string,
  options: TextOptions,
): Promise<CorpusEntry[]> {
  const recordings = await readById(join(folder, 'wav.scp'), 'id path', options);
  const speakers = await readById(join(folder, 'utt2spk'), 'utterance speaker', options);
  const segments =
    (await statOf(join(folder, 'segments'))) &&
    (await readById(join(folder, 'segments'), 'utterance recording start end', options));
  for (const [id, line] of segments ?? recordings) lookUp(speakers, 'utt2spk', id, line);

  const base = await baseOf(folder, [...recordings.values()].map(pathOf));
  const fileOf = (id: string, from: Line): string =>
    listedPath(base, pathOf(lookUp(recordings, 'wav.scp', id, from)));

  return [...speakers].map(([id, line]) => {
    const speaker = valueOf(line);
    if (!segments) return { id, speaker, file: fileOf(id, line) };
    const segment = lookUp(segments, 'segments', id, line);
    const [, recording, start, end] = segment.fields;
    // An end of -1 is Kaldi's way to say "to the end of the recording".
    const isOpen = Number(end.replace(',', '.')) === -1;
    const range = rangeAt(
      segment,
      secondsAt(segment, start),
      isOpen ? undefined : secondsAt(segment, end),
    );
    const file = fileOf(recording, segment);
    return { id, speaker, file, ...range, ...channelOf(segment), recording };
  });
}
