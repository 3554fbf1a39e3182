import { copyFile } from 'node:fs/promises';
import { defineConfig } from 'tsup';

export default defineConfig({
  entry: ['src/main.ts'],
  format: 'esm',
  target: 'es2023',
  clean: true,
  // Bundled, commander loads sooner. It is CommonJS, so it needs a `require` for Node's modules.
  noExternal: ['commander'],
  banner: {
    js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);",
  },
  onSuccess: () => copyFile('../../node_modules/commander/LICENSE', 'dist/LICENSE.commander'),
});
