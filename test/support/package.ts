// The package as users get it, installed in a project outside the checkout.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT, tempFolder } from './files.js';
import { succeed } from './processes.js';

/** Runs npm as from a user's shell: `npm test` exports settings that would point it back at the checkout. */
export function npm(args: string[], cwd: string) {
  const inherited = Object.keys(process.env).filter((name) =>
    /^npm_(config_local_prefix|package_|lifecycle_)/.test(name),
  );
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    // As variables, these also reach the npm that prepares a git dependency.
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
  return succeed('npm', args, { cwd, env });
}

/** Packs a copy of the built tree without `prepare`, which would rebuild dist/ under the tests that are using it. */
async function packTarball() {
  const scripts = { ...manifest.scripts, prepare: undefined };
  const copy = tempFolder({ 'package.json': JSON.stringify({ ...manifest, scripts }) });
  for (const path of [...manifest.files, 'README.md']) {
    if (existsSync(join(ROOT, path))) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  }
  const [{ filename }] = JSON.parse(await npm(['pack', '--json'], copy));
  return join(copy, filename);
}

/** What `npm run pack:constructs` gives, without its build. */
export async function packConstructs() {
  const folder = tempFolder();
  const name = await succeed(join(ROOT, 'node_modules/.bin/tsx'), ['scripts/pack-constructs.ts', folder], {
    cwd: ROOT,
  });
  return join(folder, name.trim());
}

interface InstallOptions {
  /** What to give `npm install`. By default the tarball of the built tree. */
  from?: string;
  /** More packages, such as `cdktf`, at the versions that the checkout has. */
  packages?: string[];
  /** The project's own files. */
  files?: Record<string, string>;
}

/** Makes a project that depends on the package, which must accept this Node. `bin` gives the path of one of its commands. */
export async function installPackage({ from, packages = [], files = {} }: InstallOptions = {}) {
  const { default: lock } = await import('../../package-lock.json', { with: { type: 'json' } });
  const locked: Record<string, { version: string }> = lock.packages;
  const more = packages.map((name) => `${name}@${locked[`node_modules/${name}`]!.version}`);
  const folder = tempFolder({ 'package.json': JSON.stringify({ private: true, type: 'module' }), ...files });
  await npm(['install', '--engine-strict', from ?? (await packTarball()), ...more], folder);
  return { folder, bin: (command: string) => join(folder, 'node_modules/.bin', command) };
}
