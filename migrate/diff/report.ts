// A comparison, for people.
import type { Report, Section } from '../../inspect/reports/report.js';
import { counted, someOf } from '../../fleet/phrases.js';
import type { Files } from '../files/read.js';
import { countLosses, type Comparison } from './compare.js';
import type { AddressChange, Members } from './inventory.js';
import type { LostLabel } from './targets.js';

/** One team's files gain the rest of the fleet. Losses are never cut short. */
const MOST_GAINS = 20;

function membersLine({ group, hosts }: Members): string {
  return `${group}: ${hosts.join(' ')}`;
}

function addressLine({ host, before, after }: AddressChange): string {
  return `${host}  ${before} -> ${after}`;
}

function labelLine({ target, label, before, after, place }: LostLabel): string {
  const now = after === null ? '' : `, now ${JSON.stringify(after)}`;
  const unseen = after !== before && after === before.normalize('NFC') ? ' (the same letters, composed as NFC)' : '';
  return `${target}  ${label}=${JSON.stringify(before)}${now}${unseen}  ${place}`;
}

export function lossSections({ lost }: Comparison): Section[] {
  return [
    { title: 'Lost targets', lines: lost.targets.map(({ target, place }) => `${target}  ${place}`) },
    { title: 'Lost labels', lines: lost.labels.map(labelLine) },
    { title: 'Lost hosts', lines: lost.hosts.map(({ host, place }) => `${host}  ${place}`) },
    { title: 'Lost groups', lines: lost.groups.map(membersLine) },
    { title: 'Lost group members', lines: lost.members.map(membersLine) },
    { title: 'Changed addresses', lines: lost.addresses.map(addressLine) },
  ];
}

export function joinerSection({ gained }: Comparison): Section {
  return { title: 'Gained group members, which your plays will now reach', lines: gained.members.map(membersLine) };
}

export function consumerSections({ routes, relabel_configs: rules }: Comparison): Section[] {
  return [
    { title: 'Prometheus and Ansible must ask for', lines: routes },
    {
      title: "Labels are kept only with these first in each job's relabel_configs",
      lines: rules.map(({ action, regex }) => `- { action: ${action}, regex: '${regex}' }`),
    },
  ];
}

function gainSection(title: string, lines: readonly string[]): Section {
  const rest = lines.length > MOST_GAINS ? [`and ${lines.length - MOST_GAINS} more; --json lists all`] : [];
  return { title, lines: [...lines.slice(0, MOST_GAINS), ...rest] };
}

export function diffReport(comparison: Comparison, { targets, hosts }: Files, notes: readonly string[]): Report {
  const { gained } = comparison;
  const losses = countLosses(comparison);
  const proviso = comparison.relabel_configs.length > 0 ? ', given the relabel rules above' : '';
  const verdict = losses === 0 ? `No loss${proviso}` : `${losses} ${losses === 1 ? 'loss' : 'losses'}`;
  const groups = new Set(hosts.flatMap((host) => host.groups));
  const sizes = `${counted(targets.length, 'target')}, ${counted(hosts.length, 'inventory host')} and ${counted(groups.size, 'group')}`;
  return {
    summary: `${verdict}; compared ${sizes}.`,
    sections: [
      gainSection('Gained targets', gained.targets),
      gainSection(
        'Gained labels',
        gained.labels.map(({ label, targets: all }) => `${label}: ${someOf(all)}`),
      ),
      gainSection('Gained hosts', gained.hosts),
      gainSection(
        'Gained groups',
        gained.groups.map(({ group, hosts: all }) => `${group}: ${someOf(all)}`),
      ),
      gainSection('Gained addresses', gained.addresses.map(addressLine)),
      joinerSection(comparison),
      ...consumerSections(comparison),
      { title: 'Notes', lines: notes },
      ...lossSections(comparison),
    ],
  };
}
