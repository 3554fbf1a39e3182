import { Option, type Command } from 'commander';
import { REPORT_FORMATS, type EvaluateFlags } from '../evaluate/flags.js';
import {
  addFormatOptions,
  addMethodSettings,
  addReadOptions,
  examples,
  jobsOption,
  minConfidenceOption,
  textEncodingOption,
} from '../options.js';
import { nameList, nonEmpty, positiveInteger, seconds } from '../values.js';

export function addEvaluateCommand(program: Command): void {
  const command = program
    .command('evaluate')
    .summary('measure accuracy on labelled audio')
    .description(
      'Measure accuracy on a corpus, a trial list or a reference RTTM. No store is used.',
    )
    .argument(
      '[input...]',
      'a folder per speaker, a CSV or TSV, a Kaldi folder, or reference RTTMs',
    )
    .usage('[options] <input...>')
    .addOption(textEncodingOption())
    .addOption(jobsOption())

    .optionsGroup('Corpus:')
    .option(
      '--enroll-seconds <s>',
      'audio to enrol per speaker (default: 30; for trials, all)',
      seconds,
    )
    .option('--clip-seconds <s>', 'length of a test clip (default: 3; for trials, all)', seconds)
    .option('--clips <n>', 'the most test clips per speaker (default: 20)', positiveInteger)
    .option('--max-speakers <n>', 'use only the first speakers', positiveInteger)
    .option('--same-recording', 'test on the audio that follows the enrolled, as the papers do')

    .optionsGroup('Trials:')
    .option('--trials <file>', "score this Kaldi or VoxCeleb list on the input's audio", nonEmpty)
    .option('--scores <file>', "also write each trial's score, in Kaldi's format", nonEmpty)

    .optionsGroup('Diarization:')
    .option('--audio <folder>', 'where the recordings are (default: beside their RTTM)', nonEmpty)
    .option('--known-count', 'tell the diarizer how many people speak')
    .addOption(
      new Option('--system <rttm...>', 'score these turns, and read no audio').conflicts([
        'audio',
        'knownCount',
        'method',
      ]),
    )
    .option('--uem <file>', 'score only these stretches', nonEmpty)
    .option('--collar <s>', 'ignore this much on each side of a boundary (default: 0.25)', seconds)
    .addOption(
      new Option('--regions <kind>', 'what to score (default: all)').choices([
        'all',
        'single',
        'overlap',
        'nonoverlap',
      ]),
    );

  addFormatOptions(command, REPORT_FORMATS)
    .optionsGroup('Method:')
    .option(
      '--method <names>',
      'methods to compare, parted by commas, or all (default: as for identify)',
      nameList,
    )
    .addOption(minConfidenceOption());

  addReadOptions(addMethodSettings(command))
    .addHelpText(
      'after',
      examples(
        'whospoke evaluate voices/',
        'whospoke evaluate LibriSpeech/dev-clean --method all -o report.html',
        'whospoke evaluate voxceleb1/wav --trials veri_test.txt --scores scores.txt',
        'whospoke evaluate meetings/*.rttm',
        'whospoke evaluate reference.rttm --system output.rttm --collar 0',
      ),
    )
    .action(async (inputs: string[], flags: EvaluateFlags) => {
      // In `--system out.rttm reference.rttm`, the option takes both.
      const { system = [] } = flags;
      if (inputs.length === 0 && system.length > 1) {
        [inputs, flags] = [system.slice(-1), { ...flags, system: system.slice(0, -1) }];
      }
      if (inputs.length === 0) command.error("error: missing required argument 'input'");
      const { evaluate } = await import('../evaluate/run.js');
      await evaluate(inputs, flags);
    });
}
