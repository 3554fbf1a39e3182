import { readFileSync } from 'node:fs';
import { METHOD_NAMES } from '@whospoke/pipeline';
import { Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { version } from '../package.json';
import type { Settings } from './settings.js';

const count = z.int().min(1);
const amount = z.number().positive();

function numberOption(flags: string, help: string, schema: z.ZodNumber, preset?: number): Option {
  return new Option(flags, help).default(preset).argParser((text) => {
    const { data, error } = schema.safeParse(Number(text));
    if (error) throw new InvalidArgumentError(`${error.issues[0].message}.`);
    return data;
  });
}

const OPTIONS = [
  new Option('--db <path|url>', 'a SQLite file, or postgres://...').default('whospoke.db'),
  new Option('--host <address>', 'any but loopback needs WHOSPOKE_API_KEY').default('127.0.0.1'),
  numberOption('--port <n>', '0 picks a free one', z.int().min(0).max(65_535), 8080),
  new Option('--token-file <path>', 'without a key (default: ~/.config/whospoke/token)'),
  new Option(
    '--method <name>',
    'for requests that name none (default: neural, or else ubm)',
  ).choices(METHOD_NAMES),
  new Option('--models <dir>', 'a folder with the networks, or none (default: a download)'),
  new Option('--provider <name>', 'where the networks run (default: cpu)').choices([
    'cpu',
    'cuda',
    'coreml',
    'directml',
  ]),
  new Option('--background <file>', 'a background model of your own').argParser((path) =>
    readFileSync(path),
  ),
  numberOption('--threads <n>', 'for work on uploads (default: one per core)', count),
  numberOption('--proxies <n>', 'trusted proxies in front of the server', z.int().min(0), 0),
  numberOption('--max-megabytes <n>', 'size of an upload', amount, 1000),
  numberOption('--max-seconds <n>', 'duration of an upload or live stream', amount, 6 * 3600),
  numberOption('--max-jobs <n>', 'uploads at once, waiting or running', count, 64),
  numberOption('--max-streams <n>', 'live streams at once', count, 100),
  numberOption('--max-wrong-keys <n>', 'from one address in a minute', count, 10),
  numberOption('--stall-seconds <n>', 'how long a client may be silent', amount.max(3600), 30),
];

/** Reads the flags and the environment: `--max-jobs` is also `WHOSPOKE_MAX_JOBS`, and so on. */
export function readSettings(): Settings {
  const program = new Command('whospoke-api')
    .description(
      'Serves the whospoke API and its web page. WHOSPOKE_API_KEY sets the key, and ' +
        'WHOSPOKE_RECOGNITION_KEY one that can only recognise.',
    )
    .version(version)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
  for (const option of OPTIONS) {
    program.addOption(option.env(`WHOSPOKE_${option.name().toUpperCase().replaceAll('-', '_')}`));
  }
  return {
    ...program.parse().opts<Settings>(),
    key: process.env.WHOSPOKE_API_KEY?.trim(),
    recognitionKey: process.env.WHOSPOKE_RECOGNITION_KEY?.trim(),
  };
}
