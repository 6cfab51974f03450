import { formatDuration } from '../../core/model/duration.js';
import type { Finding } from '../../core/model/findings.js';
import type { Awaited } from '../waiting.js';
import { counted } from '../../fleet/phrases.js';
import { findingLines, type Report } from './report.js';

export interface WaitResult {
  readonly published: boolean;
  readonly hosts: readonly Awaited[];
  /** The sync's, after a time-out. */
  readonly findings: readonly Finding[];
  /** Locks, stale sources, an incomplete fleet and the last failure to read it. */
  readonly notes: readonly string[];
}

export function waitReport({ published, hosts, findings, notes }: WaitResult, timeoutMs: number): Report {
  const missing = hosts.filter((host) => !host.published);
  const names = hosts.map(({ hostname }) => hostname).join(', ');
  const lines = missing.flatMap(({ hostname, ip, reasons }) => [
    ip ? `${hostname}=${ip}` : hostname,
    ...reasons.map((reason) => `  ${reason}`),
  ]);
  return {
    summary: published
      ? `Published: ${names}.`
      : `Timed out after ${formatDuration(timeoutMs)}: ${missing.length} of ${counted(hosts.length, 'host')} not published.`,
    sections: [
      { title: 'Not published', lines },
      { title: 'Last seen', lines: [...notes, ...findingLines(findings)] },
    ],
  };
}
