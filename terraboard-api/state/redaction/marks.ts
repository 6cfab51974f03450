// Hides what Terraform marked, and remembers it, so that unmarked copies can be found.
import { carriedBy, MARKER } from '../../../core/model/carriers.js';
import { REDACTED } from '../../../core/model/formats.js';
import type { Resource } from '../../../core/model/resources.js';
import { isDynamic } from '../dynamic.js';
import { ExactNumber, isContainer, type JsonObject } from '../json.js';
import { MACHINE_TYPES } from '../machine-types.js';
import type { Mark } from '../shape.js';
import { BUILT_IN } from './built-in.js';

/** Anything with attributes: a resource, or outputs and variables dressed as one. */
export type Subject = Pick<Resource, 'mode' | 'type' | 'attributes'>;

/** Shorter values, such as `true` or `admin`, are equal by chance. */
const MIN_COPY_LENGTH = 8;

function glance(text: string): number {
  return (text.length & 0xfff) | ((text.charCodeAt(text.length - 1) & 0xff) << 12);
}

/** The marked values of one state or plan. */
export class Secrets {
  /** Every text and number in them. */
  private readonly all = new Set<string>();
  /** Rules out most texts at a glance, where `all` would have to hash each. */
  private readonly glances = new Set<number>();
  /** Those marked by themselves, not as part of a larger value such as a map of settings. */
  readonly single = new Set<string>();

  /** The attributes of machines and declarations, by id. Made when first needed, which is seldom. */
  private published: Map<unknown, JsonObject> | undefined;

  constructor(private readonly subjects: readonly Subject[]) {}

  /**
   * Terraform demands `sensitive` on an output that holds a whole VM, if one attribute of it is marked. That makes no
   * secret of its name and address: the resource's own marks say which members are.
   */
  private repeatsResource(value: JsonObject): boolean {
    if (typeof value.id !== 'string') return false;
    this.published ??= new Map(
      this.subjects
        .filter((subject) => Object.hasOwn(MACHINE_TYPES, subject.type) || carriedBy(subject))
        .map(({ attributes }) => [attributes.id, attributes]),
    );
    const attributes = this.published.get(value.id);
    return attributes !== undefined && Object.keys(value).sort().join() === Object.keys(attributes).sort().join();
  }

  add(value: unknown, isSingle = true): void {
    if (isDynamic(value)) return this.add(value.value, isSingle);
    if (isContainer(value) && this.repeatsResource(value)) return;
    if (isContainer(value)) return Object.values(value).forEach((member) => this.add(member, false));
    if (typeof value !== 'string' && typeof value !== 'number' && !(value instanceof ExactNumber)) return;
    const text = String(value);
    if (text.length < MIN_COPY_LENGTH || text === REDACTED) return;
    this.all.add(text);
    this.glances.add(glance(text));
    if (isSingle) this.single.add(text);
  }

  has(text: string): boolean {
    return text.length >= MIN_COPY_LENGTH && this.glances.has(glance(text)) && this.all.has(text);
  }
}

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
    private readonly secrets: Secrets,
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
    if (value === null || (key === MARKER && (value === 'application' || value === 'host'))) return;
    // Hidden whole, a declaration would vanish without a finding.
    const fields = this.holders.find((found) => found === value || (isDynamic(value) && found === value.value));
    if (fields) return this.follow(fields, []);
    this.secrets.add(value);
    holder[key] = concealed(value);
  }
}

export function applyMarks(subject: Subject, given: readonly Mark[], secrets: Secrets): void {
  const { type, attributes } = subject;
  const generated = Object.hasOwn(BUILT_IN.generated, type) ? BUILT_IN.generated[type] : undefined;
  const marks = generated ? [...given, ...generated.map((name) => [name])] : given;
  if (marks.length === 0) return;
  const marker = new Marker(secrets, fieldHolders(subject));
  for (const mark of marks) {
    marker.follow(attributes, mark);
    if (type === 'terraform_data' && mark[0] === 'input') marker.follow(attributes, ['output', ...mark.slice(1)]);
  }
  const unmatched = marks.filter(([name]) => name !== undefined && !Object.hasOwn(attributes, name));
  if (unmatched.length > 0) marker.followFlat(attributes, unmatched);
}
