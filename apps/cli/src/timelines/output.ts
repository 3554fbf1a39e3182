import { mkdir } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { WhospokeError } from '@whospoke/pipeline';
import { TIMELINE_FILES, TIMELINE_FORMATS, type TimelineFormat } from '@whospoke/pipeline/formats';
import { Option, type Command } from 'commander';
import { addFormatOptions } from '../options.js';
import { nonEmpty } from '../values.js';

export interface OutputFlags {
  readonly format?: TimelineFormat;
  readonly json?: boolean;
  readonly output?: string;
  readonly outputDir?: string;
}

export function addOutputOptions(command: Command): Command {
  return addFormatOptions(command, TIMELINE_FORMATS).addOption(
    new Option('--output-dir <folder>', 'write a file per recording, named after it')
      .argParser(nonEmpty)
      .conflicts('output'),
  );
}

/** The format that the user asked for, by name or by the output's extension. */
export function chosenFormat(flags: OutputFlags): TimelineFormat | undefined {
  if (flags.json) return 'json';
  const output = flags.output?.toLowerCase() ?? '';
  return (
    flags.format ??
    TIMELINE_FORMATS.findLast((name) => output.endsWith(TIMELINE_FILES[name].extension))
  );
}

export const recordingName = (file: string): string => basename(file, extname(file));

/** Each recording's output file. Makes the folder. */
export async function filesIn(
  folder: string,
  files: readonly string[],
  format: TimelineFormat,
): Promise<Map<string, string>> {
  await mkdir(folder, { recursive: true });
  return new Map(
    files.map((file) => [
      file,
      join(folder, recordingName(file) + TIMELINE_FILES[format].extension),
    ]),
  );
}

/** Refuses recordings that the output would not tell apart. */
export function checkDistinctNames(files: readonly string[]): void {
  const byName = new Map<string, string>();
  for (const file of files) {
    const name = recordingName(file).normalize().toLowerCase();
    const namesake = byName.get(name);
    if (namesake !== undefined) {
      throw new WhospokeError(
        'invalid-argument',
        `${namesake} and ${file} would have one name in the output. Run them apart, or print JSON.`,
      );
    }
    byName.set(name, file);
  }
}
