import type { Lock } from '../../core/model/status.js';

const FIELDS = {
  id: 'ID',
  operation: 'Operation',
  info: 'Info',
  who: 'Who',
  version: 'Version',
  created: 'Created',
  path: 'Path',
} satisfies Record<Exclude<keyof Lock, 'idle'>, string>;

/** Far more than Terraform writes. What is larger is not read. */
export const MAX_LOCK_BYTES = 64 * 1024;

/** Terraform's lock JSON. A lock that says nothing readable is held all the same. */
export function parseLock(content: string | Uint8Array | undefined): Lock {
  try {
    const info = JSON.parse(Buffer.from(content ?? '').toString()) as Record<string, unknown>;
    const fields = Object.entries(FIELDS).map(([field, key]) => [field, info[key]] as const);
    return Object.fromEntries(fields.filter(([, value]) => typeof value === 'string' && value !== ''));
  } catch {
    return {};
  }
}
