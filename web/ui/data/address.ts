// All that a page shows follows from its address.
import { useLocation } from 'preact-iso';
import type { PagePath } from '../../../core/model/pages.js';
import { BASE_PATH } from './api.js';

/** Undefined, `""` and `[]` take a parameter out. */
export type Changes = Readonly<Record<string, string | number | readonly string[] | undefined>>;

function withChanges(path: string, given: URLSearchParams, changes: Changes): string {
  const params = new URLSearchParams(given);
  for (const [name, values] of Object.entries(changes)) {
    params.delete(name);
    if (values !== '') for (const value of [values ?? []].flat()) params.append(name, String(value));
  }
  // Ids are full of slashes, and times of colons, which a query may hold as they are.
  const query = params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':');
  return query ? `${path}?${query}` : path;
}

/** Lists start again at their first page when anything else changes. */
const FIRST_PAGE = { page: undefined, before: undefined };

/** A past time that is set goes along to every page, unless `params` has an `at` of its own. */
export function pageUrl(path: PagePath, params: Changes = {}): string {
  const at = params.at ?? new URLSearchParams(location.search).get('at') ?? undefined;
  return withChanges(BASE_PATH + path, new URLSearchParams(), { ...params, at });
}

export interface Address {
  params: URLSearchParams;
  text: (name: string) => string | undefined;
  /** Undefined in place of none, as a filter of the API takes it. */
  all: (name: string) => string[] | undefined;
  /** Undefined unless it is a whole number above zero. */
  number: (name: string) => number | undefined;
  /** This page with other parameters. */
  href: (changes: Changes) => string;
  /** Typing replaces the entry in the history; a choice adds one. */
  set: (changes: Changes, options?: { typed: boolean }) => void;
}

export function useAddress(): Address {
  const { url, route } = useLocation();
  const { pathname, searchParams: params } = new URL(url, location.origin);
  const text = (name: string): string | undefined => params.get(name) || undefined;
  return {
    params,
    text,
    all: (name) => (params.has(name) ? params.getAll(name) : undefined),
    number: (name) => (/^[1-9]\d{0,8}$/.test(text(name) ?? '') ? Number(text(name)) : undefined),
    href: (changes) => withChanges(pathname, params, { ...FIRST_PAGE, ...changes }),
    set(changes, options) {
      // From the address as it is now: another box may have changed it while this one waited for a pause in typing.
      const next = withChanges(pathname, new URLSearchParams(location.search), { ...FIRST_PAGE, ...changes });
      if (location.pathname === pathname) route(next, options?.typed);
    },
  };
}

export interface Paging {
  limit: number;
  offset: number;
}

export function usePaging(limit = 50): Paging {
  return { limit, offset: ((useAddress().number('page') ?? 1) - 1) * limit };
}
