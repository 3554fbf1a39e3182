// What `track` and `diarize` have in common.
import { DEFAULT_DELAY_SECONDS, PCM_ENCODINGS, WhospokeError } from '@whospoke/pipeline';
import { Option, type Command } from 'commander';
import { runJobs } from '../batch.js';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  minConfidenceOption,
  readOptions,
  speakersOption,
} from '../options.js';
import { positiveInteger, seconds } from '../values.js';
import { writeTimelines } from './files.js';
import { addOutputOptions } from './output.js';
import type { StreamFlags } from './stream.js';

export interface CommandFlags extends StreamFlags {
  readonly speakers?: string[];
  readonly closedSet?: boolean;
  readonly count?: number;
  readonly min?: number;
  readonly max?: number;
  readonly live?: boolean;
  readonly delay?: number;
  readonly start?: number;
  readonly end?: number;
}

export function addCountOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--count <n>', 'how many people speak (default: find out)')
        .argParser(positiveInteger)
        .conflicts(['min', 'max']),
    )
    .option('--min <n>', 'at least this many people speak', positiveInteger)
    .option('--max <n>', 'at most this many people speak', positiveInteger);
}

export function addTimelineOptions(command: Command): Command {
  command
    .argument('<path...>', 'audio files or folders, or - for standard input')
    .addOption(speakersOption())
    .addOption(minConfidenceOption());
  addCountOptions(command)
    .option('--live', 'make each decision final after a delay, as for a microphone')
    .option('--delay <seconds>', `that delay (default: ${DEFAULT_DELAY_SECONDS})`, seconds);
  addReadOptions(addOutputOptions(command))
    .option('--start <time>', 'listen from this time, such as 75 or 1:15', seconds)
    .option('--end <time>', 'listen up to this time', seconds)
    .option('--rate <hz>', 'standard input is raw PCM at this sample rate', positiveInteger)
    .option('--channels <n>', 'channels of the raw PCM (default: 1)', positiveInteger)
    .addOption(
      new Option('--encoding <name>', 'samples of the raw PCM, s16le by default').choices(
        PCM_ENCODINGS,
      ),
    );
  return addMethodOptions(addBatchOptions(command));
}

function misuseOf(kind: string, paths: readonly string[], flags: CommandFlags): string | undefined {
  const { start = 0, end = Infinity, min = 1, max = Infinity } = flags;
  if (end <= start) return '--end must be later than --start.';
  if (max < min) return '--max must not be less than --min.';
  if (!flags.rate && (flags.channels || flags.encoding)) return 'Raw PCM also needs --rate.';
  if (!paths.includes('-')) {
    return flags.rate
      ? `--rate describes raw PCM on standard input, as in: ${kind} - < FILE`
      : undefined;
  }
  if (paths.length > 1) return 'Standard input is read alone, without files.';
  return flags.queue || flags.outputDir ? '--queue and --output-dir are for files.' : undefined;
}

export async function makeTimelines(
  kind: 'track' | 'diarize',
  paths: readonly string[],
  flags: CommandFlags,
): Promise<void> {
  const misuse = misuseOf(kind, paths, flags);
  if (misuse) throw new WhospokeError('invalid-argument', misuse);
  const { speakers, closedSet, count, min, max, live, delay, start, end } = flags;
  const options = {
    ...readOptions(flags),
    ...{ speakers, closedSet, count, live, start, end },
    minSpeakers: min,
    maxSpeakers: max,
    delaySeconds: delay,
  };
  if (paths[0] !== '-') {
    const label = kind === 'track' ? 'Tracking' : 'Diarizing';
    return writeTimelines(paths, flags, (files, { waveform }) => {
      const jobs = files.map((audio) => ({ kind, audio, options, waveform }));
      return runJobs(label, jobs, flags);
    });
  }
  const { trackStream } = await import('./stream.js');
  return trackStream(flags, {
    ...options,
    live: kind === 'track' || live || delay !== undefined,
    labelStrangers: kind === 'diarize',
  });
}
