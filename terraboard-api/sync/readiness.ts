// A half-loaded fleet must never pass for the whole one.
import { ApiError } from '../../core/model/errors.js';
import type { SourceRecord } from '../store/records.js';

export function isReady(sources: readonly SourceRecord[]): boolean {
  return sources.length > 0 && sources.every(({ ready }) => ready);
}

function whyNotReady({ name, restored, lastError }: SourceRecord): string {
  const when = restored ? 'since the store was restored or copied' : 'yet';
  // If every state was destroyed and deleted after the backup, no reading will ever come.
  const fix = ` If /api/status shows that its states are missing, and they are gone for good, run: kabang forget --source ${name}`;
  return `The source ${name} has not been read ${when}${lastError ? `: ${lastError}` : ''}.${restored && !lastError ? fix : ''}`;
}

export function requireReady(sources: readonly SourceRecord[]): void {
  if (isReady(sources)) return;
  const reasons = sources.filter(({ ready }) => !ready).map(whyNotReady);
  throw new ApiError(503, 'Not ready', reasons.join(' ') || 'No source has been read yet.');
}
