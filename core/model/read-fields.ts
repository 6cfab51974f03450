// Checks and normalises a declaration's values. Whatever is bad is left out and reported; the rest is kept.
import type { FieldsOf, Kind, TextMap } from './declaration.js';
import { schemaOf, SCRAPE_FIELDS, type Field, type Schema } from './fields.js';
import { isPort, metricLabel, REDACTED } from './formats.js';
import { compareText, isObject, shallowEqual } from './values.js';
import { variableProblem } from './variables.js';

/** Stands, at any depth, for a value that is known only after apply. It is neither checked nor kept. */
export const UNKNOWN = Symbol('unknown');

export type FieldPath = readonly (string | number)[];

export interface Problem {
  readonly code: 'invalid-field' | 'unknown-field';
  /** The field, then list positions and map keys as they were written. */
  readonly path: FieldPath;
  /** Reads on from the path, as in `ip: "10.0.0" is not an IPv4 or IPv6 address`. */
  readonly message: string;
}

export interface Reading<Fields> {
  /** Undefined if a required field is bad or unknown. Empty values count as absent. */
  readonly fields: Fields | undefined;
  readonly problems: readonly Problem[];
}

/** Such as `scrape["app"]["path"]` or `ports[2]`. */
export function formatPath([field, ...steps]: FieldPath): string {
  return `${field}${steps.map((step) => `[${JSON.stringify(step)}]`).join('')}`;
}

/**
 * The value that each field last had with no problem, as it was written and as it was read. The declarations of a state
 * repeat most values, which then need no second check and share one copy. Inputs must not change while it is in use.
 */
export type Accepted = Map<Field, { readonly written: unknown; readonly value: unknown }>;

/** `carrierKey` is a key of the input that belongs to its carrier, and is no field. */
export function readFields<K extends Kind>(
  kind: K,
  input: TextMap<unknown>,
  carrierKey?: string,
  accepted?: Accepted,
): Reading<FieldsOf[K]> {
  const reader = new Reader(kind, accepted);
  const fields = reader.record(input, schemaOf(kind), [], carrierKey);
  if (fields?.scrape) matchScrapeToMetrics(fields, input.metrics, reader);
  if (fields?.children && (fields.name === 'all' || fields.name === 'ungrouped')) {
    reader.refuse(['children'], `cannot be given to ${fields.name}, whose members Ansible decides`);
    delete fields.children;
  }
  return { fields: reader.complete ? (fields as FieldsOf[K] | undefined) : undefined, problems: reader.problems };
}

const NOT_ASCII = /[^ -~]/;

function normalise(text: string): string {
  return NOT_ASCII.test(text) ? text.toWellFormed().normalize('NFC') : text;
}

function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || (typeof value === 'string' && value.trim() === '');
}

/** Whether a value, or any key or value inside it, passes a test. */
function holds(value: unknown, test: (part: unknown) => boolean): boolean {
  if (typeof value !== 'object' || value === null) return test(value);
  return Object.entries(value).some(([key, item]) => test(key) || holds(item, test));
}

/** Redaction may take only a part of a text, such as the password in a URL. */
function isRedacted(value: unknown): boolean {
  return typeof value === 'string' && value.includes(REDACTED);
}

/** `instanceId` is how TypeScript users spell `instance_id`. */
function adviceFor(unknown: string, names: readonly string[]): string {
  const letters = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');
  const meant = names.find((name) => letters(name) === letters(unknown));
  return meant ? `write ${meant}` : `the fields are ${names.join(', ')}`;
}

class Reader {
  readonly problems: Problem[] = [];
  complete = true;

  constructor(
    private readonly kind: Kind,
    private readonly accepted: Accepted | undefined,
  ) {}

  refuse(path: FieldPath, message: string): undefined {
    this.problems.push({ code: 'invalid-field', path, message });
    return undefined;
  }

  record(input: unknown, schema: Schema, path: FieldPath, ignored?: string): Record<string, unknown> | undefined {
    if (!isObject(input)) return this.refuse(path, 'must be an object');
    const record: Record<string, unknown> = {};
    for (const name in schema) {
      const field = schema[name] as Field;
      const written = input[name];
      const value = this.member(written, field, path, name);
      if (value !== undefined) record[name] = value;
      if (value !== undefined || !field.required) continue;
      this.complete = false;
      if (isAbsent(written)) this.refuse([...path, name], 'is required');
    }
    for (const name in input) {
      if (Object.hasOwn(schema, name) || name === ignored || isAbsent(input[name])) continue;
      const message = `is not a field; ${adviceFor(name, Object.keys(schema))}`;
      this.problems.push({ code: 'unknown-field', path: [...path, name], message });
    }
    return record;
  }

  private member(written: unknown, field: Field, path: FieldPath, name: string): unknown {
    if (written === undefined || written === null) return undefined;
    const last = this.accepted?.get(field);
    if (last && shallowEqual(last.written, written)) return last.value;
    if (isAbsent(written)) return undefined;
    const problems = this.problems.length;
    const value = this.field(written, field, path.length > 0 ? [...path, name] : [name]);
    if (this.problems.length === problems) this.accepted?.set(field, { written, value });
    return value;
  }

  private isReadable(value: unknown, path: FieldPath): boolean {
    if (value === REDACTED) this.refuse(path, 'is sensitive, so it was redacted');
    return value !== REDACTED && value !== UNKNOWN && value !== null && value !== undefined;
  }

