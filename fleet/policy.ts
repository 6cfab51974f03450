// What the configuration's `policy` asks of the fleet.
import type { Only } from '../core/model/access.js';
import { finding, type Finding } from '../core/model/findings.js';
import type { Policy, PolicyRule } from '../core/model/policy.js';
import type { Application, Catalog, Member } from './catalog.js';
import { distinct, memoise } from './collections.js';
import { labelKeyOf } from './filter.js';
import { at } from './phrases.js';
import { filterOfSelection, hiddenSelection } from './selection.js';
import { flatMapping, stepwise, type Steps } from './steps.js';
import { allows } from './visibility.js';

const PRODUCTION_WORD = /(?<![a-z])(?<!(?:pre|non|not)[^a-z])(?:prod|production|prd)(?![a-z])/i;

/** Unless the policy lists them: `prod`, `PRD` and `eu-production` are, and `pre-prod` and `nonprod` are not. */
export function isProduction({ production }: Policy, environment: string): boolean {
  return production ? production.includes(environment) : PRODUCTION_WORD.test(environment);
}

export interface Breach {
  readonly member: Member;
  /** The field that is lacking, or that lacks a key. */
  readonly field: string;
  readonly finding: Finding;
}

function has({ fields, declaration }: Member, required: string): boolean {
  const label = labelKeyOf(required);
  if (label) return !!fields.labels?.[label];
  return [fields, declaration.fields].some((given) => Reflect.get(given, required) !== undefined);
}

function breach(member: Member, required: string, { name, severity }: PolicyRule): Breach {
  const { hostname, declaration } = member;
  const label = labelKeyOf(required);
  const what = label ? `label ${JSON.stringify(label)}` : required;
  return {
    member,
    field: label ? 'labels' : required,
    finding: finding(severity === 'error' ? 'policy-breach' : 'policy-warning', {
      message: `Host ${hostname} of ${declaration.applicationId} has no ${what}, which the policy rule ${name} requires.`,
      fix: `Declare ${required} for the host or its application.`,
      ...at(declaration),
    }),
  };
}

const judgeBy = memoise((rule: PolicyRule) => {
  const { matches } = filterOfSelection(rule);
  return memoise(({ members }: Application): readonly Breach[] => {
    const breaches: Breach[] = [];
    for (const member of members) {
      if (member.declaration.held || !matches(member)) continue;
      for (const required of rule.require) if (!has(member, required)) breaches.push(breach(member, required, rule));
    }
    return breaches;
  });
});

/** One for each thing that each host lacks, so that a plan is blamed for what it adds and for no more. */
export const breachesOf = stepwise(function* ({ policy, applications }: Catalog): Steps<readonly Breach[]> {
  let breaches: Breach[] = [];
  for (const rule of policy.rules) breaches = breaches.concat(yield* flatMapping(applications, judgeBy(rule)));
  return breaches;
});

/** Only the rules that can apply within a token's confines, and without the names of what lies beyond them. */
export function confinePolicy({ production, rules }: Policy, only: Only): Policy {
  const within = (name: keyof Only, values: readonly string[]): string[] =>
    values.filter((value) => allows({ [name]: only[name] }, { [name]: value }));
  function confined(rule: PolicyRule): PolicyRule | undefined {
    const hosts = { ...rule.hosts };
    for (const name of ['project', 'environment'] as const) if (hosts[name]) hosts[name] = within(name, hosts[name]);
    return Object.values(hosts).every(({ length }) => length > 0) ? { ...rule, ...hiddenSelection(hosts) } : undefined;
  }
  return { production: production && within('environment', production), rules: distinct(rules.map(confined)) };
}
