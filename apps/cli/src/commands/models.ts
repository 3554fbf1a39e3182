import type { DownloadProgress, ResolvedModels } from '@whospoke/pipeline/node';
import type { Command } from 'commander';
import { examples } from '../options.js';
import { startProgress, type Progress } from '../progress.js';
import { jsonLine, print, reportError, table, tell } from '../terminal.js';
import { nonEmpty } from '../values.js';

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
      await print(flags.json ? jsonLine(found) : statusText(found));
      const networks = openNetworks(found);
      for (const network of [networks.segmentation, networks.embedding]) {
        await network?.load().catch(reportError);
      }
      await networks.close();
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

function statusText(models: ResolvedModels): string {
  const rows = (['segmentation', 'embedding'] as const).map((kind) => {
    const file = models[kind];
    if (!file) return [kind, 'missing', '', '', ''];
    return [kind, 'ready', file.id.slice(0, 12), file.quantized ? '8-bit' : 'float32', file.path];
  });
  return table(rows) + (models.unavailable ? table([[models.unavailable]]) : '');
}
