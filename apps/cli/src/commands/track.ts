import type { Command } from 'commander';
import { dbOption, examples } from '../options.js';
import { addTimelineOptions, makeTimelines, type CommandFlags } from '../timelines/command.js';

export function addTrackCommand(program: Command): void {
  const command = program
    .command('track')
    .summary('say who spoke when, from a file or live')
    .description(
      'Say who spoke when, and for how long. Standard input is tracked live: a terminal shows ' +
        'the current speaker, a pipe gets JSON events, and Ctrl-C ends with the summary.',
    )
    .addOption(dbOption())
    .option('--closed-set', 'nobody else speaks, so no turn is unknown');
  addTimelineOptions(command)
    .addHelpText(
      'after',
      examples(
        'whospoke track meeting.mp3',
        'whospoke track show.mp4 --speakers Host,Guest --closed-set -o show.html',
        'whospoke track calls/ --format rttm --output-dir labels/',
        'arecord -q -f S16_LE -r 16000 -t raw | whospoke track - --rate 16000',
      ),
    )
    .action((paths: string[], flags: CommandFlags) => makeTimelines('track', paths, flags));
}
