// An application that only hosts name, beside one that is spelled nearly alike, is most often a slip in one of them.
import type { Finding, FindingCode } from '../core/model/findings.js';
import { applicationFindings } from './application-findings.js';
import type { Application } from './catalog.js';
import { gathered, groupBy } from './collections.js';
import { nearNames } from './near.js';
import { flatMapping, type Steps } from './steps.js';

const PARTS = ['application', 'service', 'project'];

/** A look-up may walk the whole fleet. Where more than this many names are wrong at once, the cause is no slip. */
const MOST_LOOKED_UP = 100;

interface Spelling {
  readonly id: string;
  readonly part: string;
  readonly name: string;
  /** The id with that part left out. */
  readonly rest: string;
}

function spellingsOf({ id }: Application): Spelling[] {
  const names = id.split('/').reverse();
  return names.map((name, at) => ({ id, part: PARTS[at] as string, name, rest: names.with(at, '').join('/') }));
}

/** Finds, among some applications, one whose id differs by a slip in one of its three names. */
function nearAmong(others: readonly Application[]): (application: Application) => Spelling | undefined {
  let alike: Map<string, Spelling[]> | undefined;
  let lookedUp = 0;
  return (application) => {
    if (++lookedUp > MOST_LOOKED_UP) return undefined;
    alike ??= groupBy(gathered(others, spellingsOf), ({ rest }) => rest);
    for (const { name, rest } of spellingsOf(application)) {
      const candidates = alike.get(rest) ?? [];
      const [nearest] = nearNames(
        name,
        candidates.map((each) => each.name),
      );
      if (nearest !== undefined) return candidates.find((each) => each.name === nearest);
    }
    return undefined;
  };
}

/** The findings of each application, with the near name in the fix where there is one. */
export function* findingsWithNearNames(applications: readonly Application[]): Steps<Finding[]> {
  const isMissing = (each: Application): boolean =>
    each.declarations.length === 0 && applicationFindings(each).length > 0;
  const nearDeclared = nearAmong(applications.filter(({ declarations }) => declarations.length > 0));
  const nearMissing = nearAmong(applications.filter(isMissing));

  return yield* flatMapping(applications, (application) => {
    const findings = applicationFindings(application);
    const fixing = (code: FindingCode, fix: string): Finding[] =>
      findings.map((each) => (each.code === code ? { ...each, fix } : each));
    const declared = isMissing(application) && nearDeclared(application);
    if (declared) {
      const fix = `Did you mean ${declared.id}? Correct the host's ${declared.part}, or else declare the application.`;
      return fixing('application-missing', fix);
    }
    const named = application.members.length === 0 && nearMissing(application);
    if (!named) return findings;
    return fixing(
      'application-unused',
      `Hosts name ${named.id}, which is not declared. Spell the ${named.part} alike in both.`,
    );
  });
}
