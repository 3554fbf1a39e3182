import { defaultClientConditions, defineConfig } from 'vite';

export default defineConfig({
  // Relative, so that a proxy may serve the page under any path.
  base: './',
  resolve: { conditions: ['@whospoke/source', ...defaultClientConditions] },
  // The content security policy allows no data: URLs.
  build: { outDir: '../dist/web', emptyOutDir: true, assetsInlineLimit: 0 },
});
