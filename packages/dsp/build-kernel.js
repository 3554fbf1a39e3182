// Compiles assembly/ into a module that any bundler can carry.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const flags = '-O3 --runtime stub --enable simd --noAssert --importMemory --noExportMemory';
const { error, stderr } = await asc.main(['assembly/index.ts', '-o', 'wasm', ...flags.split(' ')], {
  writeFile(_, bytes) {
    const source = `export const KERNEL: number[] = [${bytes.join()}];\n`;
    writeFileSync('src/kernel.generated.ts', source);
  },
});
if (error) throw new Error(stderr.toString(), { cause: error });
