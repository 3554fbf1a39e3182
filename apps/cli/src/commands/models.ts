import type { DownloadProgress, ResolvedModels } from '@whospoke/pipeline/node';
import type { Command } from 'commander';
import { examples } from '../options.js';
import { startProgress, type Progress } from '../progress.js';
import { jsonLine, print, reportError, table, tell } from '../terminal.js';
import { nonEmpty } from '../values.js';

interface ModelStatus extends Partial<NonNullable<ResolvedModels['embedding']>> {
  readonly model: string;
  readonly status: 'ready' | 'wrong' | 'missing';
}

/** Says what is being downloaded, with one bar for all the files. */
export function downloadProgress(): (progress: DownloadProgress) => void {
  const files = new Map<string, DownloadProgress>();
  let bar: Progress | undefined;
  return (progress) => {
    if (!files.has(progress.file)) {
      tell(`Downloading ${progress.file} (${Math.round(progress.total / 1e6)} MB), once.`);
    }
    const all = [...files.set(progress.file, progress).values()];
    const sum = (key: 'received' | 'total'): number => all.reduce((n, file) => n + file[key], 0);
    bar ??= startProgress('Downloading', 1);
    bar.update(sum('received') / sum('total'));
    if (all.every(({ ended }) => ended)) {
      bar.stop();
      bar = undefined;
    }
  };
}

export function addModelsCommand(program: Command): void {
  const models = program
    .command('models')
    .description('show or download the neural models')
    .addHelpText(
      'after',
      examples(
        'whospoke models status',
        'whospoke models pull            # into the cache',
        'whospoke models pull models/    # for --models on a machine with no network',
      ),
    );

  models
    .command('status')
    .description('say which models are here, and download nothing')
    .argument('[dir]', 'look in this folder, as --models does', nonEmpty)
    .option(
      '--models <dir>',
      'a folder, or none (default: $WHOSPOKE_MODELS, or else the cache)',
      nonEmpty,
    )
    .option('--json', 'print one JSON object')
    .action(async (folder: string | undefined, flags: { models?: string; json?: boolean }) => {
      const { openNetworks, resolveModels } = await import('@whospoke/pipeline/node');
      const found = await resolveModels({ models: folder ?? flags.models, prepare: false });
      const networks = openNetworks(found);
      const rows: ModelStatus[] = [];
      for (const model of ['segmentation', 'embedding'] as const) {
        const loads = await networks[model]?.load().then(Boolean, reportError);
        const status = loads ? 'ready' : found[model] ? 'wrong' : 'missing';
        rows.push({ model, status, ...found[model] });
      }
      await networks.close();
      const { unavailable } = found;
      await print(
        flags.json ? jsonLine({ models: rows, unavailable }) : statusText(rows, unavailable),
      );
    });

  models
    .command('pull')
    .description('download the models now')
    .argument('[dir]', 'put them in this folder, and not in the cache', nonEmpty)
    .action(async (folder?: string) => {
      const { pullModels } = await import('@whospoke/pipeline/node');
      for (const result of await pullModels(folder, { onProgress: downloadProgress() })) {
        if (typeof result === 'string') await print(table([[result]]));
        else reportError(result);
      }
    });
}

function statusText(models: readonly ModelStatus[], unavailable?: string): string {
  const rows = models.map(({ model, status, id = '', path = '', quantized }) => [
    model,
    status,
    id.slice(0, 12),
    status !== 'ready' ? '' : quantized ? '8-bit' : 'float32',
    path,
  ]);
  return table(rows) + (unavailable ? table([[unavailable]]) : '');
}
