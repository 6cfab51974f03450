// What to call an application, and a resource.
import { distinct } from '../../fleet/collections.js';

/** Groups that say where a host is, or how new its software is, rather than what it does. */
const NO_ROLE =
  /^(?:prod(?:uction)?|stag(?:e|ing)|dev(?:elopment)?|test(?:ing)?|qa|uat|dc|az|zone|region|rack|site|ungrouped)(?:[-_\d]|$)|canary$/i;

export interface RoleClues {
  /** That list the host, as they do so. */
  readonly groups: readonly string[];
  /** The rarest first, since an exporter that every host has says least. */
  readonly jobs: readonly string[];
  /** Whether a group says nothing of a role here: it holds every host, or is named like the host's place. */
  readonly isVague: (group: string) => boolean;
}

export function roleOf({ groups, jobs, isVague }: RoleClues): string {
  const roles = groups.filter((group) => !NO_ROLE.test(group));
  const named = groups.filter((group) => group !== 'ungrouped');
  const job = jobs.map((each) => each.replaceAll('/', '-')).find((each) => each.trim());
  return (
    roles.find((group) => jobs.includes(group)) ??
    roles.find((group) => !isVague(group)) ??
    roles[0] ??
    job ??
    named[0] ??
    'hosts'
  );
}

/** Gives each name once. */
export class NameBook {
  readonly #taken = new Set<string>();
  readonly #numbers = new Map<string, number>();

  constructor(private readonly separator: string) {}

  /** The first that is free, or else the first with a number. */
  take(wishes: readonly [string, ...string[]]): string {
    const [plain] = wishes;
    let name = distinct(wishes).find((wish) => !this.#taken.has(wish));
    while (name === undefined || this.#taken.has(name)) {
      this.#numbers.set(plain, (this.#numbers.get(plain) ?? 1) + 1);
      name = `${plain}${this.separator}${this.#numbers.get(plain)}`;
    }
    this.#taken.add(name);
    return name;
  }
}

/** As Terraform wants the name of a resource. */
export function identifier(name: string, fallback: string): string {
  const words = name.match(/[A-Za-z0-9]+/g) ?? [];
  return (/^[a-z]/i.test(words[0] ?? '') ? words : [fallback, ...words]).join('_');
}
