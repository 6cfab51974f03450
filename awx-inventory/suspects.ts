// Findings are asked for after every change, and naming every group of a large fleet takes half a second. So each
// application's claims to names are kept as numbers, and only the names that have rival claims are looked at closely.
import type { Application, Catalog } from '../fleet/catalog.js';
import { groupBy, memoise, remembered } from '../fleet/collections.js';
import { DEFAULT_FIELDS, labelField, NAMED_FIELDS, WHOLE_APPLICATION } from './group-fields.js';
import { bareNameProblem, plainName } from './group-names.js';
import { cohortsOf, holdingsOf, isNamedAfterParent, sameCohorts, type Cohort, type Holding } from './groups.js';

/** Pairs of a name and of who claims it, both hashed. */
type Claims = Int32Array;

const A_HOST = -1;
/** A claim that is doubtful even with no rival. */
const DOUBTFUL = -2;

/** FNV-1a, cut to the integers that V8 stores unboxed. Two names with one hash cost only a closer look. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}

/** Of every field. Each label is looked up only where it occurs: a fleet may have as many keys as hosts. */
function allHoldings(cohorts: readonly Cohort[]): Holding[] {
  const labelled = new Map<string, Cohort[]>();
  for (const cohort of cohorts) {
    for (const key in cohort[0].fields.labels) remembered(labelled, key, () => []).push(cohort);
  }
  return [
    ...[WHOLE_APPLICATION, ...NAMED_FIELDS].flatMap((field) => holdingsOf(field, cohorts)),
    ...[...labelled].flatMap(([key, some]) => holdingsOf(labelField(key), some)),
  ];
}

/** Among labels and sources, values such as `true` and `prod` repeat in every fleet, and few group by them. */
function isJudgedBare({ field }: Holding): boolean {
  return DEFAULT_FIELDS.includes(field);
}

/** Fields that give a name to the very same hosts make one claim together. */
function bareClaimant(name: string, namesakes: readonly Holding[]): number {
  const holdings = namesakes.filter((each) => !isNamedAfterParent(each));
  const isPlain = !bareNameProblem(name) && holdings.every((each) => sameCohorts(each, holdings[0] ?? each));
  return isPlain ? hashOf(holdings.map(({ field }) => field.name).join()) : DOUBTFUL;
}

const claimsOf = memoise(({ members }: Application): Claims => {
  const holdings = allHoldings(cohortsOf(members));
  const claims: number[] = [];
  for (const { hostname } of members) claims.push(hashOf(hostname), A_HOST);
  for (const each of holdings) claims.push(hashOf(plainName(each)), hashOf(`${each.field.name}\0${each.value}`));
  for (const [name, namesakes] of groupBy(holdings.filter(isJudgedBare), ({ value }) => value)) {
    claims.push(hashOf(name), bareClaimant(name, namesakes));
  }
  return Int32Array.from(claims);
});

function disputedNames(applications: readonly Application[]): Set<number> {
  const claimants = new Map<number, number>();
  const disputed = new Set<number>();
  for (const claims of applications.map(claimsOf)) {
    for (let at = 0; at < claims.length; at += 2) {
      const name = claims[at] as number;
      const claimant = claims[at + 1] as number;
      const earlier = claimants.get(name);
      if (earlier === undefined) claimants.set(name, claimant);
      if (claimant === DOUBTFUL || (earlier ?? claimant) !== claimant) disputed.add(name);
    }
  }
  return disputed;
}

/** Every holding whose prefixed or bare name may be at fault, with all of its cohorts, and perhaps a few others. */
export function suspectHoldings({ applications }: Catalog): { prefixed: Holding[]; bare: Holding[] } {
  const disputed = disputedNames(applications);
  if (disputed.size === 0) return { prefixed: [], bare: [] };
  const involved = applications.filter((each) => claimsOf(each).some((name, at) => at % 2 === 0 && disputed.has(name)));
  const holdings = allHoldings(involved.flatMap(({ members }) => cohortsOf(members)));
  const bare = new Set(holdings.filter((each) => isJudgedBare(each) && disputed.has(hashOf(each.value))));
  const prefixed = holdings.filter((each) => bare.has(each) || disputed.has(hashOf(plainName(each))));
  return { prefixed, bare: [...bare] };
}
