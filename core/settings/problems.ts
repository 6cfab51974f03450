// Checks settings against a schema, and words what is wrong for the person who wrote them. No value is quoted.
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { UsageError } from '../model/errors.js';

type Path = readonly PropertyKey[];

const KINDS: Record<string, string> = {
  string: 'one value, not a list or a mapping',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

const MAX_SHOWN = 20;

/** Such as `auth.tokens[0].name`. */
export function keyName(path: Path): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  return steps.join('').replace(/^\./, '');
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step], root);
}

export function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code === 'invalid_value') return `must be one of: ${issue.values.map(String).join(', ')}`;
  if (issue.code === 'too_small' && issue.origin === 'number') return `must be at least ${issue.minimum}`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `must be at most ${issue.maximum}`;
  if (issue.code === 'too_small' && issue.minimum === 1) return 'must not be empty';
  if (issue.code === 'invalid_union' && Array.isArray(issue.options)) {
    return `must be one of: ${issue.options.join(', ')}`;
  }
  return undefined;
}

function required(message: string): string {
  return message.startsWith('must be one of') ? `is required, and ${message}` : 'is required';
}

function unknownKey(key: string, known: readonly string[] = []): string {
  // A missing space, as in `{ token:abc }`, makes the value part of the key.
  if (!/^[a-z][\w-]{0,29}$/i.test(key)) return 'unknown key; is a colon, or the space after it, missing?';
  if (known.length === 0) return `unknown key "${key}"`;
  return `unknown key "${key}"; the nearest known key is "${closest(key.toLowerCase(), known)}"`;
}

/** `locate` gives the place of a key, and the name that it goes by there if that is not the key's own. */
export function checkSettings<Schema extends z.ZodType>(
  schema: Schema,
  values: unknown,
  locate: (path: Path) => { place: string } | { name: string },
): z.output<Schema> {
  const knownKeys = new Map<unknown, string[]>();
  const result = schema.safeParse(values, {
    reportInput: true,
    error(issue) {
      if (issue.inst instanceof z.ZodObject) knownKeys.set(issue.input, Object.keys(issue.inst.shape));
      return plainMessage(issue);
    },
  });
  if (result.success) return result.data;

  function line(path: Path, describe: (name: string) => string): string {
    const where = locate(path);
    return 'name' in where ? describe(where.name) : `${where.place}: ${describe(keyName(path))}`;
  }

  // Unknown keys first: a misspelt key is usually why another one is missing.
  const { issues } = result.error;
  const unknown = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => line([...issue.path, key], () => unknownKey(key, knownKeys.get(issue.input))))
      : [],
  );
  const others = issues
    .filter(({ code }) => code !== 'unrecognized_keys')
    .map(({ code, path, message }) => {
      const input = valueAt(values, path);
      const absent = input === undefined && (code === 'invalid_type' || code === 'invalid_union');
      const cause = absent ? required(message) : input === null ? 'has no value; give one, or remove it' : message;
      return line(path, (name) =>
        /^(?:must|is|has|needs|cannot) /.test(cause) ? `${name} ${cause}` : `${name}: ${cause}`,
      );
    });
  throw new UsageError([...unknown, ...others].slice(0, MAX_SHOWN).join('\n'));
}