  private field(value: unknown, field: Field, path: FieldPath): unknown {
    if (!this.isReadable(value, path)) return undefined;
    switch (field.type) {
      case 'string':
        return this.text(value, path, field);
      case 'list(string)':
        return this.list(value, field, path);
      case 'map(string)':
        return this.map(value, field, path, (item, at) => this.text(item, at));
      case 'map(number)':
        return this.map(value, field, path, (item, at) => this.port(item, at), metricLabel);
      case 'map(object)':
        return this.map(value, field, path, (item, at) => this.scrape(item, at), metricLabel);
      case 'map(any)':
        return this.variables(value, path);
    }
  }

  private text(value: unknown, path: FieldPath, field?: Field): string | undefined {
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
      return this.refuse(path, 'must be a string');
    }
    const text = normalise(field?.prose ? String(value) : String(value).trim());
    const complaint = field?.rule?.(text);
    return complaint ? this.refuse(path, complaint) : text;
  }

  private port(value: unknown, path: FieldPath): number | undefined {
    const port = typeof value === 'string' && /^\s*\d+\s*$/.test(value) ? Number(value) : value;
    if (typeof port === 'number' && isPort(port)) return port;
    const shown = typeof value === 'object' ? 'the value' : JSON.stringify(value);
    return this.refuse(path, `${shown} is not a port from 1 to 65535`);
  }

  private scrape(value: unknown, path: FieldPath): unknown {
    const scrape = this.record(value, SCRAPE_FIELDS, path);
    return scrape && Object.keys(scrape).length > 0 ? scrape : undefined;
  }

  /** A variable is kept whole or not at all: a play could not tell that a part of it is missing. */
  private variables(value: unknown, path: FieldPath): TextMap<unknown> | undefined {
    if (!isObject(value)) return this.refuse(path, 'must be a map');
    const entries: [string, unknown][] = [];
    for (const name of Object.keys(value).sort(compareText)) {
      const item = value[name];
      // Null is a value like any other, but a setting that is null is one that a condition left out.
      const isLeftOut = item === undefined || (item === null && name.startsWith('ansible_'));
      const complaint = variableProblem(name, isLeftOut || isRedacted(item) ? UNKNOWN : item, this.kind);
      if (complaint) this.refuse([...path, name], complaint);
      else if (holds({ [name]: item }, isRedacted)) this.isReadable(REDACTED, [...path, name]);
      else if (!isLeftOut && !holds(item, (part) => part === UNKNOWN)) entries.push([name, item]);
    }
    return textMap(entries);
  }

  private list(value: unknown, field: Field, path: FieldPath): string[] | undefined {
    if (!Array.isArray(value)) return this.refuse(path, 'must be a list of strings');
    const items = new Set<string>();
    for (const [index, item] of value.entries()) {
      const at = [...path, index];
      const text = !isAbsent(item) && this.isReadable(item, at) && this.text(item, at, field);
      if (text) items.add(text);
    }
    return items.size > 0 ? [...items] : undefined;
  }

  /** Keys with one `identity` would overwrite each other, so all of them are refused. */
  private map(
    value: unknown,
    field: Field,
    path: FieldPath,
    readItem: (item: unknown, path: FieldPath) => unknown,
    identity = (key: string): string => key,
  ): TextMap<unknown> | undefined {
    if (!isObject(value)) return this.refuse(path, 'must be a map');
    const keys = Object.keys(value)
      .filter((written) => value[written] !== null && value[written] !== undefined)
      .map((written) => ({ written, key: normalise(written.trim()) }))
      .sort((a, b) => compareText(a.key, b.key));
    const uses = new Map<string, number>();
    for (const { key } of keys) uses.set(identity(key), (uses.get(identity(key)) ?? 0) + 1);

    const entries: [string, unknown][] = [];
    for (const { written, key } of keys) {
      const at = [...path, written];
      const collision = uses.get(identity(key)) === 1 ? undefined : `collides with another key as ${identity(key)}`;
      const complaint = key === '' ? 'a key must not be empty' : (field.rule?.(key) ?? collision);
      if (complaint) this.refuse(at, complaint);
      const item = !complaint && this.isReadable(value[written], at) ? readItem(value[written], at) : undefined;
      if (item !== undefined) entries.push([key, item]);
    }
    return textMap(entries);
  }
}

/** A map without a prototype, or undefined for no entries. */
export function textMap<Value>(entries: readonly (readonly [string, Value])[]): TextMap<Value> | undefined {
  return entries.length > 0 ? (Object.setPrototypeOf(Object.fromEntries(entries), null) as TextMap<Value>) : undefined;
}

/** Keys `scrape` exactly like `metrics`. An entry whose port was itself refused goes without a second complaint. */
function matchScrapeToMetrics(fields: Record<string, unknown>, written: unknown, reader: Reader): void {
  const kept = new Map(Object.keys(fields.metrics ?? {}).map((key) => [metricLabel(key), key]));
  const named = new Set(Object.keys(isObject(written) ? written : {}).map((key) => metricLabel(normalise(key.trim()))));
  const entries: [string, unknown][] = [];
  for (const [key, scrape] of Object.entries(fields.scrape as TextMap<unknown>)) {
    const metric = kept.get(metricLabel(key));
    if (metric !== undefined) entries.push([metric, scrape]);
    else if (written !== UNKNOWN && !named.has(metricLabel(key)))
      reader.refuse(['scrape', key], 'is not a key of metrics');
  }
  if (entries.length > 0) fields.scrape = textMap(entries);
  else delete fields.scrape;
}
