import { describeError, type ClipComparison, type ClipEmbedding } from '@whospoke/pipeline';
import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { Option, type Command } from 'commander';
import { runJobs, withRecognizer, type RecognizerFlags } from '../batch.js';
import { confidenceText } from '../identification.js';
import {
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  jobsOption,
  readOptions,
  type BatchFlags,
  type ReadFlags,
} from '../options.js';
import { jsonLine, onSkippedTrack, print, reportFailure, secondsText, warn } from '../terminal.js';
import { probability } from '../values.js';

interface ClipFlags extends RecognizerFlags, ReadFlags, BatchFlags {
  readonly json?: boolean;
  readonly voices?: boolean;
}

function verdictText({ status, confidence, speechSeconds }: ClipComparison): string {
  switch (status) {
    case 'same':
      return `the same person (confidence ${confidenceText(confidence)})`;
    case 'different':
      return `different people (the chance that they are one is ${confidenceText(confidence)})`;
    case 'too-short':
      return `too short (${secondsText(Math.min(...speechSeconds))} of speech)`;
    case 'no-speech':
      return `no speech in the ${speechSeconds[0] === 0 ? 'first' : 'second'} clip`;
  }
}

async function compare(first: string, second: string, flags: ClipFlags): Promise<void> {
  const files = [first, second];
  try {
    const result = await withRecognizer({ ...flags, db: undefined }, (recognizer) =>
      recognizer.compare(first, second, {
        ...readOptions(flags),
        minConfidence: flags.minConfidence,
        onSkippedTrack,
      }),
    );
    await print(flags.json ? jsonLine({ ...result, files }) : `${verdictText(result)}\n`);
  } catch (thrown) {
    const file = files[Object(thrown).clip];
    if (file === undefined) throw thrown;
    const error = describeError(thrown);
    reportFailure(error, file);
    if (flags.json) await print(jsonLine({ status: 'error', file, error }));
  }
}

async function embed(paths: string[], flags: ClipFlags): Promise<void> {
  const kind = flags.voices ? 'embedVoices' : 'embed';
  const files = await findAudioFiles(paths, { onWarning: warn });
  const jobs = files.map((audio) => ({ kind, audio, options: readOptions(flags) }) as const);
  for await (const [{ audio: file }, outcome] of runJobs('Embedding', jobs, {
    ...flags,
    db: undefined,
  })) {
    if (!outcome.ok) reportFailure(outcome.error, file);
    const results = outcome.ok ? [outcome.value].flat().map(plain) : [{ error: outcome.error }];
    if (!(await print(results.map((result) => jsonLine({ file, ...result })).join('')))) break;
  }
}

/** Without the digits that a 32-bit float does not have. */
const plain = ({ vector, ...rest }: ClipEmbedding): object => ({
  ...rest,
  vector: Array.from(vector, (value) => Number(value.toPrecision(7))),
});

/** These commands use no store. This lets a script pass the same options to every command. */
const unusedDbOption = (): Option => dbOption().hideHelp();

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('say whether two clips are one person')
    .description('Say whether two clips are one person. It needs no store, and exits 0 either way.')
    .argument('<first>', 'an audio file')
    .argument('<second>', 'another')
    .option(
      '--min-confidence <p>',
      'say different below this probability (default: 0.5)',
      probability,
    )
    .option('--json', 'print a JSON object')
    .addOption(unusedDbOption());
  addMethodOptions(addReadOptions(command))
    .addHelpText('after', examples('whospoke compare voicemail.wav interview.m4a'))
    .action(compare);
}

export function addEmbedCommand(program: Command): void {
  const command = program
    .command('embed')
    .summary('print a vector for each clip or voice')
    .description("Print a line of JSON for each clip, with a unit vector and its model's id.")
    .argument('<path...>', 'audio files, or folders to search for them')
    .option('--voices', 'diarize each file, and print a line for each voice')
    .addOption(new Option('--json').hideHelp())
    .addOption(jobsOption())
    .addOption(unusedDbOption());
  addMethodOptions(addReadOptions(command))
    .addHelpText(
      'after',
      examples('whospoke embed clips/ > vectors.jsonl', 'whospoke embed meeting.mp3 --voices'),
    )
    .action(embed);
}
