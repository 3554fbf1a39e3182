/** Setting a flag voids Node's cache of its own compiled modules, which a short run depends on. */
const LONG_RUN_MS = 300;

/**
 * V8 counts short-lived arrays of audio against a limit that follows the size of the JavaScript
 * heap, which here is tiny. Left alone, it collects the whole heap after nearly every file.
 */
export function collectGarbageLessOften(): void {
  setTimeout(() => {
    process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=600');
  }, LONG_RUN_MS).unref();
}
