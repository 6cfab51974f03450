// The fleet's filters are spelled in a page's address as they are in the API's.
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
  return [...params.keys()].some((name) => name !== 'at');
}
