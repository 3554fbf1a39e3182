import { once } from 'node:events';
import type { Command } from 'commander';
import { networkConfig } from '../batch.js';
import {
  addNetworkOptions,
  dbOption,
  examples,
  jobsOption,
  methodSettings,
  type MethodFlags,
} from '../options.js';
import { tell, warn } from '../terminal.js';
import { inputFile } from '../values.js';

interface WorkerFlags extends MethodFlags {
  readonly db: string;
  readonly jobs?: number;
}

async function work(flags: WorkerFlags): Promise<void> {
  const { startWorker } = await import('@whospoke/pipeline/queue');
  const worker = await startWorker({
    ...networkConfig(flags),
    db: flags.db,
    threads: flags.jobs,
    background: (await methodSettings(flags)).background,
    onJob: ({ kind, error }) => tell(error ? `${kind} failed: ${error.message}` : `${kind} done`),
    onError: ({ message }) => warn(message),
  });
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  tell('Waiting for work. Ctrl-C stops.');
  await stopped;
  tell('Finishing the work under way.');
  await worker.close();
}

export function addWorkerCommand(program: Command): void {
  addNetworkOptions(program.command('worker'))
    .summary('do the work that --queue submits')
    .description(
      'Do the work that --queue submits to a postgres:// store. Run one on each machine. ' +
        'All of them must see the audio under the same paths.',
    )
    .addOption(dbOption())
    .addOption(jobsOption())
    .option('--background <file>', 'the background model of batches that name one', inputFile)
    .addHelpText(
      'after',
      examples(
        'export WHOSPOKE_DB=postgres://user@host/voices',
        'whospoke worker &',
        'whospoke identify /mnt/calls --queue --json',
      ),
    )
    .action(work);
}
