// Finds every value in a `terraform show -json` plan, and presents it to the rules as a resource would be.
// A submitted plan may have any shape, so nothing here assumes one.
import { REDACTED } from '../../../core/model/formats.js';
import { mapKeys } from '../address.js';
import { marksOfTree } from '../formats/shown.js';
import { asObject, asObjects, isContainer, isJsonObject, type JsonObject } from '../json.js';
import type { Mark } from '../shape.js';
import type { Subject } from './marks.js';

/** Members that hold no values, or that are searched one by one below. */
const KNOWN_MEMBERS = new Set(
  `format_version terraform_version timestamp applyable complete errored variables planned_values prior_state values
  resource_changes resource_drift deferred_changes output_changes configuration checks relevant_attributes`.split(
    /\s+/,
  ),
);
const VALUE_MEMBERS = new Set(['values', 'before', 'after', 'value', 'constant_value', 'default']);
const ADDRESS_MEMBERS = new Set(
  'address module_address previous_address module resource to_display references depends_on'.split(' '),
);

function named(value: unknown): [string, JsonObject][] {
  return Object.entries(asObject(value)).map(([name, member]) => [name, asObject(member)]);
}

/** The constants of a configuration's expressions, in the shape that the attributes will have. */
function constantsOf(expression: unknown): unknown {
  if (Array.isArray(expression)) return expression.map(constantsOf);
  if (!isJsonObject(expression)) return null;
  if ('constant_value' in expression) return expression.constant_value;
  return Object.fromEntries(Object.entries(expression).map(([name, inner]) => [name, constantsOf(inner)]));
}

function putConstants(expression: unknown, constants: unknown): void {
  if (!isContainer(expression)) return;
  if ('constant_value' in expression) expression.constant_value = constants;
  else for (const key in expression) putConstants(expression[key], isContainer(constants) ? constants[key] : constants);
}

export class PlanValues {
  readonly marks = new Map<Subject, Mark[]>();
  private readonly writes: (() => void)[] = [];
  /** A plan repeats each object, and not every copy has all of its marks; the configuration has none. */
  private readonly sharedMarks = new Map<string, Map<string, Mark>>();
  private readonly sharers: [Subject, string][] = [];

  constructor(private readonly plan: JsonObject) {
    const configuration = asObject(plan.configuration);
    const root = asObject(configuration.root_module);
    for (const [name, variable] of named(plan.variables)) {
      this.single('variable', name, variable, 'value', asObject(asObject(root.variables)[name]).sensitive);
    }
    this.values(asObject(plan.values), 'before');
    this.values(asObject(asObject(plan.prior_state).values), 'before');
    this.values(asObject(plan.planned_values), 'after');
    for (const entry of asObjects(plan.resource_drift)) this.change(entry, 'before');
    for (const entry of asObjects(plan.resource_changes)) this.change(entry, 'after');
    for (const entry of asObjects(plan.deferred_changes)) this.change(asObject(entry.resource_change), 'after');
    for (const [name, change] of named(plan.output_changes)) {
      const sensitive = asObject(asObject(root.outputs)[name]).sensitive === true || change.after_sensitive === true;
      for (const side of ['before', 'after'])
        this.single('output', name, change, side, sensitive || change[`${side}_sensitive`]);
    }
    for (const [, provider] of named(configuration.provider_config))
      this.expressions('provider', provider.expressions, []);
    this.configuredModule(root);
    this.checks();
    for (const name in plan) if (!KNOWN_MEMBERS.has(name)) this.single('plan', name, plan, name, false);
    for (const [subject, id] of this.sharers) this.marks.set(subject, [...(this.sharedMarks.get(id)?.values() ?? [])]);
  }

  /** Puts the redacted values back into the plan. */
  finish(mask: (key: string) => string): void {
    for (const write of this.writes) write();
    for (const name of ['planned_values', 'values']) maskAddresses(asObject(this.plan[name]), mask);
    maskAddresses(asObject(asObject(this.plan.prior_state).values), mask);
    maskAddresses(this.plan, mask);
  }

  private add(type: unknown, attributes: JsonObject, marks: Mark[], mode?: unknown): Subject {
    const subject: Subject = {
      mode: mode === 'data' ? mode : 'managed',
      type: typeof type === 'string' ? type : '',
      attributes,
    };
    this.marks.set(subject, marks);
    return subject;
  }

