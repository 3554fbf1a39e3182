import { collectGarbageLessOften } from '@whospoke/pipeline/node';

/** Setting a flag voids Node's cache of its own compiled modules, which a short run depends on. */
const LONG_RUN_MS = 200;

/** Optimising what runs only once per file costs more than it saves. Later V8s lack this flag. */
function compileLess(): void {
  if (!process.version.startsWith('v20.')) return;
  process.getBuiltinModule('node:v8').setFlagsFromString('--interrupt-budget=1000000');
}

export function tuneForLongRuns(): void {
  setTimeout(() => {
    collectGarbageLessOften();
    compileLess();
  }, LONG_RUN_MS).unref();
}
