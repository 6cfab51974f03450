import type { Catalog } from '../../fleet/catalog.js';
import { hostKeysOf } from '../../fleet/hosts.js';
import type { Finding } from '../../core/model/findings.js';
import type { Verdict } from '../gate.js';
import type { ChangedHost, GainsAndLosses, HostLine } from '../plan/differences.js';
import type { Preview } from '../plan/preview.js';
import { counted, incompleteText } from '../../fleet/phrases.js';
import { findingLines, type Report } from './report.js';

function tally(findings: readonly Finding[], adjective = ''): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return `${counted(errors, `${adjective}error`)}, ${counted(findings.length - errors, `${adjective}warning`)}`;
}

export function fleetReport(catalog: Catalog, { findings, ignored }: Verdict): Report {
  const applications = catalog.applications.filter(({ declarations }) => declarations.length > 0);
  const sizes = `${counted(hostKeysOf(catalog).length, 'host')} and ${counted(applications.length, 'application')}`;
  return {
    summary: `${tally(findings)}${ignored.length > 0 ? `, ${ignored.length} ignored` : ''}; ${sizes} in ${counted(catalog.states.size, 'state')}.`,
    sections: [
      { title: 'Findings', lines: findingLines(findings) },
      { title: 'Hosts may be missing', lines: catalog.incomplete.map((id) => incompleteText([id])) },
    ],
  };
}

function signed<Item>({ gained, lost }: GainsAndLosses<Item>, textOf: (item: Item) => string): string[] {
  return [...lost.map((item) => `- ${textOf(item)}`), ...gained.map((item) => `+ ${textOf(item)}`)];
}

function hostText({ hostname, ip, applications }: HostLine): string {
  return `${hostname}  ${ip ?? 'no IP'}  ${applications.join(', ')}`;
}

function groupLines({ gained, lost, members }: Preview['groups']): string[] {
  const signs = new Map([...gained.map((name) => [name, '+'] as const), ...lost.map((name) => [name, '-'] as const)]);
  return members.map((each) => {
    const hosts = [...each.lost.map((name) => `-${name}`), ...each.gained.map((name) => `+${name}`)];
    return `${signs.get(each.group) ?? '~'} ${each.group}: ${hosts.join(' ')}`;
  });
}

function runLines({ automation, hosts, uncertain, pauses, paused }: Preview['automations'][number]): string[] {
  const more = uncertain.length > 0 ? `, and perhaps on ${uncertain.length} more` : '';
  const resume = `nothing runs until "kabang run ${automation} --resume"`;
  return [
    `${automation} would run on ${counted(hosts.length, 'host')}${more}`,
    ...(paused ? [`! It is paused (${paused}): ${resume}.`] : []),
    ...(pauses ? [`! That is more than its max-due, so it would pause: ${resume}.`] : []),
    ...hosts.map(({ hostname, reason }) => `+ ${hostname}  ${reason}`),
    ...uncertain.map(({ hostname, reason }) => `? ${hostname}  ${reason}`),
  ];
}

function changeLines({ hostname, changes }: ChangedHost): string[] {
  return changes
    .flatMap(
      (change) => change.keys?.map(({ key, ...sides }) => ({ field: `${change.field}.${key}`, ...sides })) ?? change,
    )
    .map(({ field, before, after }) => `~ ${hostname}  ${field}: ${before ?? 'none'} -> ${after ?? 'none'}`);
}

function briefly({ code, message }: Finding): string {
  return `${code}: ${message}`;
}

export function planReport(preview: Preview & Verdict): Report {
  const { hosts, targets, groups, failed_on: causes } = preview;
  const balance = (name: string, { gained, lost }: GainsAndLosses<unknown>): string =>
    `${name} +${gained.length} -${lost.length}`;
  const balances = [
    `${balance('hosts', hosts)} ~${hosts.changed.length}`,
    balance('targets', targets),
    balance('groups', groups),
    ...(preview.automations.length > 0 ? [counted(preview.automations.length, 'automation')] : []),
  ];
  const verdict = causes.length > 0 ? ` Fails on ${causes.join(', ')}.` : '';
  return {
    summary: `${tally(preview.findings, 'new ')}; ${balances.join(', ')}.${verdict}`,
    sections: [
      { title: 'Notes', lines: preview.notes },
      { title: 'New findings', lines: findingLines(preview.findings) },
      { title: 'Findings that depend on unknown values', lines: findingLines(preview.uncertain) },
      { title: 'Ignored findings', lines: preview.ignored.map(briefly) },
      { title: 'Automations', lines: preview.automations.flatMap(runLines) },
      { title: 'Hosts', lines: [...signed(hosts, hostText), ...hosts.changed.flatMap(changeLines)] },
      {
        title: 'Targets',
        lines: signed(targets, ({ route, target, application }) => `${route}  ${target}  ${application}`),
      },
      { title: 'Groups', lines: groupLines(groups) },
      {
        title: 'Unknown until apply',
        lines: preview.unknown.map(({ address, fields }) => `${address}: ${fields.join(', ')}`),
      },
      { title: 'Resolved findings', lines: preview.resolved.map(briefly) },
    ],
  };
}
