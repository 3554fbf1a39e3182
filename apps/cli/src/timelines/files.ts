import { describeError, WhospokeError, type ErrorInfo } from '@whospoke/pipeline';
import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { terminalText } from '@whospoke/pipeline/formats';
import type { Job, Outcome } from '@whospoke/pipeline/node';
import type { RecognizerFlags } from '../batch.js';
import type { BatchFlags, ReadFlags } from '../options.js';
import { checkOutputs, replaceFile, startsFile, writeDerivedFile } from '../output-file.js';
import { jsonLine, print, reportError, reportFailure, warn } from '../terminal.js';
import {
  checkDistinctNames,
  chosenFormat,
  filesIn,
  outputText,
  recordingName,
  type OutputFlags,
  type OutputFormat,
} from './output.js';
import { transcriptsOf } from './transcripts.js';

export interface TimelineFlags extends RecognizerFlags, ReadFlags, BatchFlags, OutputFlags {}

type TimelineJob = Extract<Job, { kind: 'track' | 'diarize' }>;

/** The formats in which several recordings can follow each other. */
const JOINABLE: readonly OutputFormat[] = ['text', 'json', 'rttm'];

/** Makes or fetches the timelines of some files, in order. */
export type TimelineSource = (
  files: readonly string[],
  wanted: { readonly waveform: boolean },
) => AsyncIterable<readonly [{ readonly audio: string }, Outcome<TimelineJob>]>;

/** Writes the timeline of each recording where the flags say. */
export async function writeTimelines(
  paths: readonly string[],
  flags: TimelineFlags,
  timelinesOf: TimelineSource,
): Promise<void> {
  const { output, outputDir } = flags;
  const format = (await chosenFormat(flags)) ?? 'text';
  const files = await findAudioFiles(paths, { onWarning: warn });
  // A folder counts as several even when it holds one, so that a script sees one shape.
  const joined = outputDir === undefined && (paths.length > 1 || files[0] !== paths[0]);
  if (joined && files.length > 1 && !JOINABLE.includes(format)) {
    throw new WhospokeError(
      'invalid-argument',
      `The ${format} format holds one recording. Add --output-dir.`,
    );
  }
  if (outputDir !== undefined || format === 'rttm') checkDistinctNames(files);
  const transcripts = await transcriptsOf(files, paths, flags);
  const ownFiles = outputDir === undefined ? undefined : filesIn(outputDir, files, format);
  const outputs = output === undefined ? [...(ownFiles?.values() ?? [])] : [output];
  const inputs = [...files, ...[...transcripts.values()].map(({ path }) => path), flags.background];
  await checkOutputs(outputs, inputs, flags.db);
  const saved = ownFiles !== undefined || startsFile(output);

  function failureText(file: string, error: ErrorInfo): string | undefined {
    reportFailure(error, file);
    return joined && format === 'json' ? jsonLine({ file, error }) : undefined;
  }

  async function textOf(file: string, outcome: Outcome<TimelineJob>): Promise<string | undefined> {
    if (!outcome.ok) return failureText(file, outcome.error);
    const { waveform, ...timeline } = outcome.value;
    const options = { ...flags, name: recordingName(file), waveform, saved };
    try {
      const transcript = await transcripts.get(file)?.read();
      const result = joined && format === 'json' ? { file, ...timeline } : timeline;
      const text = await outputText(result, transcript, format, options);
      return joined && format === 'text' ? `${terminalText(file)}\n${text}\n` : text;
    } catch (error) {
      return failureText(file, describeError(error));
    }
  }

  const wanted = files.filter((file) => flags.transcript === undefined || transcripts.has(file));
  if (wanted.length === 0) return;
  const timelines = timelinesOf(wanted, { waveform: format === 'html' });
  const collected: string[] = [];
  for await (const [{ audio: file }, outcome] of timelines) {
    const text = await textOf(file, outcome);
    if (text === undefined) continue;
    if (ownFiles) await writeDerivedFile(ownFiles.get(file)!, text, flags.force).catch(reportError);
    else if (output !== undefined) collected.push(text);
    else if (!(await print(text))) break;
  }
  if (output !== undefined && collected.length > 0) await replaceFile(output, collected.join(''));
}