  private single(type: string, name: string, holder: JsonObject, key: string, sensitivity: unknown): void {
    if (!Object.hasOwn(holder, key)) return;
    const { attributes } = this.add(type, { [name]: holder[key] }, marksOfTree(sensitivity, [name]));
    this.writes.push(() => (holder[key] = attributes[name]));
  }

  private instance(entry: JsonObject, attributes: unknown, sensitivity: unknown, side: string): void {
    if (!isContainer(attributes)) return;
    const id = JSON.stringify([side, entry.address, entry.deposed ?? entry.deposed_key]);
    this.sharers.push([this.add(entry.type, attributes, [], entry.mode), id]);
    for (const mark of marksOfTree(sensitivity)) {
      for (const shared of [id, blockId(entry)]) {
        const marks = this.sharedMarks.get(shared) ?? new Map<string, Mark>();
        this.sharedMarks.set(shared, marks.set(JSON.stringify(mark), mark));
      }
    }
  }

  private values(values: JsonObject, side: string): void {
    for (const [name, output] of named(values.outputs)) this.single('output', name, output, 'value', output.sensitive);
    const modules = [asObject(values.root_module)];
    for (const module of modules) {
      for (const entry of asObjects(module.resources)) {
        this.instance(entry, entry.values, entry.sensitive_values, side);
        this.single('plan', 'identity', entry, 'identity', false);
      }
      for (const child of asObjects(module.child_modules)) modules.push(child);
    }
  }

  private change(entry: JsonObject, sideAfter: string): void {
    const change = asObject(entry.change);
    this.instance(entry, change.before, change.before_sensitive, 'before');
    this.instance(entry, change.after, change.after_sensitive, sideAfter);
    for (const name of ['importing', 'before_identity', 'after_identity'])
      this.single('plan', name, change, name, false);
    // HCL text of an imported resource, which no rule can read.
    if (change.generated_config) change.generated_config = REDACTED;
  }

  private expressions(type: unknown, expressions: unknown, marks: Mark[]): Subject {
    const subject = this.add(type, asObject(constantsOf(expressions)), marks);
    this.writes.push(() => putConstants(expressions, subject.attributes));
    return subject;
  }

  private configuredModule(module: JsonObject): void {
    for (const [name, variable] of named(module.variables))
      this.single('variable', name, variable, 'default', variable.sensitive);
    for (const [name, output] of named(module.outputs)) {
      this.single('output', name, asObject(output.expression), 'constant_value', output.sensitive);
    }
    for (const entry of [...asObjects(module.resources), ...asObjects(module.actions)]) {
      this.sharers.push([this.expressions(entry.type, entry.expressions, []), blockId(entry)]);
      this.expressions('plan', { for_each: entry.for_each_expression }, []);
      // Commands take passwords in any form, and nothing marks them.
      for (const provisioner of asObjects(entry.provisioners)) putConstants(provisioner.expressions, REDACTED);
    }
    for (const [, call] of named(module.module_calls)) {
      const child = asObject(call.module);
      const marks = named(child.variables).flatMap(([name, { sensitive }]) => marksOfTree(sensitive, [name]));
      this.expressions('variable', call.expressions, marks);
      this.expressions('plan', { for_each: call.for_each_expression }, []);
      this.single('plan', 'source', call, 'source', false);
      this.configuredModule(child);
    }
  }

  private checks(): void {
    for (const check of [...asObjects(this.plan.checks), ...asObjects(asObject(this.plan.prior_state).checks)]) {
      for (const instance of asObjects(check.instances)) delete instance.problems;
    }
    for (const result of asObjects(this.plan.condition_results)) delete result.error_message;
  }
}

function blockId({ mode, type, name }: JsonObject): string {
  return JSON.stringify([mode, type, name]);
}

function maskAddresses(node: JsonObject, mask: (key: string) => string, inAddresses = false): void {
  for (const key in node) {
    const value = node[key];
    const isAddress = (inAddresses && Array.isArray(node)) || ADDRESS_MEMBERS.has(key);
    if (isContainer(value) && !VALUE_MEMBERS.has(key)) maskAddresses(value, mask, isAddress);
    if (typeof value !== 'string') continue;
    if (isAddress) node[key] = mapKeys(value, mask);
    else if (key === 'index' || key === 'instance_key') node[key] = mask(value);
  }
}
