// The order of the work on one state or plan. A secret may have a copy in any other resource, so all of them are gone
// through to learn the secrets before the first is finished.
import type { Instance } from '../shape.js';
import { BUILT_IN } from './built-in.js';
import { applyMarks, type Subject } from './marks.js';
import type { Names } from './names.js';
import { Secrets, type Evidence } from './secrets.js';
import { Sweep, type Met, type Rules } from './sweep.js';

export interface Marked<Item extends Subject = Subject> extends Omit<Instance, 'resource'> {
  resource: Item;
  /** It is only there to teach its secrets, and is never handed over. */
  unseen?: boolean;
}

/** A function reads its subjects anew at each call, and none of them is kept. */
type Group<Item extends Subject = Subject> = readonly Marked<Item>[] | (() => Iterable<Marked<Item>>);

/** CDKTF passes every value from one stack to another as a sensitive output, whatever it is. */
const CROSS_STACK = /^cross-stack-output-/;

function evidenceOf({ type }: Subject, name: string, names: Names): Evidence {
  if (type === 'output' && CROSS_STACK.test(name)) return 'member';
  if (names.isSecret(name) || Object.hasOwn(BUILT_IN.generated, type)) return 'credential';
  return type === 'output' ? 'output' : 'marked';
}

export class Passes {
  private readonly secrets: Secrets;
  private readonly sweep: Sweep;
  private readonly kept = new Map<Group, Met[]>();

  /** Learns the secrets of every group. `seen` is told of each subject. */
  constructor(
    private readonly rules: Rules,
    private readonly groups: readonly Group[],
    seen?: (subject: Subject) => void,
  ) {
    this.secrets = new Secrets(rules.names, () => this.subjects());
    this.sweep = new Sweep(rules, this.secrets);
    for (const group of groups) {
      if (typeof group !== 'function') this.kept.set(group, [...this.first(group)]);
      for (const { subject } of this.met(group)) seen?.(subject);
    }
  }

  readonly holdsSecret = (key: string): boolean => this.sweep.holdsSecret(key);

  /** Hides what is left in one of the groups, and hands over each of its subjects. */
  finish<Item extends Subject>(group: Group<Item>, visit?: (subject: Item) => void): void {
    for (const met of this.met(group)) {
      this.sweep.second(met);
      visit?.(met.subject as Item);
    }
  }

  /** On what is read anew, the first pass hides the same again and learns nothing more. */
  private met(group: Group): Iterable<Met> {
    return typeof group === 'function' ? this.first(group()) : (this.kept.get(group) ?? []);
  }

  private *first(subjects: Iterable<Marked>): Generator<Met> {
    const { rules, secrets } = this;
    // A new sweep, because this may run in the middle of a second pass, to see which names the state shows.
    const sweep = new Sweep(rules, secrets);
    for (const { resource, marks, unseen } of subjects) {
      applyMarks(resource, marks, (value, name) => secrets.learn(value, name, evidenceOf(resource, name, rules.names)));
      if (!unseen) yield sweep.first(resource);
    }
  }

  private *subjects(): Generator<Subject> {
    for (const group of this.groups) for (const { subject } of this.met(group)) yield subject;
  }
}
