// Prometheus drops every target that an answer omits, so `[]` must mean that there are none.
import { ApiError } from '../core/model/errors.js';
import type { Finding } from '../core/model/findings.js';
import type { Catalog } from '../fleet/catalog.js';
import { someOf } from '../fleet/phrases.js';

const CAUSES = ['source-empty', 'state-unreadable'];

/** For a fleet that is incomplete and has no host at all, as when a new store looks in the wrong place. */
export function noHostsYet(incomplete: readonly string[], findings: readonly Finding[]): ApiError {
  const causes = findings.filter(({ code }) => CAUSES.includes(code)).slice(0, 3);
  const why = causes.map(({ message, fix }) => `${message} ${fix}`).join(' ');
  return new ApiError(503, 'No host has been found yet', why || `Not yet read unlocked: ${someOf(incomplete)}.`);
}

/** A confined token is not told where the sources are. */
export function refuseIfNoHostsYet({ incomplete, applications, syncFindings }: Catalog, isConfined: boolean): void {
  if (incomplete.length === 0 || applications.some(({ members }) => members.length > 0)) return;
  throw isConfined ? noHostsYet(['the sources'], []) : noHostsYet(incomplete, syncFindings);
}
