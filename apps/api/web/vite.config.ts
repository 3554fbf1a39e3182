import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  // Relative, so that a proxy may serve the page under any path.
  base: './',
  resolve: { conditions: ['@whospoke/source', ...defaultClientConditions] },
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    license: { fileName: 'LICENSES.md' },
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // The server recognises. Vite would copy the methods' models in, though nothing loads them.
    rolldownOptions: {
      external: (id, importer) => id.startsWith('./') && importer?.endsWith('/methods/index.ts'),
    },
  },
});
