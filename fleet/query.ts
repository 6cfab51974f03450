// What the queries of the fleet's views are made of. One schema checks, types and documents a route's query, and also
// reads that query where it comes from a flag or a variable.
import { z } from 'zod';
import { HOST_STATUSES } from '../core/model/declaration.js';
import { ApiError } from '../core/model/errors.js';
import { remembered } from './collections.js';
import { FILTER_NAMES, labelKeyOf, makeFilter, type Address, type Filter } from './filter.js';

/** As `URLSearchParams` has them, or as a server has parsed them. */
export type Parameters = URLSearchParams | Readonly<Record<string, string | readonly string[] | undefined>>;

/** A view's own parameters as they were read, and its filters as one. */
export type Filtered<Own extends z.ZodRawShape> = z.output<z.ZodObject<Own>> & { filter: Filter };

function valuesOf(given: unknown): string[] {
  return ([given].flat() as string[]).map((value) => value.trim().normalize('NFC'));
}

/** A parameter that may be repeated. */
export function many<Value>(item: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value[]>> {
  return z.preprocess(valuesOf, z.array(item)).optional();
}

/** A parameter with one value, however often that is given. */
export function one<Value>(item: z.ZodType<Value>): z.ZodOptional<z.ZodType<Value>> {
  const single = z.preprocess((given, context) => {
    const values = valuesOf(given);
    if (new Set(values).size > 1) context.addIssue({ code: 'custom', message: 'may be given only once' });
    return values[0];
  }, item);
  return single.optional();
}

export function mustBe(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `must be ${what}, not ${JSON.stringify(input)}` };
}

export function choice<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice> {
  return z.enum(choices, mustBe(`one of ${choices.join(', ')}`));
}

export function integer(minimum: number, maximum: number): z.ZodType<number> {
  const fits = (text: string): boolean => /^\d+$/.test(text) && Number(text) >= minimum && Number(text) <= maximum;
  const digits = z.string().refine(fits, mustBe(`a whole number from ${minimum} to ${maximum}`));
  return digits.transform(Number).meta({ type: 'integer', minimum, maximum });
}

const rfc3339 = z.iso.datetime({ offset: true });

/** In a URL, the `+` of a zone's offset arrives as a space unless it was escaped. */
function asSent(text: string): string {
  return text.toUpperCase().replace(/ (?=\d\d:\d\d$)/, '+');
}

/** A time, as milliseconds. */
export const instant = z
  .string()
  .refine((text) => rfc3339.safeParse(asSent(text)).success, mustBe('an RFC 3339 time, such as 2026-12-22T03:00:00Z'))
  .transform((text) => Date.parse(asSent(text)))
  .meta({ format: 'date-time' });

const AT = { at: one(instant).describe('What was served at this past time, in RFC 3339.') };

/** The parameter `at`, which only a server with a journal takes. */
export function atIf(past: unknown): typeof AT {
  return (past ? AT : {}) as typeof AT;
}

export const flag = one(choice(['true', 'false']).transform((text) => text === 'true')).default(false);

export const address = z
  .string()
  .refine((text) => text === 'hostname' || text === 'ip' || labelKeyOf(text), mustBe('hostname, ip or labels.<key>'))
  .transform((text) => text as Address);

/** An empty value is most often an unset variable, and would quietly select nothing. */
export const filled = z.string().min(1, 'needs a value');

const ANY_OF = 'A filter: exact, repeat for "any of".';
const exact = many(filled).describe(ANY_OF);
/** A label can be empty. */
const label = many(z.string()).describe('A filter on a label: put its key in place of KEY.');

const FILTERS = {
  ...Object.fromEntries(FILTER_NAMES.map((name) => [name, exact])),
  status: many(choice(HOST_STATUSES)).describe(ANY_OF),
  'labels.KEY': label,
};

/** The schema of a query that takes the filters beside its `own` parameters, and refuses any other. */
export function withFilters<Own extends z.ZodRawShape>(own: Own): z.ZodType<Filtered<Own>> {
  const known = [...Object.keys(own), ...FILTER_NAMES];
  const unknown = `is not a parameter here; these are: ${known.join(', ')}, labels.<key>`;

  // Names are checked first, since an object's schema passes over `__proto__`.
  function byName(given: Parameters, context: z.RefinementCtx): object {
    const values = new Map<string, string[]>();
    for (const [written, value] of given instanceof URLSearchParams ? given : Object.entries(given)) {
      const name = written.normalize('NFC');
      if (value === undefined) continue;
      if (known.includes(name) || labelKeyOf(name)) remembered(values, name, () => []).push(...[value].flat());
      else context.addIssue({ code: 'custom', path: [name], message: unknown });
    }
    return Object.fromEntries(values);
  }

  return z.preprocess(byName, z.object({ ...own, ...FILTERS }).catchall(label)).transform((read) => {
    const entries = Object.entries(read);
    const filters = entries.filter(([name]) => !(name in own)) as [string, string[]][];
    const rest = Object.fromEntries(entries.filter(([name]) => name in own));
    return { ...rest, filter: makeFilter(new Map(filters)) } as Filtered<Own>;
  });
}

/** For a query that is not a request's. Whatever is wrong is a 400 that names it. */
export function readQuery<Value>(schema: z.ZodType<Value>, parameters: Parameters): Value {
  const result = schema.safeParse(parameters);
  if (result.success) return result.data;
  const problems = result.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`);
  throw new ApiError(400, 'Bad request', problems.join('; '));
}

export function readFilter(parameters: Parameters): Filter {
  return readQuery(withFilters({}), parameters).filter;
}
