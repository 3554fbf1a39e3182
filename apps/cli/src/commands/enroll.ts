import { speakerName, WhospokeError, type Enrollment } from '@whospoke/pipeline';
import {
  clipsOf,
  findAudioFiles,
  groupBySpeaker,
  readCorpus,
  type CorpusEntry,
} from '@whospoke/pipeline/corpus';
import { counted, terminalText } from '@whospoke/pipeline/formats';
import type { Command } from 'commander';
import { runJobs, type RecognizerFlags } from '../batch.js';
import {
  addBatchOptions,
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  readOptions,
  textEncodingOption,
  type BatchFlags,
  type ReadFlags,
} from '../options.js';
import { jsonLine, print, reportFailure, secondsText, warn } from '../terminal.js';
import { seconds } from '../values.js';

interface EnrollFlags extends RecognizerFlags, ReadFlags, BatchFlags {
  readonly speaker?: string;
  readonly start?: number;
  readonly end?: number;
  readonly textEncoding?: string;
  readonly force?: boolean;
  readonly json?: boolean;
}

/** `readCorpus` calls it an invalid argument when it is given audio with no names. */
function suggestSpeaker(error: unknown): never {
  if (!(error instanceof WhospokeError && error.code === 'invalid-argument')) throw error;
  throw new WhospokeError(error.code, `${error.message} Say whose it is with --speaker NAME.`);
}

async function entriesOf(sources: string[], flags: EnrollFlags): Promise<CorpusEntry[]> {
  const { start, end, textEncoding } = flags;
  const hasRange = start !== undefined || end !== undefined;
  if (flags.speaker === undefined) {
    if (hasRange) throw new WhospokeError('invalid-argument', '--start and --end need --speaker.');
    const corpora = sources.map((source) => readCorpus(source, { onWarning: warn, textEncoding }));
    return (await Promise.all(corpora).catch(suggestSpeaker)).flat();
  }
  const speaker = speakerName(flags.speaker);
  const files = await findAudioFiles(sources, { onWarning: warn });
  if (hasRange && files.length > 1) {
    throw new WhospokeError('invalid-argument', '--start and --end apply to one file.');
  }
  if (end !== undefined && end <= (start ?? 0)) {
    throw new WhospokeError('invalid-argument', '--end must be after --start.');
  }
  return files.map((file) => ({ speaker, file, start, end }));
}

function enrollmentText({ speaker, added, speechSeconds, wantedSeconds }: Enrollment): string {
  const change = added > 0 ? `added ${counted(added, 'recording')}` : 'nothing new';
  const advice =
    wantedSeconds > 0 ? `; add ${Math.ceil(wantedSeconds)} s more for best results` : '';
  return `${terminalText(speaker)}: ${change}, ${secondsText(speechSeconds)} of speech in all${advice}\n`;
}

async function enroll(sources: string[], flags: EnrollFlags): Promise<void> {
  const jobs = [...groupBySpeaker(await entriesOf(sources, flags))].map(([speaker, entries]) => ({
    kind: 'enroll' as const,
    speaker,
    clips: clipsOf(entries),
    options: { ...readOptions(flags), force: flags.force },
  }));
  // The store is the result, so the work goes on even when nobody reads the output.
  for await (const [{ speaker, clips }, outcome] of runJobs('Enrolling', jobs, flags)) {
    if (!outcome.ok) {
      const others = clips.length > 1 ? ` and ${clips.length - 1} more` : '';
      reportFailure(outcome.error, `${speaker} (${clips[0].audio}${others})`);
      if (flags.json) await print(jsonLine({ speaker, error: outcome.error }));
      continue;
    }
    const enrollment = outcome.value;
    await print(flags.json ? jsonLine(enrollment) : enrollmentText(enrollment));
    for (const { index, error } of enrollment.failures) reportFailure(error, clips[index].audio);
    for (const { message } of enrollment.warnings) warn(`${speaker}: ${message}`);
  }
}

export function addEnrollCommand(program: Command): void {
  const command = program
    .command('enroll')
    .alias('enrol')
    .summary("learn people's voices from recordings")
    .description(
      "Learn people's voices, or add to them. 5 s of speech is accepted, and 20 s or more is " +
        'best. Audio that is already enrolled changes nothing, so a batch can be run again. ' +
        'A file of another voice or of several is refused, and so is a second name for one voice.',
    )
    .argument(
      '<source...>',
      'a folder with a subfolder per speaker, a CSV or TSV of path and speaker, a Kaldi folder ' +
        "or an RTTM file; with --speaker, that person's files and folders",
    )
    .option('--speaker <name>', 'whose voice the audio is')
    .option('--start <time>', 'use the file from this time, such as 75 or 1:15', seconds)
    .option('--end <time>', 'use the file up to this time', seconds)
    .addOption(textEncodingOption())
    .option('--force', 'store the speech whoever it sounds like, and however many voices it has')
    .option('--json', 'print one JSON object per speaker')
    .addOption(dbOption());
  addMethodOptions(addBatchOptions(addReadOptions(command)))
    .addHelpText(
      'after',
      examples(
        'whospoke enroll voices/',
        'whospoke enroll recordings.csv',
        'whospoke enroll --speaker Host intro.m4a interviews/',
        'whospoke enroll --speaker Guest --start 1:15 --end 2:00 show.mp3',
      ),
    )
    .action(enroll);
}
