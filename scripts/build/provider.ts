// Bundles the provider into one executable file. Lock files pin its bytes, so nothing of this machine may get into them.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { BUNDLE_NAME } from '../../provider/install.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/**
 * To a shell this is a script, and to Node a string and a comment. Terraform shows a first line on stdout to the user,
 * which `env node` would not give. Node's variables are meant for the user's own programs: preloaded code can spoil the
 * handshake, and extra certificates slow every start.
 */
const LAUNCHER = [
  '#!/bin/sh\n":" //',
  'command -v node >/dev/null || { echo "The Kabang provider needs Node.js 20.19 or later on PATH."; exit 1; }',
  'unset NODE_OPTIONS NODE_EXTRA_CA_CERTS',
  'exec node "$0"',
].join('; ');

function licenceNotices(root: string, inputs: string[]): string[] {
  const packages = new Set(inputs.flatMap((input) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? []));
  return [...packages].sort().map((name) => {
    const licence = readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8');
    return `/*! This file includes ${name}.\n\n${licence.trim()}\n*/`;
  });
}

export async function bundleProvider(root = ROOT): Promise<string> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['provider/plugin/main.ts'],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    mainFields: ['module', 'main'],
    preserveSymlinks: true,
    tsconfigRaw: {},
    // Without comments and layout, only a change to the code is a new version. Names stay, for whoever audits it.
    minifyWhitespace: true,
    lineLimit: 120,
    metafile: true,
    write: false,
  });
  const notices = licenceNotices(root, Object.keys(metafile.inputs));
  return [LAUNCHER, '"use strict";', ...notices, ...outputFiles.map((file) => file.text)].join('\n');
}

export default async function buildProvider(): Promise<void> {
  mkdirSync('dist/provider', { recursive: true });
  writeFileSync(join('dist/provider', BUNDLE_NAME), await bundleProvider(), { mode: 0o755 });
}
