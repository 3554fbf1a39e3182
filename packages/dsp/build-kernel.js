// Compiles the resampler's inner loop into a module that any bundler can carry.
import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';

const flags = ['-O3', '--runtime', 'stub', '--enable', 'simd', '--noAssert'];
const { error, stderr } = await asc.main(['assembly/convolve.ts', '-o', 'wasm', ...flags], {
  writeFile(_, bytes) {
    const source = `export const KERNEL: number[] = [${bytes.join()}];\n`;
    writeFileSync('src/audio/resampling/kernel.generated.ts', source);
  },
});
if (error) throw new Error(stderr.toString(), { cause: error });
