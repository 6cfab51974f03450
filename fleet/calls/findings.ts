// Findings that follow from where an outbound leads.
import { finding, type Finding } from '../../core/model/findings.js';
import type { Policy } from '../../core/model/policy.js';
import type { Catalog } from '../catalog.js';
import { distinct, gathered, memoise } from '../collections.js';
import { at, someOf } from '../phrases.js';
import { isProduction } from '../policy.js';
import { flatMapping, stepwise, type Steps } from '../steps.js';
import { callsOf, type Call, type Destination } from './calls.js';
import { siteText } from './sites.js';

type Warning = Pick<Finding, 'code' | 'message' | 'fix'>;

const environmentsOf = memoise(({ callees }: Destination) => [...new Set(callees.map((each) => each.environment))]);

/** An ambiguous call crosses only if it does whichever is meant. What has no environment is on neither side. */
function crosses(policy: Policy, { caller: { environment }, destination }: Call): boolean {
  if (environment === undefined || destination.outcome === 'external') return false;
  return environmentsOf(destination).every(
    (other) =>
      other !== undefined && other !== environment && isProduction(policy, other) !== isProduction(policy, environment),
  );
}

export function callText({ caller, outbound, destination }: Call): string {
  return `${siteText(caller)} calls ${outbound}, which is served by ${someOf(destination.callees, siteText)}`;
}

export function warningsOf(policy: Policy, call: Call): Warning[] {
  const { caller, address, destination } = call;
  const warnings: Warning[] = [];
  if (crosses(policy, call)) {
    warnings.push({
      code: 'call-crosses-production',
      message: `${callText(call)}, ${isProduction(policy, caller.environment as string) ? 'outside' : 'in'} production.`,
      fix: "Correct the outbound, or declare the application that serves it in the caller's environment.",
    });
  }
  if (address.namesPort && !destination.declaresPort) {
    warnings.push({
      code: 'port-undeclared',
      message: `${callText(call)}, where port ${address.port}/${address.protocol} is not declared.`,
      fix: "Correct the outbound, or add the port to the other application's ports, or to its domain or virtual server.",
    });
  }
  return warnings;
}

/** A warning, at each live declaration of the outbound. */
export function toldToCaller({ parts }: Call, { code, ...text }: Warning): Finding[] {
  const places = distinct(parts.map(({ place }) => place)).filter(({ held }) => !held);
  return places.map((place) => finding(code, { ...text, ...at(place) }));
}

export const callFindings = stepwise(function* (catalog: Catalog): Steps<Finding[]> {
  return yield* flatMapping(yield* callsOf.steps(catalog), (call) =>
    gathered(warningsOf(catalog.policy, call), (warning) => toldToCaller(call, warning)),
  );
});
