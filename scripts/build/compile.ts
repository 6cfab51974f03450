import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { dirname, relative, sep } from 'node:path';
import { build, type Plugin } from 'esbuild';
import manifest from '../../package.json' with { type: 'json' };

/** Those that a start waits for. */
const WORKERS = ['dist/terraboard-api/store/store-worker.js', 'dist/terraboard-api/sync/ingest-worker.js'];

/** Packages that have only CommonJS code. To `import` one, Node first scans its source for the names that it exports. */
const COMMON_JS = /^(?:fastify|@fastify\/compress|prom-client|pino|yaml|piscina|picomatch|undici)$/;

const requireCommonJs: Plugin = {
  name: 'require-commonjs',
  setup(bundler) {
    bundler.onResolve({ filter: COMMON_JS }, ({ path, namespace }) =>
      namespace === 'required' ? { path, external: true } : { path, namespace: 'required' },
    );
    bundler.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** A module finds workers and other files from its own place. Every file of the bundle lies one folder below `root`. */
function keepPlaces(root: string): Plugin {
  return {
    name: 'keep-places',
    setup(bundler) {
      bundler.onLoad({ filter: /\.js$/ }, ({ path }) => {
        const place = JSON.stringify(`../${relative(root, path).replaceAll(sep, '/')}`);
        const contents = readFileSync(path, 'utf8');
        return { contents: contents.replaceAll('import.meta.url', () => `new URL(${place}, import.meta.url).href`) };
      });
    },
  };
}

/**
 * Finding and reading two hundred modules slows every start. Dependencies stay outside, so that the versions that
 * users audit and update are the ones that run.
 */
async function joinModulesOf(entry: string): Promise<void> {
  const root = dirname(dirname(entry));
  await build({
    entryPoints: [entry],
    outbase: root,
    outdir: root,
    allowOverwrite: true,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    plugins: [requireCommonJs, keepPlaces(root)],
  });
}

export default async function compile(): Promise<void> {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.build.json'], { stdio: 'inherit' });
  for (const entry of [manifest.bin.kabang, ...WORKERS]) await joinModulesOf(entry);
  for (const command of Object.values(manifest.bin)) chmodSync(command, 0o755);
}
