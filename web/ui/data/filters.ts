// The fleet's filters are spelled in a page's address as they are in the API's.
import type { Only } from '../../../core/model/access.js';

export const FILTER_TITLES: Readonly<Record<string, string>> = {
  project: 'Project',
  service: 'Service',
  application: 'Application',
  environment: 'Environment',
  zone: 'Zone',
  status: 'Status',
  account: 'Account',
  deployment: 'Deployment',
  source: 'Source',
  workspace: 'Workspace',
};

export const LABEL_PREFIX = 'labels.';

export type Filters = Readonly<Record<string, readonly string[]>>;

export function filtersIn(params: URLSearchParams): Filters {
  const names = [...params.keys()].filter(
    (name) => Object.hasOwn(FILTER_TITLES, name) || name.startsWith(LABEL_PREFIX),
  );
  return Object.fromEntries(names.map((name) => [name, params.getAll(name)]));
}

/** Whether a list in the address may leave something out. */
export function isNarrowed(params: URLSearchParams): boolean {
  return [...params.keys()].some((name) => name !== 'at' && name !== 'page');
}

/**
 * The filters that give any token what they give this confined one. Undefined if they choose nothing that it sees,
 * since no filter says "none".
 */
export function withinOnly(filters: Filters, only: Only | null): Filters | undefined {
  const bounds = (['project', 'environment'] as const).flatMap((name) => {
    const allowed = only?.[name];
    return allowed ? [[name, filters[name]?.filter((value) => allowed.includes(value)) ?? allowed] as const] : [];
  });
  return bounds.every(([, values]) => values.length > 0) ? { ...filters, ...Object.fromEntries(bounds) } : undefined;
}
