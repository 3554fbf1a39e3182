import { readFile } from 'node:fs/promises';
import {
  DEFAULT_METHOD,
  DEFAULT_MIN_CONFIDENCE,
  METHOD_NAMES,
  type MethodName,
  type MethodSettings,
} from '@whospoke/pipeline';
import { Option, type Command } from 'commander';
import { inputFile, nameList, nonEmpty, positiveInteger, probability } from './values.js';

export const DEFAULT_DB = process.env.WHOSPOKE_DB || 'whospoke.db';

export function dbOption(): Option {
  // Help names the variable and not its value, which may hold a password.
  return new Option('--db <store>', 'a SQLite file or a postgres:// URL')
    .argParser(nonEmpty)
    .default(DEFAULT_DB, '$WHOSPOKE_DB, or else whospoke.db');
}

export function speakersOption(): Option {
  return new Option('--speakers <names>', 'consider only these people, parted by commas').argParser(
    nameList,
  );
}

export function minConfidenceOption(): Option {
  return new Option(
    '--min-confidence <p>',
    `say unknown below this probability (default: ${DEFAULT_MIN_CONFIDENCE})`,
  ).argParser(probability);
}

export function textEncodingOption(): Option {
  return new Option(
    '--text-encoding <name>',
    'of text files that are not UTF-8, such as windows-1252',
  ).argParser(nonEmpty);
}

export interface MethodFlags extends Omit<MethodSettings, 'background'> {
  readonly method: MethodName;
  readonly background?: string;
}

export function methodOption(): Option {
  return new Option('--method <name>', 'how voices are modelled')
    .choices(METHOD_NAMES)
    .default(DEFAULT_METHOD);
}

export function addMethodSettings(command: Command): Command {
  return command
    .option('--background <file>', 'ubm: a background model of your own', inputFile)
    .option('--components <n>', 'gmm: Gaussians per speaker; hc-gmm: the most', positiveInteger)
    .addOption(
      new Option('--covariance <kind>', 'gmm, hc-gmm: shape of each Gaussian').choices([
        'diagonal',
        'full',
      ]),
    )
    .addOption(
      new Option('--criterion <name>', "hc-gmm: what picks a speaker's size").choices([
        'bic',
        'paper',
      ]),
    )
    .option('--codebook-size <n>', 'markov: entries in the codebook', positiveInteger);
}

export function addMethodOptions(command: Command): Command {
  return addMethodSettings(command.optionsGroup('Method:').addOption(methodOption()));
}

export async function methodSettings(flags: Omit<MethodFlags, 'method'>): Promise<MethodSettings> {
  const { components, covariance, criterion, codebookSize } = flags;
  const background = flags.background === undefined ? undefined : await readFile(flags.background);
  const settings = Object.entries({ background, components, covariance, criterion, codebookSize });
  return Object.fromEntries(settings.filter(([, value]) => value !== undefined));
}

export interface ReadFlags {
  readonly channel?: number;
  readonly allowDamaged?: boolean;
}

export function addReadOptions(command: Command): Command {
  return command
    .optionsGroup('Audio:')
    .option('--channel <n>', 'listen to this channel only, counted from 1', positiveInteger)
    .option('--allow-damaged', 'use the readable part of a damaged or cut-off file');
}

export const readOptions = ({ channel, allowDamaged }: ReadFlags): ReadFlags => ({
  channel,
  allowDamaged,
});

export function addFormatOptions(command: Command, formats: readonly string[]): Command {
  return command
    .optionsGroup('Output:')
    .addOption(
      new Option('--format <name>', "default: by --output's extension, or else text").choices(
        formats,
      ),
    )
    .addOption(new Option('--json', 'short for --format json').conflicts('format'))
    .option('-o, --output <file>', 'write to this file', nonEmpty);
}

export interface BatchFlags {
  readonly jobs?: number;
  readonly queue?: boolean;
}

export function jobsOption(): Option {
  return new Option('--jobs <n>', 'threads to use (default: up to one per core)').argParser(
    positiveInteger,
  );
}

export function addBatchOptions(command: Command): Command {
  return command
    .optionsGroup('Batches:')
    .addOption(jobsOption())
    .addOption(
      new Option('--queue', 'hand the work to `whospoke worker`s on a postgres:// store').conflicts(
        'jobs',
      ),
    );
}

/** A block for the end of `--help`. */
export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
