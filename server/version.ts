import { existsSync, readFileSync } from 'node:fs';

/** Built, this file is one folder deeper. */
const manifest = ['../package.json', '../../package.json']
  .map((path) => new URL(path, import.meta.url))
  .find(existsSync);

export const VERSION = (JSON.parse(readFileSync(manifest as URL, 'utf8')) as { version: string }).version;
