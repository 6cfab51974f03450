// The checksum of each version of the provider. Users' lock files pin those bytes, so an entry is never changed.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { PROVIDER_VERSION } from '../provider/address.js';

const RECORD = new URL('../provider/releases.json', import.meta.url);
const RECORD_COMMAND = '`npx tsx scripts/record-provider.ts`';

function readReleases(record: URL): Record<string, string> {
  return JSON.parse(readFileSync(record, 'utf8')) as Record<string, string>;
}

function checksum(bundle: string | Buffer): string {
  return `sha256:${createHash('sha256').update(bundle).digest('hex')}`;
}

/** Throws unless these are the recorded bytes of the current version. */
export function checkRelease(bundle: string | Buffer, record = RECORD): void {
  const recorded = readReleases(record)[PROVIDER_VERSION];
  if (recorded === checksum(bundle)) return;
  if (!recorded) throw new Error(`Provider ${PROVIDER_VERSION} is not recorded yet. Run ${RECORD_COMMAND}.`);
  throw new Error(
    `The provider's bytes have changed, but its version is still ${PROVIDER_VERSION}. That would break every lock ` +
      'file that records this version. If the change is meant (it is built from provider/plugin, core/model, esbuild ' +
      `and two libraries), raise PROVIDER_VERSION in provider/address.ts, then run ${RECORD_COMMAND}.`,
  );
}

/** Adds the current version. It refuses to give a recorded version other bytes. */
export function recordRelease(bundle: string | Buffer, record = RECORD): void {
  const releases = readReleases(record);
  releases[PROVIDER_VERSION] ??= checksum(bundle);
  writeFileSync(record, `${JSON.stringify(releases, null, 2)}\n`);
  checkRelease(bundle, record);
}
