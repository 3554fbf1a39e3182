/** Setting a flag voids Node's cache of its own compiled modules, which a short run depends on. */
const LONG_RUN_MS = 200;

/**
 * V8 counts short-lived arrays of audio against a limit that follows the size of the JavaScript
 * heap, which here is tiny. Left alone, it collects the whole heap after nearly every file.
 */
const COLLECT_LESS = '--heap-growing-percent=600';
/** Optimising what runs only once per file costs more than it saves. Later V8s lack this flag. */
const COMPILE_LESS = process.version.startsWith('v20.') ? '--interrupt-budget=1000000' : '';

export function tuneForLongRuns(): void {
  setTimeout(() => {
    process.getBuiltinModule('node:v8').setFlagsFromString(`${COLLECT_LESS} ${COMPILE_LESS}`);
  }, LONG_RUN_MS).unref();
}
