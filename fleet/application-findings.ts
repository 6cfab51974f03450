// Findings that follow from one application name alone.
import { finding, type Finding } from '../core/model/findings.js';
import { differingFields } from './agreement.js';
import type { Application, ApplicationDeclaration, Join, Member } from './catalog.js';
import { distinct, groupBy, memoise } from './collections.js';
import { joinedBy } from './join.js';
import { at, environmentText, placeText, someOf } from './phrases.js';

function missing({ hostname, declaration }: Member, id: string, elsewhere: readonly string[]): Finding {
  const names = `Host ${hostname} names application ${id}`;
  if (elsewhere.length === 0) {
    return finding('application-missing', {
      message: `${names}, which no state declares, so it has no metrics to scrape.`,
      fix: "Declare the application, or correct the host's project, service and application.",
      ...at(declaration),
    });
  }
  const { environment } = declaration.fields;
  const isDefault = environment !== undefined && environment === declaration.state.environment;
  const own = environmentText(environment) + (isDefault ? ", the default of its state's source or workspace" : '');
  return finding('application-missing', {
    message: `${names} and has ${own}, but the application is declared only for ${someOf(elsewhere)}.`,
    fix: "Give the host and the application the same environment, or declare the application for the host's.",
    ...at(declaration),
  });
}

const ambiguityOf = memoise(({ applications }: Join) => {
  const fields = differingFields(applications.map((each) => each.fields)).join(', ');
  return `${someOf(applications, placeText)}, which differ in ${fields}`;
});

function ambiguous({ hostname, declaration, join }: Member): Finding {
  return finding('application-ambiguous', {
    message: `Host ${hostname} could join ${ambiguityOf(join)}. It gets only what they agree on.`,
    fix: 'Remove all but one, make them agree, or give each a zone or environment that its hosts name too.',
    ...at(declaration),
  });
}

function unused(declaration: ApplicationDeclaration): Finding {
  return finding('application-unused', {
    message: `No host joins application ${declaration.id} (${environmentText(declaration.fields.environment)}).`,
    fix: 'Declare its hosts, check their project, service, application and environment, or remove it.',
    ...at(declaration),
  });
}

/** Where hosts join several removed declarations at once, the first stands for all. */
function stillNeeded(members: readonly Member[]): Finding[] {
  const needy = members.filter(({ join }) => join.applications[0]?.removed);
  return [...groupBy(needy, ({ join }) => join.applications[0] as ApplicationDeclaration)].map(
    ([declaration, hosts]) => {
      const named = someOf(hosts, ({ hostname, declaration: { state } }) => `${hostname} (${state.id})`);
      return finding('application-removed', {
        message: `Application ${declaration.id} has left its state, but is still joined by ${named}. Its last form is served.`,
        fix: 'Declare it again, or remove those hosts or give them another application.',
        ...at(declaration),
      });
    },
  );
}

/** Told once, of the application, and not of each of its hosts. */
function portsUsedTwice(declaration: ApplicationDeclaration): Finding[] {
  const byPort = groupBy(Object.entries(declaration.fields.metrics ?? {}), ([, port]) => port);
  return [...byPort]
    .filter(([, entries]) => entries.length > 1)
    .map(([port, entries]) =>
      finding('port-conflict', {
        message: `Application ${declaration.id} gives port ${port} to ${someOf(entries, ([key]) => key)}. Only the first is an endpoint.`,
        fix: 'Give each key of metrics a port of its own.',
        ...at(declaration),
      }),
    );
}

export const applicationFindings = memoise(({ id, declarations, members }: Application): readonly Finding[] => {
  const elsewhere = distinct(declarations.map(({ fields }) => environmentText(fields.environment)));
  const used = joinedBy(members);
  const live = declarations.filter(({ held }) => !held);
  const findings = [
    ...live.filter((each) => !used.has(each)).map(unused),
    ...live.flatMap(portsUsedTwice),
    ...stillNeeded(members),
  ];
  for (const member of members) {
    const { held, adopted, implied } = member.declaration;
    if (member.join.outcome === 'missing' && !adopted && !implied && !held)
      findings.push(missing(member, id, elsewhere));
    if (member.join.outcome === 'ambiguous') findings.push(ambiguous(member));
  }
  return findings;
});
