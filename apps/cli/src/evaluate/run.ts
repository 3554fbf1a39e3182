import { basename, dirname, extname, resolve } from 'node:path';
import { WhospokeError, type Turn } from '@whospoke/pipeline';
import { readCorpus, readRttm, readText, readTrials } from '@whospoke/pipeline/corpus';
import {
  evaluateCorpus,
  evaluateDiarization,
  evaluateTrials,
  formatKaldiScores,
  htmlReport,
  scoreDiarization,
  summarize,
  type Evaluation,
  type RecognitionOptions,
} from '@whospoke/pipeline/evaluate';
import { parseUem } from '@whospoke/pipeline/formats';
import { networkConfig } from '../batch.js';
import { methodSettings, readOptions } from '../options.js';
import { checkOutputs, writeOutput } from '../output-file.js';
import { chosenFormat, formatByName } from '../output-format.js';
import { startProgress } from '../progress.js';
import { jsonLine, onSkippedTrack, reportFailure, table, warn } from '../terminal.js';
import { REPORT_FORMATS, type EvaluateFlags } from './flags.js';

type Flag = keyof EvaluateFlags;

interface Mode {
  readonly name: string;
  /** Its flags, beyond those of every mode. */
  readonly flags: readonly Flag[];
  run(
    inputs: readonly string[],
    flags: EvaluateFlags,
    options: RecognitionOptions,
  ): Promise<Evaluation>;
}

const RECOGNITION_FLAGS: readonly Flag[] = ['minConfidence', 'enrollSeconds', 'clipSeconds'];

const CORPUS: Mode = {
  name: 'a corpus',
  flags: [...RECOGNITION_FLAGS, 'clips', 'maxSpeakers', 'sameRecording'],
  async run([input], { clips, maxSpeakers, sameRecording }, options) {
    const entries = await readCorpus(input, { ...options, onWarning: warn });
    return evaluateCorpus(entries, { ...options, clips, maxSpeakers, sameRecording });
  },
};

const TRIALS: Mode = {
  name: 'a trial list',
  flags: [...RECOGNITION_FLAGS, 'scores'],
  async run([input], { trials, scores, method = [] }, options) {
    if (scores && (method.length > 1 || method[0] === 'all')) {
      throw new WhospokeError('invalid-argument', '--scores holds one method. Name only one.');
    }
    const { evaluation, scored } = await evaluateTrials(
      await readTrials(trials!, options),
      input,
      options,
    );
    if (scores) await writeOutput(scores, formatKaldiScores(scored));
    return evaluation;
  },
};

const DIARIZATION: Mode = {
  name: 'a reference RTTM',
  flags: ['system', 'audio', 'knownCount', 'uem', 'collar', 'regions'],
  async run(inputs, { system, audio, knownCount, uem, collar, regions }, options) {
    const { turns, folders } = await readRttms(inputs, options);
    const scoring = {
      collar,
      regions,
      uem: uem ? parseUem(await readText(uem, options), uem) : undefined,
    };
    if (!system) {
      const folderOf = (id: string): string => audio ?? folders.get(id) ?? dirname(inputs[0]);
      return evaluateDiarization(turns, folderOf, { ...options, ...scoring, knownCount });
    }
    if (Object.keys(options.settings ?? {}).length > 0) {
      throw new WhospokeError('invalid-argument', '--system runs no method, so takes no settings.');
    }
    return scoreDiarization(turns, (await readRttms(system, options)).turns, scoring);
  },
};

/** By recording: its turns in all the files, and those files' folder. */
async function readRttms(
  paths: readonly string[],
  options: RecognitionOptions,
): Promise<{ turns: Map<string, Turn[]>; folders: Map<string, string> }> {
  const [turns, folders] = [new Map<string, Turn[]>(), new Map<string, string>()];
  for (const path of paths) {
    for (const [recording, own] of await readRttm(path, options)) {
      const folder = folders.get(recording) ?? dirname(path);
      if (resolve(folder) !== resolve(dirname(path))) {
        const message = `${folder} and ${dirname(path)} both have a recording "${recording}". Rename one.`;
        throw new WhospokeError('invalid-list', message);
      }
      turns.set(recording, [...(turns.get(recording) ?? []), ...own]);
      folders.set(recording, folder);
    }
  }
  return { turns, folders };
}

/** Refuses a flag of another mode, which would otherwise be ignored without a word. */
function modeOf(inputs: readonly string[], flags: EvaluateFlags): Mode {
  const isReference =
    flags.system !== undefined || inputs.every((input) => extname(input).toLowerCase() === '.rttm');
  const mode = flags.trials ? TRIALS : isReference ? DIARIZATION : CORPUS;
  if (inputs.length > 1 && mode !== DIARIZATION) {
    throw new WhospokeError('invalid-argument', 'Give one corpus, or else only RTTM files.');
  }
  for (const other of [CORPUS, TRIALS, DIARIZATION]) {
    const stray = other.flags.find(
      (flag) => flags[flag] !== undefined && !mode.flags.includes(flag),
    );
    if (!stray) continue;
    const option = stray.replace(/[A-Z]/g, '-$&').toLowerCase();
    throw new WhospokeError(
      'invalid-argument',
      `--${option} is for ${other.name}, not ${mode.name}.`,
    );
  }
  return mode;
}

function plainText(evaluation: Evaluation): string {
  const { headline, tables, details = [], provenance } = summarize(evaluation);
  const blocks = [...tables, ...details].map(
    ({ rows, note }) => table(rows) + (note ? `${note}\n` : ''),
  );
  return [`${headline}\n`, ...blocks, `${provenance}\n`].join('\n');
}

function render(
  evaluation: Evaluation,
  inputs: readonly string[],
  format: EvaluateFlags['format'],
): string {
  switch (format) {
    case 'json':
      return jsonLine(evaluation);
    case 'html':
      return htmlReport(
        evaluation,
        `Evaluation on ${basename(resolve(inputs.length > 1 ? dirname(inputs[0]) : inputs[0]))}`,
      );
    default:
      return plainText(evaluation);
  }
}

export async function evaluate(inputs: readonly string[], flags: EvaluateFlags): Promise<void> {
  const mode = modeOf(inputs, flags);
  const { output, scores, minConfidence, enrollSeconds, clipSeconds } = flags;
  if (scores && output && resolve(scores) === resolve(output)) {
    throw new WhospokeError('invalid-argument', '--scores and --output name the same file.');
  }
  await checkOutputs(
    [output, scores].filter((path) => path !== undefined),
    [...inputs, ...(flags.system ?? []), flags.trials, flags.uem, flags.background],
  );
  const format = chosenFormat(flags, REPORT_FORMATS);
  if (scores) formatByName(scores, ['text']);
  const settings = await methodSettings(flags);

  const progress = startProgress('Evaluating', 1);
  const evaluation = await mode
    .run(inputs, flags, {
      ...readOptions(flags),
      ...networkConfig(flags),
      methods: flags.method?.includes('all') ? 'all' : flags.method,
      settings,
      minConfidence,
      enrollSeconds,
      clipSeconds,
      textEncoding: flags.textEncoding,
      threads: flags.jobs,
      onProgress: progress.update,
      onSkippedTrack,
    })
    .finally(progress.stop);
  for (const { subject, error } of evaluation.failures) reportFailure(error, subject);
  await writeOutput(output, render(evaluation, inputs, format));
}
