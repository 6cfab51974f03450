// A stored happening, as the event that one reader sees.
import type { Only } from '../../core/model/access.js';
import { applicationId } from '../../core/model/declaration.js';
import type { FleetEvent } from '../../core/model/journal.js';
import { textMap } from '../../core/model/read-fields.js';
import type { StateInfo } from '../../fleet/catalog.js';
import { fieldChanges, type Facts } from '../../fleet/changes.js';
import { distinct } from '../../fleet/collections.js';
import type { Filter } from '../../fleet/filter.js';
import { allows, allowsApplication } from '../../fleet/visibility.js';
import type { Declared, Happening } from './happenings.js';
import { soleAuthor } from './author.js';

/** An event, but for what its row adds. */
export type EventView = Omit<FleetEvent, 'id' | 'time'>;

/** An application without an environment also counts as one of each environment whose hosts join it. */
function guises({ facts, joinedIn = [] }: Declared): Facts[] {
  return [facts, ...joinedIn.map((environment) => ({ ...facts, environment }))];
}

/** For a token that sees only some of a host's applications, a host that gains the first of them is added. */
export function confineHappening({ before, after }: Happening, only: Only | undefined): Happening {
  if (!only) return { before, after };
  const shown = (all: readonly Declared[]): Declared[] =>
    all
      .map((each) => ({
        ...each,
        facts: {
          ...each.facts,
          declared_groups: each.facts.declared_groups?.filter(({ project }) =>
            allows({ project: only.project }, { project }),
          ),
        },
        cause: each.cause?.group && !allowsApplication(only, { fields: each.cause.group }) ? undefined : each.cause,
        joinedIn: each.joinedIn?.filter((environment) => allows(only, { ...each.facts, environment })),
      }))
      .filter((each) => guises(each).some((facts) => allows(only, facts)));
  return { before: shown(before), after: shown(after) };
}

function passes(declared: Declared, filter: Filter): boolean {
  return guises(declared).some((facts) =>
    filter.matches({
      // Parsed JSON would find a label in its prototype.
      fields: { ...facts, labels: textMap(Object.entries(facts.labels ?? {})) },
      status: facts.status,
      declaration: { state: declared.state as StateInfo },
    }),
  );
}

/**
 * Nothing is left if no declaration passes. Environments often use the same hostnames, so those in which none passes
 * are left out, unless the host would then pass for added or removed.
 */
export function filterHappening(whole: Happening, filter: Filter): Happening {
  const passing = [...whole.before, ...whole.after].filter((each) => passes(each, filter));
  if (passing.length === 0) return { before: [], after: [] };
  const environments = new Set([undefined, ...passing.map(({ facts }) => facts.environment)]);
  const within = (all: readonly Declared[]): Declared[] =>
    all.filter(({ facts }) => environments.has(facts.environment));
  const [before, after] = [within(whole.before), within(whole.after)];
  return before.length > 0 && after.length > 0 ? { before, after } : whole;
}

/** Undefined if nothing changed in what is left of it. */
export function viewOf({ before, after }: Happening): EventView | undefined {
  const shown = after.length > 0 ? after : before;
  const [first] = shown;
  if (!first) return undefined;
  const changes = fieldChanges({ before: before.map(({ facts }) => facts), after: after.map(({ facts }) => facts) });
  const verb = before.length === 0 ? 'added' : after.length === 0 ? 'removed' : 'changed';
  if (verb === 'changed' && changes.length === 0) return undefined;

  const { hostname } = first.facts;
  const environments = distinct(shown.map(({ facts }) => facts.environment));
  const causes = distinct([...after, ...before].map(({ cause }) => cause));
  return {
    type: `${hostname ? 'host' : 'application'}.${verb}`,
    ...(hostname ? { host: hostname } : { application: applicationId(first.facts) }),
    environment: environments.length === 1 ? (environments[0] as string) : null,
    state: causes[0]?.state ?? first.state.id,
    serial: causes[0]?.serial ?? null,
    who: soleAuthor(causes.map(({ who }) => who)),
    changes,
  };
}
