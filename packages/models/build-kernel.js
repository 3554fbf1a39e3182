// Compiles assembly/ into a TypeScript module, so that no bundler or browser has a file to fetch.
import { writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';

const flags = '--enable simd --runtime stub -O3 --noAssert --use abort= --outFile kernel.wasm';
const { error, stderr } = await asc.main(['assembly/index.ts', ...flags.split(' ')], {
  writeFile: (_name, bytes) =>
    writeFile('src/kernel/binary.generated.ts', `export default new Uint8Array([${bytes}]);\n`),
});
if (error) throw new Error(`${error.message}\n${stderr}`);
