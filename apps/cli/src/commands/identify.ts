import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { byteOrderMarkFor, csvLine, terminalText } from '@whospoke/pipeline/formats';
import { openStore } from '@whospoke/pipeline/node';
import { Option, type Command } from 'commander';
import { runJobs, type RecognizerFlags } from '../batch.js';
import { fileResult, verdictText, type FileResult } from '../identification.js';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  minConfidenceOption,
  readOptions,
  speakersOption,
  type BatchFlags,
  type ReadFlags,
} from '../options.js';
import { startsFile } from '../output-file.js';
import { jsonLine, print, reportFailure, table, warn } from '../terminal.js';
import { positiveInteger } from '../values.js';

interface IdentifyFlags extends RecognizerFlags, ReadFlags, BatchFlags {
  readonly db: string;
  readonly top?: number;
  readonly speakers?: string[];
  readonly json?: boolean;
  readonly csv?: boolean;
}

/** Rows are written as they come, so Excel's byte order mark goes by the names that they may hold. */
async function csvHeader(files: readonly string[], db: string): Promise<string> {
  const header = `${csvLine(['file', 'status', 'speaker', 'confidence', 'speech_seconds'])}\n`;
  if (!startsFile(undefined)) return header;
  const store = await openStore(db);
  const people = await store.list().finally(() => store.close());
  return byteOrderMarkFor([...files, ...people.map(({ speaker }) => speaker)].join('')) + header;
}

function csvRow(result: FileResult): string {
  const figures = result.status === 'error' ? ['', ''] : [result.confidence, result.speechSeconds];
  return `${csvLine([result.file, result.status, result.speaker ?? '', ...figures])}\n`;
}

function resultText(result: FileResult, withScores: boolean): string {
  if (result.status === 'error') return '';
  const scores = withScores ? result.scores : [];
  const rows = scores.map(({ speaker, score }) => [score.toFixed(2).padStart(10), speaker]);
  return `${terminalText(result.file)}: ${verdictText(result)}\n${table(rows)}`;
}

async function identify(paths: string[], flags: IdentifyFlags): Promise<void> {
  const options = { ...readOptions(flags), top: flags.top, speakers: flags.speakers };
  const files = await findAudioFiles(paths, { onWarning: warn });
  const jobs = files.map((audio) => ({ kind: 'identify' as const, audio, options }));
  for await (const [job, outcome] of runJobs('Identifying', jobs, flags)) {
    const result = fileResult(job.audio, outcome);
    if (!outcome.ok) reportFailure(outcome.error, job.audio);
    const text = flags.json
      ? jsonLine(result)
      : flags.csv
        ? (job === jobs[0] ? await csvHeader(files, flags.db) : '') + csvRow(result)
        : resultText(result, flags.top !== undefined);
    if (!(await print(text))) break;
  }
}

export function addIdentifyCommand(program: Command): void {
  const command = program
    .command('identify')
    .summary('say who speaks in each clip')
    .description('Say who speaks in each clip, or that the voice is unknown.')
    .argument('<path...>', 'audio files, or folders to search for them')
    .option('--top <n>', 'list the scores of the n closest people', positiveInteger)
    .addOption(speakersOption())
    .addOption(minConfidenceOption())
    .option('--json', 'print one JSON object per file')
    .addOption(new Option('--csv', 'print one CSV row per file').conflicts(['json', 'top']))
    .addOption(dbOption());
  addMethodOptions(addBatchOptions(addReadOptions(command)))
    .addHelpText(
      'after',
      examples(
        'whospoke identify clip.m4a',
        'whospoke identify clip.m4a --top 3',
        'whospoke identify voicemail/ --csv > callers.csv',
      ),
    )
    .action(identify);
}
