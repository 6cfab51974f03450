// What the user tells an import, and where that puts each host.
import { UsageError } from '../../core/model/errors.js';
import { FIELDS } from '../../core/model/fields.js';
import { isTemplate } from '../../core/model/variables.js';
import type { Machine } from './machines.js';
import type { SecretTest } from '../files/secrets.js';

const FLAGS = ['project', 'service', 'environment', 'zone'] as const;
const PLACE_FIELDS = [...FLAGS, 'application'] as const;

type PlaceField = (typeof PLACE_FIELDS)[number];
export type Place = Partial<Record<PlaceField, string>>;

export interface ImportFlags extends Omit<Place, 'application'> {
  job?: string;
  /** Each is `FIELD=NAME`. */
  map?: readonly string[];
  out?: string;
  oldPlaybookDir?: string;
}

export interface Choices extends ImportFlags {
  /** The label or variable that gives a field. */
  readonly sources: Place;
}

export function readChoices(flags: ImportFlags): Choices {
  for (const name of [...FLAGS, 'job', 'out'] as const) {
    const value = flags[name];
    if (value?.trim() === '') throw new UsageError(`--${name} needs a value`);
    const complaint = value && (name === 'project' || name === 'service') && FIELDS.host[name].rule(value);
    if (complaint) throw new UsageError(`--${name}: ${complaint}`);
  }
  const sources: Place = {};
  for (const pair of flags.map ?? []) {
    const [, given, source] = /^([^=]*)=(.+)$/.exec(pair) ?? [];
    const field = PLACE_FIELDS.find((each) => each === given);
    if (!field) throw new UsageError(`--map takes FIELD=NAME, where FIELD is one of ${PLACE_FIELDS.join(', ')}`);
    if (sources[field]) throw new UsageError(`--map gives ${field} twice`);
    sources[field] = source;
  }
  return { ...flags, sources };
}

export function checkSources(machines: readonly Machine[], { sources }: Choices): void {
  for (const name of Object.values(sources)) {
    const has = ({ host, targets }: Machine): boolean =>
      !!host?.variables.has(name) || targets.some(({ labels }) => labels.has(name));
    if (!machines.some(has)) throw new UsageError(`--map: the files have no label or variable ${name}`);
  }
}

function usable(text: string | undefined): string | undefined {
  return text?.trim() && !FIELDS.host.project.rule(text) ? text : undefined;
}

/** From a machine's variable, or else from a label of any of its targets. */
export function mappedPlace({ host, targets }: Machine, { sources }: Choices, isSecret: SecretTest): Place {
  const entries = Object.entries(sources).map(([field, name]) => {
    const value = host?.variables.get(name);
    const variable = value && !isSecret(name, value) && !isTemplate(value.text ?? '') ? value.text : undefined;
    const labels = targets.flatMap((target) => target.labels.get(name) ?? []).sort();
    return [field, [variable, ...labels].find(usable)];
  });
  return Object.fromEntries(entries);
}

/** A mapped source wins, then the flag, then a label of the field's own name. Takes out of `labels` what the fields then say. */
export function takePlace(labels: Map<string, string>, mapped: Place, choices: Choices): Place {
  const place: Place = {};
  for (const name of PLACE_FIELDS) {
    const source = choices.sources[name];
    const fromSource = source && (usable(labels.get(source)) ?? mapped[name]);
    place[name] = fromSource ?? (name === 'application' ? undefined : choices[name]) ?? usable(labels.get(name));
    // Whether the application keeps this name is known only later.
    if (name !== 'application' && labels.get(name) === place[name]) labels.delete(name);
  }
  return place;
}
