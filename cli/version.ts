import { readFileSync } from 'node:fs';

// This file runs from dist/cli/.
const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

export const VERSION = manifest.version;
