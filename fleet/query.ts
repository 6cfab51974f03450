// Query parameters, read alike by every route that shows the fleet.
import { ApiError } from '../core/model/errors.js';
import { FILTER_NAMES, labelKeyOf, makeFilter, type Address, type Filter } from './filter.js';
import { HOST_STATUSES } from '../core/model/declaration.js';
import { remembered } from './collections.js';

/** As `URLSearchParams` has them, or as a server has parsed them. */
export type Parameters = URLSearchParams | Readonly<Record<string, string | readonly string[] | undefined>>;

export function badParameter(name: string, complaint: string): ApiError {
  return new ApiError(400, `Bad parameter "${name}"`, `${name} ${complaint}`);
}

function pairsOf(parameters: Parameters): (readonly [string, string])[] {
  if (parameters instanceof URLSearchParams) return [...parameters];
  return Object.entries(parameters).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value] as const),
  );
}

/** The filters of a request, and the parameters that its route adds. Whatever is wrong is a 400 that names it. */
export class Query {
  readonly filter: Filter;
  /** The same for queries that differ only in the order of their names, or of a filter's values. */
  readonly key: string;
  private readonly own = new Map<string, string[]>();

  /** `ownNames` are the route's parameters beside the filters, `address` included. */
  constructor(parameters: Parameters, ownNames: readonly string[] = []) {
    const filters = new Map<string, string[]>();
    for (const [written, text] of pairsOf(parameters)) {
      const name = written.normalize('NFC');
      const isOwn = ownNames.includes(name);
      if (!isOwn && !FILTER_NAMES.includes(name) && !labelKeyOf(name)) {
        const known = [...ownNames, ...FILTER_NAMES, 'labels.<key>'].join(', ');
        throw new ApiError(400, `Unknown parameter "${name}"`, `${name} is not a parameter here; these are: ${known}`);
      }
      remembered(isOwn ? this.own : filters, name, () => []).push(text.trim().normalize('NFC'));
    }
    for (const [name, values] of filters) checkFilter(name, values);
    this.filter = makeFilter(filters);
    this.key = JSON.stringify([this.filter.key, ownNames.map((name) => this.all(name))]);
  }

  /** Every value of a parameter that may be repeated. */
  all(name: string): readonly string[] {
    return this.own.get(name) ?? [];
  }

  one(name: string): string | undefined {
    const values = this.all(name);
    if (new Set(values).size > 1) throw badParameter(name, 'may be given only once');
    return values[0];
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const value = this.one(name);
    if (value === undefined || choices.includes(value as Choice)) return value as Choice | undefined;
    throw badParameter(name, `must be one of ${choices.join(', ')}, not ${JSON.stringify(value)}`);
  }

  /** False if it is not given. */
  flag(name: string): boolean {
    return this.choice(name, ['true', 'false']) === 'true';
  }

  integer(name: string, least: number, most: number): number | undefined {
    const value = this.one(name);
    if (value === undefined) return undefined;
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw badParameter(name, `must be a whole number from ${least} to ${most}, not ${JSON.stringify(value)}`);
  }

  address(fallback: Address): Address {
    const value = this.one('address') ?? fallback;
    if (value === 'hostname' || value === 'ip' || labelKeyOf(value)) return value as Address;
    throw badParameter('address', `must be hostname, ip or labels.<key>, not ${JSON.stringify(value)}`);
  }
}

function checkFilter(name: string, values: readonly string[]): void {
  // An empty value is most often an unset variable, and would quietly select nothing. A label can be empty.
  if (values.includes('') && !labelKeyOf(name)) throw badParameter(name, 'needs a value');
  const statuses: readonly string[] = HOST_STATUSES;
  const wrong = name === 'status' && values.find((value) => !statuses.includes(value));
  if (wrong) throw badParameter(name, `must be one of ${statuses.join(', ')}, not ${JSON.stringify(wrong)}`);
}
