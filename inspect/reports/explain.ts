import type { Scraping } from '../../core/model/coverage.js';
import { hostKey } from '../../core/model/declaration.js';
import { DISABLED_TEXTS } from '../../core/model/disabled.js';
import type { HostDetail, HostTarget } from '../../core/model/fleet-answers.js';
import { OWN_LABEL_PREFIX } from '../../core/model/formats.js';
import type { HostEvent } from '../../core/model/journal.js';
import { localTimeText } from '../../core/model/typed-time.js';
import type { Absence } from '../absence.js';
import { counted } from '../../fleet/phrases.js';
import { statusLines } from './automation.js';
import { findingLines, type Report, type Section } from './report.js';

export interface ExplainedHost extends HostDetail {
  /** Only if Prometheus was asked. */
  readonly prometheus?: readonly Scraping[];
}

const MEANINGS: Record<Scraping['status'], string> = {
  up: 'up',
  down: 'down',
  unknown: 'not scraped yet, or a Prometheus does not answer',
  dropped: 'discovered, but dropped by a relabel rule',
  absent: "not in Prometheus: check the job's http_sd_configs and relabel rules, or wait for its next refresh",
};

function declarationLines(member: HostDetail['applications'][number]): string[] {
  const { address, state, held, adopted, ip, status, environment, zone, reason, considered } = member;
  const traits = [
    ip ?? 'no IP address',
    status,
    environment && `environment ${environment}`,
    zone && `zone ${zone}`,
    adopted && 'adopted',
    held && 'held: gone from its state, but its removal is not yet certain',
  ];
  return [
    `${address} in ${state}`,
    `  ${traits.filter(Boolean).join(', ')}`,
    `  ${reason}`,
    ...considered.map(
      (each) =>
        `    ${each.chosen ? 'chosen' : 'not chosen'}: ${each.address} in ${each.state}${each.held ? ' (held)' : ''}: ${each.reason}`,
    ),
  ];
}

/** Kabang's own labels repeat the declaration, so they are left to `--json`. */
function targetLine({ route, target, labels }: HostTarget): string {
  const pairs = Object.entries(labels).filter(([name]) => !name.startsWith(OWN_LABEL_PREFIX));
  return `${route.padEnd(18)}  ${target}  ${pairs.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join(' ')}`.trimEnd();
}

function scrapingLines({ target, status, job, scrape_url: url, last_error: error }: Scraping): string[] {
  const line = [target, MEANINGS[status], job && `job ${job}`, url].filter(Boolean).join('  ');
  return error ? [line, `  Last error: ${error}`] : [line];
}

function hostSections({
  hostname,
  contested,
  disabled,
  applications,
  targets,
  groups,
  variables,
  findings,
  prometheus,
  automations,
}: ExplainedHost): Section[] {
  const scrapings =
    prometheus?.length === 0 ? ['It has no target on this host.'] : (prometheus ?? []).flatMap(scrapingLines);
  return [
    {
      title: `Host ${hostname}${contested ? ' is contested. It' : ''} is declared by`,
      lines: applications.flatMap(declarationLines),
    },
    ...(disabled ? [{ title: 'Disabled', lines: [`No play runs on it: ${DISABLED_TEXTS[disabled]}.`] }] : []),
    { title: 'Targets', lines: targets.map(targetLine) },
    { title: 'Prometheus', lines: scrapings },
    { title: 'Ansible groups', lines: groups },
    {
      title: 'Variables',
      lines: variables.map(({ name, value, from }) => `${name} = ${JSON.stringify(value)}  (${from})`),
    },
    {
      title: 'Automations',
      lines: automations?.length === 0 ? ['No automation selects it.'] : (automations ?? []).flatMap(statusLines),
    },
    { title: 'Findings', lines: findingLines(findings) },
  ];
}

/** Of the event that took a name, or an address, out of the fleet. */
export function departureText(name: string, { type, host, time, state, serial, who }: HostEvent): string {
  const cause = `${serial === null ? `in ${state}` : `with serial ${serial} of ${state}`}${who ? `, by ${who}` : ''}`;
  const when = `at ${localTimeText(time)}, ${cause}`;
  if (hostKey(host) === hostKey(name)) return `It was removed ${when}.`;
  return `${name} was the address of ${host}, until that ${type === 'host.removed' ? 'was removed' : 'changed'} ${when}.`;
}

/** `departure` says why these hosts answer for an address that they do not have. */
export function hostsReport(hosts: readonly ExplainedHost[], at?: Date, departure?: string): Report {
  const summaries = hosts.map(
    ({ hostname, targets, groups, findings }) =>
      `${hostname}: ${counted(targets.length, 'target')}, ${counted(groups.length, 'group')}, ${counted(findings.length, 'finding')}.`,
  );
  const former = { title: 'No host has that address', lines: departure ? [departure] : [] };
  return {
    summary: (at ? `As of ${localTimeText(at.getTime())}, ` : '') + summaries.join(' '),
    sections: [former, ...hosts.flatMap(hostSections)],
  };
}

export function absenceReport(name: string, { reasons, near }: Absence, at?: Date): Report {
  return {
    summary: at ? `There was no host ${name} at ${localTimeText(at.getTime())}.` : `There is no host ${name}.`,
    sections: [
      { title: `Why ${name} is absent`, lines: reasons },
      { title: 'Near names', lines: near },
    ],
  };
}
