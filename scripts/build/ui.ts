import { resolve } from 'node:path';
import { build } from 'vite';

export default async function buildUi(): Promise<void> {
  await build({
    configFile: false,
    root: 'web/ui',
    // Relative, so that one build works under any path prefix.
    base: './',
    logLevel: 'warn',
    build: {
      outDir: resolve('dist/web/ui'),
      emptyOutDir: true,
      // The Content-Security-Policy allows no data: URL.
      assetsInlineLimit: 0,
      modulePreload: false,
      reportCompressedSize: false,
      license: { fileName: 'third-party-licenses.md' },
    },
  });
}
