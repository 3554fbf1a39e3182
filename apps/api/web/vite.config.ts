import { defaultClientConditions, defineConfig, type Plugin } from 'vite';

/** Vite copies in a module's files, such as a method's model, even when it drops all its code. */
const dropUnusedModels: Plugin = {
  name: 'drop-unused-models',
  generateBundle(_options, bundle): void {
    const files = Object.values(bundle);
    const code = files.map((file) => (file.type === 'chunk' ? file.code : '')).join();
    for (const file of files) {
      if (file.type !== 'asset') continue;
      const isOfLibrary = file.originalFileNames.some((name) => name.includes('/packages/'));
      const isUsed = code.includes(file.fileName.replace(/.*\//, ''));
      if (isOfLibrary && !isUsed) delete bundle[file.fileName];
    }
  },
};

export default defineConfig({
  // Relative, so that a proxy may serve the page under any path.
  base: './',
  resolve: { conditions: ['@whospoke/source', ...defaultClientConditions] },
  plugins: [dropUnusedModels],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    license: { fileName: 'LICENSES.md' },
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
  },
});
