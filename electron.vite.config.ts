import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';

// The oldest runtime is Electron 25 (Node 18, Chromium 114). A sandboxed preload must be CommonJS.
const commonJs = () => ({
  build: {
    target: 'node18',
    rolldownOptions: { output: { format: 'cjs' as const, entryFileNames: '[name].cjs' } },
  },
});

export default defineConfig({
  main: commonJs(),
  preload: commonJs(),
  renderer: {
    plugins: [react()],
    // The content security policy allows no `data:` address, so no asset may be inlined.
    build: { target: 'chrome114', minify: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 2000 },
  },
});
