import { extname } from 'node:path';
import { WhospokeError } from '@whospoke/pipeline';
import { TIMELINE_FILES } from '@whospoke/pipeline/formats';

export interface FormatFlags<Format> {
  readonly format?: Format;
  readonly json?: boolean;
  readonly output?: string;
}

/** Each format's extensions. The first is the one that we give a file. */
const EXTENSIONS: Readonly<Record<string, readonly string[]>> = {
  ...Object.fromEntries(
    Object.entries(TIMELINE_FILES).map(([name, { extension }]) => [name, [extension]]),
  ),
  json: ['.json', '.jsonl', '.ndjson'],
  events: ['.jsonl', '.ndjson', '.json'],
  html: ['.html', '.htm'],
  vtt: ['.vtt', '.webvtt'],
  markdown: ['.md', '.markdown'],
};

/** Formats that a user may hope for, and that nothing here writes. */
const FOREIGN_EXTENSION =
  /^\.(tsv|xlsx?|ods|docx?|odt|rtf|pdf|xml|ya?ml|svg|png|jpe?g|ass|ssa|sbv|ttml|dfxp|lrc|textgrid|eaf|stm|ctm|uem|parquet|np[yz]|onnx|zip|tar|gz)$/;

export const extensionOf = (format: string): string => EXTENSIONS[format][0];

/** The formats that a file's name stands for, the likeliest first. */
function formatsNamedBy(path: string): string[] {
  const rankOf = (format: string): number =>
    EXTENSIONS[format].findIndex((extension) => path.toLowerCase().endsWith(extension));
  return Object.keys(EXTENSIONS)
    .filter((format) => format !== 'text' && rankOf(format) >= 0)
    .sort((a, b) => rankOf(a) - rankOf(b));
}

/** The one of `formats` that a file's name asks for, if any. A name that promises another is refused. */
export function formatByName<Format extends string>(
  path: string,
  formats: readonly Format[],
): Format | undefined {
  const extension = extname(path).toLowerCase();
  const named = formatsNamedBy(path);
  const format = named.find((name): name is Format => formats.includes(name as Format));
  if (format) return format;
  // Every format of ours is text.
  if (extension === '.txt') return formats.find((name) => name === 'text');
  if (named.length === 0 && !FOREIGN_EXTENSION.test(extension)) return undefined;
  const choices = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(
    formats.map(extensionOf),
  );
  throw new WhospokeError(
    'invalid-argument',
    `Cannot write ${path}: this output is not in the ${extension} format. ${choices ? `Name it ${choices}` : 'Give it another extension'}.`,
  );
}

/** The format that the user asked for, by name or by the output's extension. The two must agree. */
export function chosenFormat<Format extends string>(
  { json, format = json ? ('json' as Format) : undefined, output = '' }: FormatFlags<Format>,
  formats: readonly Format[],
): Format | undefined {
  return formatByName(output, format ? [format] : formats) ?? format;
}
