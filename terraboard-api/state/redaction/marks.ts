// Hides what Terraform marked, and remembers it, so that unmarked copies can be found.
import { carriedBy, kindOfMarker, MARKER } from '../../../core/model/carriers.js';
import { REDACTED } from '../../../core/model/formats.js';
import type { Resource } from '../../../core/model/resources.js';
import { isDynamic } from '../../../core/model/dynamic.js';
import { isContainer, type JsonObject } from '../json.js';
import type { Mark } from '../shape.js';
import { BUILT_IN } from './built-in.js';

/** Anything with attributes: a resource, or outputs and variables dressed as one. */
export type Subject = Pick<Resource, 'mode' | 'type' | 'attributes'>;

/** Is told of each value that is hidden, and of the name that it stands under. */
type Learn = (value: unknown, name: string) => void;

/** What stands in for a value. A dynamic attribute keeps its wrapper, but not its type, which lists a map's keys. */
export function concealed(value: unknown): unknown {
  return isDynamic(value) ? { value: REDACTED, type: 'string' } : REDACTED;
}

/** The objects that hold a declaration's fields: its own, and the copy that `terraform_data` makes. */
export function fieldHolders(subject: Subject): JsonObject[] {
  const { mode, type, attributes } = subject;
  const holders = [carriedBy(subject)?.values];
  if (type === 'terraform_data')
    holders.push(carriedBy({ mode, type, attributes: { input: attributes.output } })?.values);
  return holders.filter((holder) => holder !== undefined);
}

class Marker {
  constructor(
    private readonly learn: Learn,
    private readonly holders: readonly JsonObject[],
  ) {}

  follow(holder: JsonObject, mark: Mark): void {
    const [step, ...rest] = mark;
    if (step === undefined) return Object.keys(holder).forEach((key) => this.hide(holder, key));
    const key = String(step);
    if (!Object.hasOwn(holder, key)) return;
    const value = holder[key];
    // Paths skip the wrapper, unless this only looks like one.
    const next = String(rest[0]);
    const skipsWrapper =
      isDynamic(value) &&
      (!Object.hasOwn(value, next) || (isContainer(value.value) && Object.hasOwn(value.value, next)));
    const inner = skipsWrapper ? value.value : value;
    if (rest.length > 0 && isContainer(inner)) this.follow(inner, rest);
    else this.hide(holder, key);
  }

  /** A flat key such as `env.0.value` is hidden if a mark spells any start of it. */
  followFlat(attributes: JsonObject, marks: readonly Mark[]): void {
    const paths = new Set(marks.map((mark) => `${mark.join('.')}.`));
    for (const key in attributes) {
      const dotted = `${key}.`;
      let end = dotted.indexOf('.');
      while (end >= 0 && !paths.has(dotted.slice(0, end + 1))) end = dotted.indexOf('.', end + 1);
      if (end >= 0) this.hide(attributes, key);
    }
  }

  private hide(holder: JsonObject, key: string): void {
    const value = holder[key];
    if (value === null || (key === MARKER && kindOfMarker(value))) return;
    // Hidden whole, a declaration would vanish without a finding.
    const fields = this.holders.find((found) => found === value || (isDynamic(value) && found === value.value));
    if (fields) return this.follow(fields, []);
    this.learn(value, key);
    holder[key] = concealed(value);
  }
}

export function applyMarks(subject: Subject, given: readonly Mark[], learn: Learn): void {
  const { type, attributes } = subject;
  const generated = Object.hasOwn(BUILT_IN.generated, type) ? BUILT_IN.generated[type] : undefined;
  const marks = generated ? [...given, ...generated.map((name) => [name])] : given;
  if (marks.length === 0) return;
  const marker = new Marker(learn, fieldHolders(subject));
  for (const mark of marks) {
    marker.follow(attributes, mark);
    if (type === 'terraform_data' && mark[0] === 'input') marker.follow(attributes, ['output', ...mark.slice(1)]);
  }
  const unmatched = marks.filter(([name]) => name !== undefined && !Object.hasOwn(attributes, name));
  if (unmatched.length > 0) marker.followFlat(attributes, unmatched);
}
