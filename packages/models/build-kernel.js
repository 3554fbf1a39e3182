// Compiles assembly/ into a TypeScript module, so that no bundler or browser has a file to fetch.
import { writeFile } from 'node:fs/promises';
import asc from 'assemblyscript/asc';

// 32 MB is enough for most work, and costs nothing until it is used. Once any WebAssembly memory
// has grown, V8 adds a check to every access to any typed array.
const flags =
  '--enable simd --runtime stub -O3 --noAssert --use abort= --initialMemory 512 --outFile kernel.wasm';
const { error, stderr } = await asc.main(['assembly/index.ts', ...flags.split(' ')], {
  writeFile: (_name, bytes) =>
    writeFile('src/kernel/binary.generated.ts', `export default new Uint8Array([${bytes}]);\n`),
});
if (error) throw new Error(`${error.message}\n${stderr}`);
