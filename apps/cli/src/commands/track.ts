import { DEFAULT_DELAY_SECONDS, WhospokeError } from '@whospoke/pipeline';
import { Option, type Command } from 'commander';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  minConfidenceOption,
  readOptions,
  speakersOption,
} from '../options.js';
import { writeTimelines } from '../timelines/files.js';
import { addOutputOptions } from '../timelines/output.js';
import type { StreamFlags } from '../timelines/stream.js';
import { positiveInteger, seconds } from '../values.js';

interface TrackFlags extends StreamFlags {
  readonly speakers?: string[];
  readonly closedSet?: boolean;
  readonly live?: boolean;
  readonly delay?: number;
}

function misuseOf(paths: readonly string[], flags: TrackFlags): string | undefined {
  if (!flags.rate && (flags.channels || flags.encoding)) return 'Raw PCM also needs --rate.';
  if (!paths.includes('-')) {
    return flags.rate
      ? '--rate describes raw PCM on standard input, as in: track - < FILE'
      : undefined;
  }
  if (paths.length > 1) return 'Standard input is tracked alone, without files.';
  return flags.queue || flags.outputDir ? '--queue and --output-dir are for files.' : undefined;
}

async function track(paths: string[], flags: TrackFlags): Promise<void> {
  const misuse = misuseOf(paths, flags);
  if (misuse) throw new WhospokeError('invalid-argument', misuse);
  const { speakers, closedSet, live, delay: delaySeconds } = flags;
  const options = { speakers, closedSet, live, delaySeconds };
  if (paths[0] === '-') return (await import('../timelines/stream.js')).trackStream(flags, options);
  return writeTimelines('Tracking', paths, flags, (audio) => ({
    kind: 'track',
    audio,
    options: { ...options, ...readOptions(flags) },
  }));
}

export function addTrackCommand(program: Command): void {
  const command = program
    .command('track')
    .summary('say who spoke when, from a file or live')
    .description(
      'Say who spoke when, and for how long. Standard input is tracked live: a terminal shows ' +
        'the current speaker, a pipe gets JSON events, and Ctrl-C ends with the summary.',
    )
    .argument('<path...>', 'audio files or folders, or - for standard input')
    .addOption(speakersOption())
    .option('--closed-set', 'nobody else speaks, so no turn is unknown')
    .addOption(minConfidenceOption())
    .option('--live', 'make each decision final after a delay, as for a microphone')
    .option('--delay <seconds>', `that delay (default: ${DEFAULT_DELAY_SECONDS})`, seconds)
    .addOption(dbOption());
  addReadOptions(addOutputOptions(command))
    .option('--rate <hz>', 'standard input is raw PCM at this sample rate', positiveInteger)
    .option('--channels <n>', 'channels of the raw PCM (default: 1)', positiveInteger)
    .addOption(
      new Option('--encoding <name>', 'samples of the raw PCM, s16le by default').choices([
        's16le',
        'f32le',
      ]),
    );
  addMethodOptions(addBatchOptions(command))
    .addHelpText(
      'after',
      examples(
        'whospoke track meeting.mp3',
        'whospoke track show.mp4 --speakers Host,Guest --closed-set -o show.html',
        'whospoke track calls/ --format rttm --output-dir labels/',
        'arecord -q -f S16_LE -r 16000 -t raw | whospoke track - --rate 16000',
      ),
    )
    .action(track);
}
