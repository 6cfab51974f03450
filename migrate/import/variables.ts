// Where each variable of an inventory goes: into a declaration, or into group_vars/ and host_vars/ beside the playbooks.
import type { Vars } from '../../core/model/declaration.js';
import { textMap } from '../../core/model/read-fields.js';
import { compareText } from '../../core/model/values.js';
import { isTemplate, PUT_IN_GROUP_VARS, variableProblem } from '../../core/model/variables.js';
import { remembered } from '../../fleet/collections.js';
import { controlNodeVariables, LOCALHOST } from '../ansible/control-node.js';
import { membersOf, PRIORITY, type Estate, type EstateHost } from '../ansible/estate.js';
import { joined, type Layer, type Scope } from '../ansible/layers.js';
import { partsOf, toJson, type Value, type Variables } from '../ansible/values.js';
import type { Files } from '../files/read.js';
import type { Machine } from './machines.js';
import type { Surroundings } from './memberships.js';

export type Placed = Record<Scope, Map<string, Map<string, Value>>>;

export const SECRET = 'it looks like a secret';

function isComposed(text = ''): boolean {
  return text.isWellFormed() && text === text.normalize('NFC');
}

/** Why a part of a value would not come back from a state as it went in. */
function changeTo(part: Value, keepsOrder: boolean): string | undefined {
  if (part.kind === 'text' && isTemplate(part.text)) return 'it is a template';
  if (part.kind === 'verbatim') return 'JSON has no type for it';
  if (part.kind === 'typed' && /\.0(?:e|$)|\d{16}|e\+/.test(part.text)) return 'a state would change the number';
  if (!isComposed(part.text)) return 'Terraform would normalise its text';
  if (part.kind !== 'map') return undefined;
  const keys = part.entries.map(([key]) => key);
  if (keys.some(({ kind, text }) => kind !== 'text' || !isComposed(text))) return 'a state would change its keys';
  // JavaScript sorts keys that are whole numbers by value.
  const names = keys.map(({ text = '' }) => text);
  const served = Object.keys(Object.fromEntries(names.toSorted(compareText).map((name) => [name, 0])));
  const isReordered = keepsOrder && names.some((name, at) => name !== served[at]);
  return isReordered ? 'Terraform would sort its keys, and so reorder a loop over them' : undefined;
}

export class Placement {
  readonly #declared: Placed = { group_vars: new Map(), host_vars: new Map() };
  /** What goes beside the playbooks. */
  readonly beside: Placed = { group_vars: new Map(), host_vars: new Map() };
  /** Reads `beside`. It gives copies, since what is worked out from a layer is remembered and `pin` changes it. */
  readonly layer: Layer = (scope, name) => new Map(this.beside[scope].get(name));
  /** Why each variable there is not in a state. */
  readonly reasons = new Map<string, string>();
  /** The declared variables of `all`, of which plays on localhost need a copy. */
  readonly forControlNode: Variables;
  readonly #folders: Layer;

  constructor(
    { estate, folders }: Files,
    machines: readonly Machine[],
    private readonly surroundings: Surroundings,
  ) {
    this.#folders = joined(folders.map(({ layer }) => layer));
    this.#placeGroups(estate);
    for (const { host, ip, hostname } of machines) if (host?.name === hostname) this.#placeHost(host, ip);
    const all = this.#declared.group_vars.get('all');
    const seen = [...controlNodeVariables(estate, this.#folders)];
    this.forControlNode = new Map(seen.filter(([name, value]) => all?.get(name) === value));
    if (this.forControlNode.size > 0) this.beside.host_vars.set(LOCALHOST, new Map(this.forControlNode));
  }

  vars(scope: Scope, owner: string): Vars | undefined {
    return textMap([...(this.#declared[scope].get(owner) ?? [])].map(([name, value]) => [name, toJson(value)]));
  }

  /** A host's own variable beats those of all groups, so this restores a value that the other moves have changed. */
  pin(host: string, name: string, value: Value): void {
    const wasDeclared = this.#declared.host_vars.get(host)?.delete(name);
    const reason = wasDeclared || name === 'ansible_host' ? 'the server would withhold it' : undefined;
    this.#put(
      'host_vars',
      host,
      name,
      value,
      this.reasons.get(name) ?? this.#objection('host_vars', name, value) ?? reason,
    );
  }

  #put(scope: Scope, owner: string, name: string, value: Value, reason: string | undefined): void {
    if (reason && !this.reasons.has(name)) this.reasons.set(name, reason);
    remembered((reason ? this.beside : this.#declared)[scope], owner, () => new Map()).set(name, value);
  }

  #objection(scope: Scope, name: string, value: Value): string | undefined {
    const { isSecret, choices } = this.surroundings;
    const parts = [...partsOf(value)];
    if (parts.some(({ kind }) => kind === 'vault')) return 'it is encrypted';
    const change = parts.map((part) => changeTo(part, choices.out !== undefined)).find(Boolean);
    if (change === 'it is a template') return change;
    if (isSecret(name, value)) return SECRET;
    const problem = variableProblem(name, toJson(value), scope === 'host_vars' ? 'host' : 'group');
    return (
      change ??
      (isComposed(name) ? undefined : 'Terraform would normalise its name') ??
      (problem && `it ${problem.replace(`; ${PUT_IN_GROUP_VARS}`, '')}`)
    );
  }

  /** In a folder, a parent's variable would beat a child's in the state. So all groups keep a name in the same place. */
  #placeGroups(estate: Estate): void {
    const groups = [...estate.groups.values()].filter(({ name }) => this.surroundings.isServed(name));
    const moved = new Map<string, string>();
    for (const [name, value] of groups.flatMap(({ variables }) => [...variables])) {
      const reason = moved.get(name) ?? this.#objection('group_vars', name, value);
      if (reason) moved.set(name, reason);
    }
    for (const { name: group, variables } of groups) {
      for (const [name, value] of variables) {
        const reason = moved.get(name);
        // In a folder, a priority would be a variable like any other.
        if (reason && (name === PRIORITY || this.#isOverridden(estate, group, name))) continue;
        this.#put('group_vars', group, name, value, reason);
      }
    }
  }

  /** Whether the user's own group_vars/ wins for every member, as it might not once this is in there too. */
  #isOverridden(estate: Estate, group: string, name: string): boolean {
    const gives = (each: string): boolean => this.#folders('group_vars', each).has(name);
    // Plays on localhost get the variables of all too.
    if (group === 'all') return gives(group);
    const members = membersOf(estate, group);
    return members.length > 0 && members.every((host) => estate.hosts.get(host)?.groups.some(gives));
  }

  #placeHost({ name: host, ownVariables }: EstateHost, ip: string | undefined): void {
    const overriding = this.#folders('host_vars', host);
    for (const [name, value] of ownVariables) {
      if (overriding.has(name) || (name === 'ansible_host' && ip !== undefined && value.text === ip)) continue;
      this.#put('host_vars', host, name, value, this.#objection('host_vars', name, value));
    }
  }
}
