import { readFile } from 'node:fs/promises';
import {
  DEFAULT_MIN_CONFIDENCE,
  METHOD_INFO,
  METHOD_NAMES,
  type MethodSettings,
  type SettingInfo,
} from '@whospoke/pipeline';
import type { MethodConfig } from '@whospoke/pipeline/node';
import { InvalidArgumentError, Option, type Command } from 'commander';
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
  readonly method?: string;
  readonly embedder?: MethodConfig['embedders'];
  readonly background?: string;
  readonly models?: string;
  readonly provider?: MethodConfig['provider'];
}

export function methodOption(): Option {
  const help = `${METHOD_NAMES.join(', ')} or an --embedder's name (default: neural, or ubm without its network)`;
  return new Option('--method <name>', help).argParser(nonEmpty);
}

/** By each setting's name, the methods that read it, and what it is to them. */
const SETTINGS = new Map<string, [method: string, info: SettingInfo][]>();
for (const [method, { settings }] of Object.entries(METHOD_INFO)) {
  for (const [name, info] of Object.entries(settings)) {
    SETTINGS.set(name, [...(SETTINGS.get(name) ?? []), [method, info]]);
  }
}

function settingOption(name: string, readers: [string, SettingInfo][]): Option {
  const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const help = [...new Set(readers.map(([, info]) => info.help))]
    .map((text) => {
      const methods = readers.filter(([, info]) => info.help === text).map(([method]) => method);
      return `${methods.join(', ')}: ${text}`;
    })
    .join('; ');
  const [[, { value }]] = readers;
  if (value === 'file') return new Option(`${flag} <file>`, help).argParser(inputFile);
  if (value === 'count') return new Option(`${flag} <n>`, help).argParser(positiveInteger);
  return new Option(`${flag} <name>`, help).choices(value);
}

export function addNetworkOptions(command: Command): Command {
  const models = 'a folder with the networks, or none (default: $WHOSPOKE_MODELS, or a download)';
  const provider = new Option('--provider <name>', 'where the networks run (default: cpu)');
  return command
    .option('--models <dir>', models, nonEmpty)
    .addOption(provider.choices(['cpu', 'cuda', 'coreml', 'directml']))
    .option(
      '--embedder <name=module>',
      'an embedder of your own, and its name as a method',
      embedder,
    );
}

function embedder(text: string, earlier: MethodConfig['embedders']): MethodConfig['embedders'] {
  const [, name, path] = /^([^=,]+)=(.+)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write a name, "=" and the path of a module.');
  return { ...earlier, [name]: inputFile(path) };
}

export function addMethodSettings(command: Command): Command {
  addNetworkOptions(command);
  for (const [name, readers] of SETTINGS) command.addOption(settingOption(name, readers));
  return command;
}

export function addMethodOptions(command: Command): Command {
  return addMethodSettings(command.optionsGroup('Method:').addOption(methodOption()));
}

export async function methodSettings(flags: Omit<MethodFlags, 'method'>): Promise<MethodSettings> {
  const settings: Record<string, unknown> = {};
  for (const [name, [[, { value }]]] of SETTINGS) {
    const given = flags[name as keyof MethodSettings];
    if (given !== undefined) settings[name] = value === 'file' ? await readFile(`${given}`) : given;
  }
  return settings;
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
