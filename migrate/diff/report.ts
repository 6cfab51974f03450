// A comparison, for people.
import type { Report, Section } from '../../inspect/reports/report.js';
import { distinct, groupBy } from '../../fleet/collections.js';
import { counted, someOf } from '../../fleet/phrases.js';
import { isImplicit, type Estate } from '../ansible/estate.js';
import { partsOf } from '../ansible/values.js';
import type { Files } from '../files/read.js';
import { countLosses, variableNames, type Comparison } from './compare.js';
import type { Members } from './groups.js';
import type { AddressChange, VariableChange } from './hosts.js';
import type { LostLabel } from './targets.js';

/** One team's files gain the rest of the fleet. Losses are never cut short. */
const MOST_GAINS = 20;

function membersLine({ group, hosts }: Members): string {
  return `${group}: ${hosts.join(' ') || '(empty)'}`;
}

function addressLine({ host, before, after }: AddressChange): string {
  return `${host}: ${before} → ${after}`;
}

/** One line for all the hosts with the same change. */
function variableLines(changes: readonly VariableChange[]): string[] {
  const text = ({ name, before, after }: VariableChange): string =>
    `${name}: ${before ?? 'unset'} → ${after ?? 'unset'}`;
  return [...groupBy(changes, text)].map(([change, same]) => {
    const [first, ...others] = same.map(({ host }) => host);
    return `${first} ${change}${others.length > 0 ? `  (also ${others.join(' ')})` : ''}`;
  });
}

function labelLine({ target, label, before, after, place }: LostLabel): string {
  const unseen = after !== before && after === before?.normalize('NFC') ? ' (the same letters, composed as NFC)' : '';
  const own = label === 'job' ? "the scrape job's name (give it with --job)" : "the scrape job's own";
  const [was, is] = [before === null ? own : JSON.stringify(before), after === null ? 'unset' : JSON.stringify(after)];
  return `${target} ${label}: ${was} → ${is}${unseen}  ${place}`;
}

export function lossSections({ lost }: Comparison): Section[] {
  return [
    { title: 'Lost targets', lines: lost.targets.map(({ target, place }) => `${target}  ${place}`) },
    { title: 'Lost labels', lines: lost.labels.map(labelLine) },
    { title: 'Lost hosts', lines: lost.hosts.map(({ host, place }) => `${host}  ${place}`) },
    { title: 'Lost groups', lines: lost.groups.map(membersLine) },
    { title: 'Lost group members', lines: lost.members.map(membersLine) },
    { title: 'Lost children', lines: lost.children.map(({ group, children }) => `${group}: ${children.join(' ')}`) },
    {
      title: 'Changed order',
      lines: lost.order.map(({ group, index, before, after }) => `groups['${group}'][${index}]: ${before} → ${after}`),
    },
    { title: 'Changed addresses', lines: lost.addresses.map(addressLine) },
    { title: 'Changed variables', lines: variableLines(lost.variables) },
  ];
}

export function joinerSection({ gained }: Comparison): Section {
  return { title: 'Gained group members, which your plays will reach', lines: gained.members.map(membersLine) };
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

/** Such a template is the same text before and after, and yet gives another path. */
export function relocatedVariables({ hosts }: Estate): string[] {
  const sets = distinct([...hosts.values()].map(({ variables }) => variables));
  const names = new Set<string>();
  for (const [name, value] of sets.flatMap((variables) => [...variables])) {
    const texts = [...partsOf(value)].filter(({ kind }) => kind === 'text');
    if (texts.some(({ text = '' }) => text.includes('{') && /\binventory_(?:dir|file)\b/.test(text))) names.add(name);
  }
  return [...names].sort();
}

export function relocatedSection(names: readonly string[]): Section {
  const title = "Not compared: these use inventory_dir or inventory_file, which will be Kabang's. Use playbook_dir";
  return { title, lines: names };
}

function gainSection(title: string, lines: readonly string[]): Section {
  const rest = lines.length > MOST_GAINS ? [`and ${lines.length - MOST_GAINS} more; --json lists all`] : [];
  return { title, lines: [...lines.slice(0, MOST_GAINS), ...rest] };
}

function sizesOf({ targets, estate }: Files): string {
  const groups = [...estate.groups.keys()].filter((name) => !isImplicit(name));
  const inventory = `${counted(estate.hosts.size, 'inventory host')}, ${counted(groups.length, 'group')} and ${counted(variableNames(estate).size, 'variable')}`;
  return [targets.length > 0 && counted(targets.length, 'target'), estate.hosts.size > 0 && inventory]
    .filter(Boolean)
    .join(', ');
}

export function diffReport(
  comparison: Comparison,
  files: Files,
  {
    notes,
    not_compared,
    lost_on_localhost: local,
  }: Record<'notes' | 'not_compared' | 'lost_on_localhost', readonly string[]>,
): Report {
  const { gained, relabel_configs: rules } = comparison;
  const losses = countLosses(comparison);
  const provisos = [
    local.length > 0 && ', except to plays on localhost',
    rules.length > 0 && ', given the relabel rules below',
  ];
  const clean =
    not_compared.length > 0
      ? `Check ${counted(not_compared.length, 'variable')} yourself. The rest is the same`
      : 'No loss';
  const verdict =
    losses === 0 ? clean + provisos.filter(Boolean).join('') : `${losses} ${losses === 1 ? 'loss' : 'losses'}`;
  const groups = gained.groups.map(({ group }) => group);
  return {
    summary: `${verdict}; compared ${sizesOf(files)}.`,
    summaryFirst: true,
    sections: [
      ...lossSections(comparison),
      relocatedSection(not_compared),
      {
        title: 'Plays on localhost had these from all. If one needs them, put them in host_vars/localhost.yml',
        lines: local.length > 0 ? [local.join(' ')] : [],
      },
      joinerSection(comparison),
      ...consumerSections(comparison),
      { title: 'Notes', lines: notes },
      gainSection('Gained targets', gained.targets),
      gainSection(
        'Gained labels',
        gained.labels.map(({ label, targets: all }) => `${label}: ${someOf(all)}`),
      ),
      gainSection('Gained hosts', gained.hosts),
      gainSection('Gained addresses', gained.addresses.map(addressLine)),
      { title: 'Gained groups', lines: groups.length > 0 ? [someOf(groups)] : [] },
    ],
  };
}
