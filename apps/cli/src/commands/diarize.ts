import { WhospokeError } from '@whospoke/pipeline';
import type { Command } from 'commander';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  examples,
  minConfidenceOption,
  readOptions,
} from '../options.js';
import { writeTimelines, type TimelineFlags } from '../timelines/files.js';
import { addOutputOptions } from '../timelines/output.js';
import { nonEmpty, positiveInteger } from '../values.js';

interface DiarizeFlags extends TimelineFlags {
  readonly count?: number;
}

function diarize(paths: string[], flags: DiarizeFlags): Promise<void> {
  if (flags.queue && flags.db === undefined) {
    throw new WhospokeError(
      'invalid-argument',
      'diarize reads no $WHOSPOKE_DB. Name the queue with --db.',
    );
  }
  const options = { ...readOptions(flags), count: flags.count };
  return writeTimelines('Diarizing', paths, flags, (audio) => ({
    kind: 'diarize',
    audio,
    options,
  }));
}

export function addDiarizeCommand(program: Command): void {
  const command = program
    .command('diarize')
    .summary('say who spoke when, with nobody enrolled')
    .description('Tell the voices in a recording apart, as speaker-1, speaker-2 and so on.')
    .argument('<path...>', 'audio files, or folders to search for them')
    .option('--count <n>', 'how many people speak (default: find out)', positiveInteger)
    .option('--db <store>', 'name the voices that are enrolled in this store', nonEmpty)
    .addOption(minConfidenceOption());
  addMethodOptions(addBatchOptions(addReadOptions(addOutputOptions(command))))
    .addHelpText(
      'after',
      examples(
        'whospoke diarize meeting.mp3',
        'whospoke diarize interview.wav --count 2 -o interview.vtt',
        'whospoke diarize meeting.mp3 --db whospoke.db',
      ),
    )
    .action(diarize);
}
