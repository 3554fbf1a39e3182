import { basename, extname, join } from 'node:path';
import { WhospokeError } from '@whospoke/pipeline';
import { TIMELINE_FORMATS, type TimelineFormat } from '@whospoke/pipeline/formats';
import { makeFolder } from '@whospoke/pipeline/node';
import { Option, type Command } from 'commander';
import { addFormatOptions } from '../options.js';
import { chosenFormat as formatOf, extensionOf } from '../output-format.js';
import { nonEmpty } from '../values.js';

export interface OutputFlags {
  readonly format?: TimelineFormat;
  readonly json?: boolean;
  readonly output?: string;
  readonly outputDir?: string;
  readonly force?: boolean;
}

export function addOutputOptions(command: Command): Command {
  return addFormatOptions(command, TIMELINE_FORMATS)
    .addOption(
      new Option('--output-dir <folder>', 'write a file per recording, named after it')
        .argParser(nonEmpty)
        .conflicts('output'),
    )
    .option('--force', 'let --output-dir replace files that have other content');
}

export const chosenFormat = (flags: OutputFlags): TimelineFormat | undefined =>
  formatOf(flags, TIMELINE_FORMATS);

export const recordingName = (file: string): string => basename(file, extname(file));

/** Each recording's output file. Makes the folder. */
export function filesIn(
  folder: string,
  files: readonly string[],
  format: TimelineFormat,
): Map<string, string> {
  makeFolder(folder);
  return new Map(
    files.map((file) => [file, join(folder, recordingName(file) + extensionOf(format))]),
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
