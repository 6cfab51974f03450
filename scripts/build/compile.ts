import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { build, type Plugin } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };

/** A module finds workers and other files from its own place. Every file of the bundle lies one folder below dist/. */
const keepPlaces: Plugin = {
  name: 'keep-places',
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
      const place = JSON.stringify(`../${relative('dist', path).replaceAll(sep, '/')}`);
      const contents = readFileSync(path, 'utf8');
      return { contents: contents.replaceAll('import.meta.url', () => `new URL(${place}, import.meta.url).href`) };
    });
  },
};

/**
 * Finding and reading two hundred modules slows every start. Dependencies stay outside, so that the versions that
 * users audit and update are the ones that run.
 */
async function joinModulesOf(command: string): Promise<void> {
  await build({
    entryPoints: [command],
    outbase: 'dist',
    outdir: 'dist',
    allowOverwrite: true,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    plugins: [keepPlaces],
  });
}

export default async function compile(): Promise<void> {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
  await joinModulesOf(manifest.bin.kabang);
  for (const command of Object.values(manifest.bin)) chmodSync(command, 0o755);
}
