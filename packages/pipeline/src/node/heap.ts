/**
 * Call it once in a program that works through many files. V8 counts short-lived arrays of audio
 * against a limit that follows the size of the JavaScript heap, which here is tiny. Left alone, it
 * collects the whole heap after nearly every file. This holds for all threads of the process.
 *
 * @example
 * collectGarbageLessOften();
 * for (const file of files) console.log(await recognizer.identify(file));
 */
export function collectGarbageLessOften(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=600');
}
