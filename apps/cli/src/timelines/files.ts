import { WhospokeError } from '@whospoke/pipeline';
import { findAudioFiles } from '@whospoke/pipeline/corpus';
import { formatTimeline, terminalText, type TimelineFormat } from '@whospoke/pipeline/formats';
import type { Job, Outcome } from '@whospoke/pipeline/node';
import { runJobs, type RecognizerFlags } from '../batch.js';
import type { BatchFlags, ReadFlags } from '../options.js';
import { checkOutputs, replaceFile, startsFile, writeDerivedFile } from '../output-file.js';
import { jsonLine, print, reportError, reportFailure, warn } from '../terminal.js';
import {
  checkDistinctNames,
  chosenFormat,
  filesIn,
  recordingName,
  type OutputFlags,
} from './output.js';

export interface TimelineFlags extends RecognizerFlags, ReadFlags, BatchFlags, OutputFlags {}

type TimelineJob = Extract<Job, { kind: 'track' | 'diarize' }> & { readonly audio: string };

/** The formats in which several recordings can follow each other. */
const JOINABLE: readonly TimelineFormat[] = ['text', 'json', 'rttm'];

/** Makes a timeline of each recording, and writes them where the flags say. */
export async function writeTimelines(
  label: string,
  paths: readonly string[],
  flags: TimelineFlags,
  jobOf: (file: string) => TimelineJob,
): Promise<void> {
  const { output, outputDir } = flags;
  const format = chosenFormat(flags) ?? 'text';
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
  const ownFiles = outputDir === undefined ? undefined : filesIn(outputDir, files, format);
  const outputs = output === undefined ? [...(ownFiles?.values() ?? [])] : [output];
  await checkOutputs(outputs, [...files, flags.background], flags.db);

  const saved = ownFiles !== undefined || startsFile(output);

  function textOf(file: string, outcome: Outcome<TimelineJob>): string | undefined {
    if (joined && format === 'json') {
      return jsonLine({ file, ...(outcome.ok ? outcome.value : { error: outcome.error }) });
    }
    if (!outcome.ok) return undefined;
    const { waveform, ...timeline } = outcome.value;
    const text = formatTimeline(timeline, format, { name: recordingName(file), waveform, saved });
    return joined && format === 'text' ? `${terminalText(file)}\n${text}\n` : text;
  }

  const jobs = files.map((file) => ({ ...jobOf(file), waveform: format === 'html' }));
  const collected: string[] = [];
  for await (const [{ audio: file }, outcome] of runJobs(label, jobs, flags)) {
    if (!outcome.ok) reportFailure(outcome.error, file);
    const text = textOf(file, outcome);
    if (text === undefined) continue;
    if (ownFiles) await writeDerivedFile(ownFiles.get(file)!, text, flags.force).catch(reportError);
    else if (output !== undefined) collected.push(text);
    else if (!(await print(text))) break;
  }
  if (output !== undefined && collected.length > 0) await replaceFile(output, collected.join(''));
}
