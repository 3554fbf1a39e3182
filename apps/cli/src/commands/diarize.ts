import { WhospokeError } from '@whospoke/pipeline';
import type { Command } from 'commander';
import { examples } from '../options.js';
import { addTimelineOptions, makeTimelines, type CommandFlags } from '../timelines/command.js';
import { nonEmpty } from '../values.js';

function diarize(paths: string[], flags: CommandFlags): Promise<void> {
  if (flags.db === undefined && flags.queue) {
    const message = 'diarize reads no $WHOSPOKE_DB. Name the queue with --db.';
    throw new WhospokeError('invalid-argument', message);
  }
  if (flags.db === undefined && flags.speakers) {
    const message =
      '--speakers names people in a store, so add --db. For their number, use --count.';
    throw new WhospokeError('invalid-argument', message);
  }
  return makeTimelines('diarize', paths, flags);
}

export function addDiarizeCommand(program: Command): void {
  const command = program
    .command('diarize')
    .summary('say who spoke when, with nobody enrolled')
    .description('Tell the voices in a recording apart, as speaker-1, speaker-2 and so on.')
    .option('--db <store>', 'name the voices that are enrolled in this store', nonEmpty);
  addTimelineOptions(command)
    .addHelpText(
      'after',
      examples(
        'whospoke diarize meeting.mp3',
        'whospoke diarize interview.wav --count 2 -o interview.vtt',
        'whospoke diarize debate.mp4 --start 1:30 --max 5 --db whospoke.db',
        'arecord -q -f S16_LE -r 16000 -t raw | whospoke diarize - --rate 16000 --live',
      ),
    )
    .action(diarize);
}
