import { terminalText } from '@whospoke/pipeline/formats';
import type { Command } from 'commander';
import { runJobs, type RecognizerFlags } from '../batch.js';
import { fileResult, verdictText } from '../identification.js';
import {
  addMethodOptions,
  addReadOptions,
  dbOption,
  examples,
  minConfidenceOption,
  readOptions,
  type ReadFlags,
} from '../options.js';
import { EXIT_CODES, jsonLine, print, reportFailure } from '../terminal.js';

interface VerifyFlags extends RecognizerFlags, ReadFlags {
  readonly json?: boolean;
}

async function verify(speaker: string, file: string, flags: VerifyFlags): Promise<void> {
  // Success has to be earned: a process that ends early must not look like an acceptance.
  process.exitCode = EXIT_CODES.notAccepted;
  const job = { kind: 'verify' as const, speaker, audio: file, options: readOptions(flags) };
  for await (const [, outcome] of runJobs('Verifying', [job], flags)) {
    const result = fileResult(file, outcome);
    const accepted = result.status === 'recognized';
    if (flags.json) await print(jsonLine(result));
    if (result.status === 'error') return reportFailure(result.error, file);
    const verdict = `${accepted ? 'accepted' : 'not accepted'}: ${verdictText(result)}`;
    if (!flags.json) await print(`${terminalText(file)}: ${verdict}\n`);
    if (accepted) process.exitCode = 0;
  }
}

export function addVerifyCommand(program: Command): void {
  const command = program
    .command('verify')
    .summary('check that a clip is one particular person')
    .description(
      'Check that a clip is one particular person. Exits 0 if so, and 1 if not or if there is ' +
        'too little speech. A replayed or cloned voice is not detected.',
    )
    .argument('<name>', 'who the speaker claims to be')
    .argument('<file>', 'an audio file')
    .addOption(minConfidenceOption())
    .option('--json', 'print a JSON object')
    .addOption(dbOption());
  addMethodOptions(addReadOptions(command))
    .addHelpText(
      'after',
      examples(
        'whospoke verify Host clip.wav',
        'whospoke verify Host clip.wav --min-confidence 0.99 && echo "it is the host"',
      ),
    )
    .action(verify);
}
