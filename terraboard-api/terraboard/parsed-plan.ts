// A plan as Terraboard's tables give it back: maps as lists, JSON as text, and every object opened like a row.
// A submitted plan may have any shape, so nothing here assumes one.
import type { RecordFields } from '../../core/model/terraboard.js';
import { sortedKeys } from '../history/sorted-json.js';
import { joined, type LongText } from '../long-text.js';
import { asObject, asObjects, isJsonObject, stringifyExact, type JsonObject } from '../state/json.js';
import { goJson } from './go-text.js';

const CHANGE_FIELDS = ['actions', 'before', 'after', 'after_unknown', 'before_sensitive', 'after_sensitive'];

function entries(value: unknown): [string, unknown][] {
  const members = asObject(value);
  return sortedKeys(members).map((key) => [key, members[key]]);
}

function texts(source: JsonObject, ...names: string[]): JsonObject {
  return Object.fromEntries(
    names.filter((name) => typeof source[name] === 'string').map((name) => [name, source[name]]),
  );
}

function rawJson(source: JsonObject, ...names: string[]): JsonObject {
  return Object.fromEntries(names.filter((name) => name in source).map((name) => [name, stringifyExact(source[name])]));
}

/** A list whose rows are made only as they are written, since they take many times the memory of the plan. */
class Rows {
  constructor(
    readonly entries: JsonObject[],
    readonly rowOf: (entry: JsonObject) => RecordFields,
  ) {}
}

function textOf(value: unknown): LongText {
  if (value instanceof Rows) return ['[', joined(value.entries, (entry) => JSON.stringify(value.rowOf(entry))), ']'];
  if (Array.isArray(value)) return ['[', joined(value, textOf), ']'];
  if (!isJsonObject(value)) return JSON.stringify(value);
  return ['{', joined(Object.keys(value), (key) => [`"${key}":`, textOf(value[key])]), '}'];
}

function rowsOf(list: unknown, rowOf: Rows['rowOf']): Rows | undefined {
  const entries = asObjects(list);
  return entries.length > 0 ? new Rows(entries, rowOf) : undefined;
}

/** Go leaves out what is empty, zero or false. */
function unlessEmpty(fields: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => (Array.isArray(value) ? value.length : value)),
  );
}

/** `open` gives the record fields of each object in turn. */
export function parsedPlan(json: unknown, open: () => RecordFields): LongText {
  function row(optional: JsonObject, always: JsonObject = {}): RecordFields {
    return { ...open(), ...unlessEmpty(optional), ...always };
  }

  function resource(entry: JsonObject): RecordFields {
    return row({
      ...texts(entry, 'address', 'mode', 'type', 'name', 'provider_name', 'deposed_key'),
      ...rawJson(entry, 'index', 'depends_on'),
      schema_version: typeof entry.schema_version === 'number' && entry.schema_version,
      values: entries(entry.values).map(([key, value]) => row({}, { key, value: goJson(value) })),
      tainted: entry.tainted === true,
    });
  }

  function module(entry: JsonObject): RecordFields {
    const [resources, children] = [rowsOf(entry.resources, resource), asObjects(entry.child_modules).map(module)];
    return row({ resources, ...texts(entry, 'address'), child_modules: children });
  }

  function output([name, entry]: [string, unknown]): RecordFields {
    const { sensitive, value = null } = asObject(entry);
    const text = value === null ? '' : typeof value === 'string' ? value : goJson(value);
    return row({}, { name, sensitive: sensitive === true, value: text });
  }

  function values(entry: JsonObject): RecordFields {
    return row({ outputs: entries(entry.outputs).map(output) }, { root_module: module(asObject(entry.root_module)) });
  }

  function change(entry: unknown): RecordFields {
    return row(rawJson(asObject(entry), ...CHANGE_FIELDS));
  }

  function resourceChange(entry: JsonObject): RecordFields {
    const named = texts(entry, 'address', 'module_address', 'mode', 'type', 'name', 'provider_name', 'deposed');
    return row({ ...named, ...rawJson(entry, 'index') }, { change: change(entry.change) });
  }

  const plan = asObject(json);
  const prior = asObject(plan.prior_state);
  const parsed = row(
    {
      ...texts(plan, 'format_version', 'terraform_version'),
      variables: entries(plan.variables).map(([key, entry]) =>
        row({ value: goJson(asObject(entry).value ?? null) }, { key }),
      ),
      resource_changes: rowsOf(plan.resource_changes, resourceChange),
      output_changes: entries(plan.output_changes).map(([name, entry]) => row({}, { name, change: change(entry) })),
    },
    {
      planned_values: values(asObject(plan.planned_values)),
      prior_state: row(texts(prior, 'format_version', 'terraform_version'), { values: values(asObject(prior.values)) }),
    },
  );
  return textOf(parsed);
}
