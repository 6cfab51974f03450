// Findings that follow from the declarations of groups between them.
import { finding, type Finding } from '../core/model/findings.js';
import { differingFields } from './agreement.js';
import type { Catalog, GroupDeclaration } from './catalog.js';
import { distinct, groupBy } from './collections.js';
import { byEnvironment, combined, groupDeclarationsOf, resolveGroups } from './groups.js';
import { NO_VARS } from './host-vars.js';
import { at, placeText, someOf } from './phrases.js';

/** The variables that some declaration gives, and that are not served. */
function lostVars(declarations: readonly GroupDeclaration[]): string[] {
  const all = distinct(declarations.map(({ fields }) => fields.vars));
  const served = combined(declarations).vars ?? NO_VARS;
  return distinct(all.flatMap((vars) => Object.keys(vars))).filter((name) => !(name in served));
}

function differences(declarations: readonly GroupDeclaration[]): string[] {
  const served = new Set(combined(declarations).children);
  const losesChildren = declarations.some(({ fields }) => fields.children?.some((child) => !served.has(child)));
  // Variables and order may differ between environments, since no host is in two.
  const meeting = byEnvironment(declarations);
  return distinct([
    losesChildren ? 'children' : undefined,
    ...meeting.flatMap((own) => differingFields(own.map(({ fields: { order } }) => ({ order })))),
    ...meeting.flatMap(lostVars).map((name) => `vars.${name}`),
  ]);
}

/** Each declaration hears of it, since each may be another team's. */
function conflicts(declarations: readonly GroupDeclaration[]): Finding[] {
  const differing = declarations.length > 1 ? differences(declarations) : [];
  if (differing.length === 0) return [];
  const places = [...groupBy(declarations, placeText).values()].map(([first]) => first as GroupDeclaration);
  return places.map((declaration) =>
    finding('group-conflict', {
      message: `Group ${declaration.fields.name} is declared by ${someOf(places, placeText)}, which differ in ${someOf(differing)}. It gets only what they agree on.`,
      fix: 'Remove all but one, make them agree, or give each another name.',
      ...at(declaration),
    }),
  );
}

export function groupFindings(catalog: Catalog): Finding[] {
  const declarations = groupDeclarationsOf(catalog);
  const { groups, cycles } = resolveGroups(declarations);
  // Each project has an `all` of its own.
  const namesakes = groupBy(declarations, ({ fields: { name, project } }) =>
    name === 'all' ? `all/${project}` : name,
  );
  const inCycles = cycles.flatMap((cycle) =>
    cycle.map((name) =>
      finding('group-cycle', {
        message: `Group ${name} is its own ${cycle.length === 1 ? 'child' : `descendant, in a cycle of ${someOf(cycle)}`}. Within the cycle, children are left out.`,
        fix: 'Remove the child that closes the cycle.',
        ...at(groups.get(name)?.declarations[0] as GroupDeclaration),
      }),
    ),
  );
  return [...[...namesakes.values()].flatMap(conflicts), ...inCycles];
}
