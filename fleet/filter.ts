import { compareText } from '../core/model/values.js';
import type { GroupDeclaration, Member, StateInfo } from './catalog.js';

/** What a filter looks at. A member is one; so is an application's declaration, which has no status. */
export interface Filterable extends Pick<Member, 'fields'> {
  readonly status?: string;
  readonly declaration: { readonly state: StateInfo };
}

type Values = string | readonly string[] | undefined;

const FILTERS: Readonly<Record<string, (subject: Filterable) => Values>> = {
  project: ({ fields }) => fields.project,
  service: ({ fields }) => fields.service,
  application: ({ fields }) => fields.application,
  environment: ({ fields }) => fields.environment,
  zone: ({ fields }) => fields.zone,
  account: ({ fields }) => fields.accounts,
  deployment: ({ fields }) => fields.deployment,
  status: ({ status }) => status,
  workspace: ({ declaration }) => declaration.state.workspace,
  source: ({ declaration }) => declaration.state.source,
};

/** Beside these there is `labels.<key>`. */
export const FILTER_NAMES: readonly string[] = Object.keys(FILTERS);

export interface Filter {
  /** Equal for equal filters, and `""` for the one that keeps everything. */
  readonly key: string;
  readonly matches: (subject: Filterable) => boolean;
  /** By what a group has: other filters choose among hosts, which must keep their groups' variables. */
  readonly matchesGroup: (group: GroupDeclaration) => boolean;
}

export const EVERYTHING: Filter = { key: '', matches: () => true, matchesGroup: () => true };

/** The key in `labels.<key>`. */
export function labelKeyOf(name: string): string | undefined {
  return (name.startsWith('labels.') && name.slice('labels.'.length)) || undefined;
}

/** Every name must match, by any of its values. `spelt` gives a subject's value in the form that those are in. */
export function makeFilter(
  wanted: ReadonlyMap<string, readonly string[]>,
  spelt = (value: string): string => value,
): Filter {
  if (wanted.size === 0) return EVERYTHING;
  const entries = [...wanted]
    .map(([name, values]) => [name, [...new Set(values)].sort(compareText)] as const)
    .sort(([a], [b]) => compareText(a, b));
  const tests = entries.map(([name, values]) => {
    const label = labelKeyOf(name);
    const read = label ? ({ fields }: Filterable): Values => fields.labels?.[label] : FILTERS[name];
    const accepted = new Set(values);
    return (subject: Filterable): boolean => {
      const found = read?.(subject);
      return typeof found === 'string'
        ? accepted.has(spelt(found))
        : !!found?.some((item) => accepted.has(spelt(item)));
    };
  });
  return {
    key: JSON.stringify(entries),
    matches: (subject) => tests.every((test) => test(subject)),
    // A group without an environment belongs to all of them.
    matchesGroup: ({ fields: { project, environment }, state: { workspace, source } }) =>
      Object.entries({ project, environment, workspace, source }).every(
        ([name, value]) => value === undefined || (wanted.get(name)?.includes(spelt(value)) ?? true),
      ),
  };
}

/** The filter that `makeFilter` gave this key, which is how one travels to another thread. */
export function filterOfKey(key: string): Filter {
  return makeFilter(new Map(JSON.parse(key || '[]') as [string, string[]][]));
}

/** What a host is reached by. */
export type Address = 'hostname' | 'ip' | `labels.${string}`;

/** As written, so an IPv6 address has no brackets. Undefined if the member has no such address. */
export function addressOf(member: Member, address: Address): string | undefined {
  if (address === 'hostname' || address === 'ip') return member[address];
  return member.fields.labels?.[address.slice('labels.'.length)] || undefined;
}
