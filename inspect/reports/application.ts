import type { Dependency, Party } from '../../core/model/dependencies.js';
import type { Finding } from '../../core/model/findings.js';
import type { ApplicationSummary, HostSummary } from '../../core/model/fleet-answers.js';
import { siteText } from '../../fleet/calls/sites.js';
import { distinct } from '../../fleet/collections.js';
import { counted } from '../../fleet/phrases.js';
import type { Absence } from '../absence.js';
import { findingLines, type Report, type Section } from './report.js';

export interface ExplainedApplication extends Party {
  readonly declarations: readonly Omit<ApplicationSummary, 'id' | 'hosts'>[];
  /** Each with only its memberships of this application. */
  readonly hosts: readonly HostSummary[];
  readonly calls: readonly Dependency[];
  readonly called_by: readonly Dependency[];
  readonly findings: readonly Finding[];
}

const VIA_TEXTS = { domain: 'by its domain', vserver: 'by its virtual server', host: 'by its host' };

function cells(...texts: (string | false | null)[]): string {
  return texts.filter(Boolean).join('  ');
}

function orNone(lines: string[], none: string): string[] {
  return lines.length > 0 ? lines : [none];
}

function declarationLines({ address, state, held, fields }: ExplainedApplication['declarations'][number]): string[] {
  const offers = (['domains', 'vservers', 'ports'] as const).flatMap((name) =>
    fields[name] ? [`  ${name}: ${fields[name].join(', ')}`] : [],
  );
  return [`${address} in ${state}${held ? ' (held)' : ''}`, ...offers];
}

function hostLines({ hostname, disabled, applications }: HostSummary): string[] {
  return distinct(
    applications.map(({ ip, status, zone, held }) =>
      cells(
        hostname,
        ip ?? 'no IP address',
        status,
        zone && `zone ${zone}`,
        held && 'held',
        disabled && `disabled: ${disabled}`,
      ),
    ),
  );
}

function marks({ warnings }: Dependency): string {
  return warnings.map((code) => `! ${code}`).join('  ');
}

function callLines(call: Dependency): string[] {
  const { outbound, outcome, callees, total_callees: total } = call;
  const texts = callees.map((each) => `${siteText(each)}, ${VIA_TEXTS[each.via]}`);
  if (outcome !== 'ambiguous') return [cells(outbound, `-> ${texts[0] ?? 'external'}`, marks(call))];
  return [cells(outbound, `-> ambiguous, one of ${total}:`, marks(call)), ...texts.map((text) => `  ${text}`)];
}

function callerLine(call: Dependency): string {
  const { caller, outbound, outcome, total_callees: total } = call;
  return cells(
    siteText(caller),
    `-> ${outbound}`,
    outcome === 'ambiguous' && `ambiguous, one of ${total}`,
    marks(call),
  );
}

function sectionsOf(application: ExplainedApplication): Section[] {
  const { declarations, hosts, calls, called_by: callers, findings } = application;
  return [
    {
      title: `Application ${siteText(application)} is declared by`,
      lines: orNone(declarations.flatMap(declarationLines), 'Nothing: only its hosts name it.'),
    },
    { title: 'Hosts', lines: orNone(hosts.flatMap(hostLines), 'None.') },
    { title: 'Calls', lines: orNone(calls.flatMap(callLines), 'It declares no outbounds.') },
    { title: 'Called by', lines: orNone(callers.map(callerLine), 'No outbound leads to it.') },
    { title: 'Findings', lines: findingLines(findings) },
  ];
}

export function applicationReport(applications: readonly ExplainedApplication[], doubts: readonly string[]): Report {
  const summaries = applications.map((each) => {
    const callers = new Set(each.called_by.map(({ caller }) => siteText(caller))).size;
    const counts = { host: each.hosts.length, call: each.calls.length, caller: callers, finding: each.findings.length };
    return `${siteText(each)}: ${Object.entries(counts)
      .map(([noun, count]) => counted(count, noun))
      .join(', ')}.`;
  });
  return {
    summary: summaries.join(' '),
    sections: [...applications.flatMap(sectionsOf), { title: 'Notes', lines: doubts }],
  };
}

export function noApplicationReport(id: string, { reasons, near }: Absence): Report {
  return {
    summary: `There is no application ${id}.`,
    sections: [
      { title: `Why ${id} is absent`, lines: reasons },
      { title: 'Near names', lines: near },
    ],
  };
}
