// Places such as `aws_ssm_parameter.value`: a resource type, then a path that leaves out list positions.
import { BUILT_IN } from './built-in.js';

export const PLACE = /^(?!.*\.\d+(?:\.|$))[\w*-]+\.(?:\*|[^\s.*[\]]+(?:\.[^\s.*[\]]+)*)$/;

export interface Place {
  verdict?: 'secret' | 'exempt';
  /** Whether a place further in is exempt, so that a secret one cannot be replaced whole. */
  holdsExempt?: true;
  readonly inner: Map<string, Place>;
}

const MAX_REMEMBERED_TYPES = 10_000;
const INSIDE_SECRET: Place = { verdict: 'secret', inner: new Map() };

function inside(place: Place, step: string): Place | undefined {
  return place.inner.get(step) ?? (place.verdict === 'secret' ? INSIDE_SECRET : undefined);
}

/** The place of a member. Keys may hold dots and list positions, as those of flat attributes do. */
export function placeOf(parent: Place, key: string): Place | undefined {
  if (!key.includes('.')) return inside(parent, key);
  let place: Place | undefined = parent;
  for (const step of key.split('.')) if (place && !/^\d+$/.test(step)) place = inside(place, step);
  return place;
}

interface Rule {
  type: RegExp;
  path: string[];
  verdict: 'secret' | 'exempt';
}

function rulesOf(places: readonly string[], verdict: Rule['verdict']): Rule[] {
  return places.map((place) => {
    const [type = '', ...path] = place.split('.');
    return { type: new RegExp(`^${type.replaceAll('*', '.*')}$`), path: path[0] === '*' ? [] : path, verdict };
  });
}

function setVerdict(place: Place, verdict: Rule['verdict']): void {
  place.verdict = verdict;
  place.inner.clear();
}

function addRule(root: Place, { path, verdict }: Rule): void {
  let place = root;
  for (const step of path) {
    if (verdict === 'exempt') place.holdsExempt = true;
    const inner = place.inner.get(step) ?? {
      verdict: place.verdict === 'secret' ? 'secret' : undefined,
      inner: new Map(),
    };
    place.inner.set(step, inner);
    place = inner;
  }
  setVerdict(place, verdict);
}

export class Places {
  private readonly roots = new Map<string, Place | undefined>();
  /** A later rule overrides an earlier one, and all that lies inside it. */
  private readonly rules: Rule[];

  constructor(added: readonly string[], exempt: readonly string[]) {
    this.rules = [
      ...rulesOf(BUILT_IN.places, 'secret'),
      ...rulesOf(BUILT_IN.exemptPlaces, 'exempt'),
      ...rulesOf(added, 'secret'),
      ...rulesOf(exempt, 'exempt'),
    ];
  }

  /** The place of a resource's attributes; undefined for most types, which have no rules. */
  of(type: string): Place | undefined {
    if (this.roots.has(type)) return this.roots.get(type);
    if (this.roots.size >= MAX_REMEMBERED_TYPES) this.roots.clear();
    const rules = this.rules.filter((rule) => rule.type.test(type));
    const root: Place = { inner: new Map() };
    for (const rule of rules) addRule(root, rule);
    this.roots.set(type, rules.length > 0 ? root : undefined);
    return this.roots.get(type);
  }
}
