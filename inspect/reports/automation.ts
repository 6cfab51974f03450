// Runs, and hosts' statuses with automations, in words.
import { stripVTControlCharacters } from 'node:util';
import type { HostAutomation, RunDetail, RunSummary } from '../../core/model/automation.js';
import { formatDuration } from '../../core/model/duration.js';
import { localTimeText } from '../../core/model/typed-time.js';
import { groupBy } from '../../fleet/collections.js';
import { counted, someOf } from '../../fleet/phrases.js';
import type { Verdict } from '../automation/verdict.js';
import type { Report, Section } from './report.js';

/** What a play printed, without its colours. Whatever else could steer a terminal is escaped when it is printed. */
function linesOf(text: string | null): string[] {
  return text ? stripVTControlCharacters(text).replaceAll('\t', '    ').trimEnd().split(/\r?\n/) : [];
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function durationOf({ started_at: start, ended_at: end }: RunSummary): string | null {
  return end && formatDuration(Math.max(1, Math.round((Date.parse(end) - Date.parse(start)) / 1000)) * 1000);
}

function detailsOf({ waiting, error, run }: HostAutomation): string[] {
  return [
    ...(waiting ? [`Waiting: ${waiting}`] : []),
    ...linesOf(error && `Error: ${error}`),
    ...(run === null ? [] : [`Output: kabang runs ${run}`]),
  ];
}

export function statusLines(standing: HostAutomation): string[] {
  const { automation, status, since, reason } = standing;
  return [`${automation}: ${status} since ${localTimeText(since)}: ${reason}`, ...indented(detailsOf(standing))];
}

function headOf({ hostname, automation, standing }: Verdict): string {
  return `${hostname}  ${automation}: ${standing ? `${standing.status}: ${standing.reason}` : 'no status'}`;
}

/** Retries can go on for long before the report, so the line of a host that waits has the last try's error. */
export function progressText(verdict: Verdict): string {
  const { waiting, error = null } = verdict.standing ?? {};
  if (!waiting) return headOf(verdict);
  const [cause] = linesOf(error);
  return `${headOf(verdict)}; ${waiting}${cause ? `; last error: ${cause}` : ''}`;
}

/** Such as `2 configured, 1 failed`. */
export function tally(verdicts: readonly Verdict[]): string {
  const groups = groupBy(verdicts, ({ standing }) => standing?.status ?? 'with no status');
  return [...groups].map(([status, { length }]) => `${length} ${status}`).join(', ');
}

/** What is simply configured needs no more words. */
export function verdictSections(verdicts: readonly Verdict[]): Section[] {
  const linesFor = (wanted: Verdict['outcome']): string[] =>
    verdicts
      .filter(({ outcome, standing }) => outcome === wanted && standing?.status !== 'configured')
      .flatMap((each) => [
        headOf(each),
        ...indented([...(each.standing ? detailsOf(each.standing) : []), ...linesOf(each.note)]),
      ]);
  return [
    { title: 'Assumed to be configured', lines: linesFor('passed') },
    { title: 'Not finished', lines: linesFor('pending') },
    { title: 'Not configured', lines: linesFor('failed') },
  ];
}

export function runProgress(run: RunSummary): string {
  const { id, status, hosts, url } = run;
  const names = (some: RunSummary['hosts']): string => someOf(some, ({ hostname }) => hostname);
  if (status === 'running') return `Run ${id} is running on ${names(hosts)}${url ? `: ${url}` : ''}`;
  const results = [...groupBy(hosts, (host) => host.status)].map(([result, some]) => `${names(some)} ${result}`);
  const [error] = linesOf(run.error ?? hosts.find((host) => host.error)?.error ?? null);
  return `Run ${id} ended after ${durationOf(run)}: ${results.join('; ')}${error ? `: ${error}` : ''}`;
}

export function runReport(run: RunDetail): Report {
  const { id, automation, status, started_at: started, hosts, output, error, url } = run;
  const took = run.ended_at ? `, and took ${durationOf(run)}` : '';
  return {
    summary: `Run ${id} of ${automation} on ${counted(hosts.length, 'host')}: ${status}. It began at ${localTimeText(started)}${took}.`,
    sections: [
      {
        title: 'Output',
        lines: output === null ? ['It is shown only to a token with the scope read.'] : linesOf(output),
      },
      {
        title: 'Hosts',
        lines: hosts.flatMap((host) => [
          `${host.hostname}  ${host.status}; it was due because ${host.reason}`,
          ...indented(linesOf(host.error)),
        ]),
      },
      { title: 'Error', lines: linesOf(error) },
      { title: 'In AWX', lines: linesOf(url) },
    ],
  };
}
