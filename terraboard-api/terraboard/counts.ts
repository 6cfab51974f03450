import type { NamedCount } from '../../core/model/terraboard.js';
import { compareText } from '../../core/model/values.js';
import { tally } from '../history/contents.js';
import { currentVersions } from '../history/versions.js';
import type { Db } from '../store/tables.js';

const numerically = new Intl.Collator('en', { numeric: true }).compare;

/** Highest first, with a pre-release below its release. */
export function compareReleases(a: string, b: string): number {
  const [coreOfA = '', coreOfB = ''] = [a, b].map((release) => release.split('-', 1)[0]);
  const byFinality = Number(b === coreOfB) - Number(a === coreOfA);
  return numerically(coreOfB, coreOfA) || byFinality || numerically(b, a) || compareText(a, b);
}

function named([name, count]: [string, number]): NamedCount {
  return { count: String(count), name };
}

export function commonestFirst(counts: [string, number][]): NamedCount[] {
  return counts.toSorted(([, a], [, b]) => b - a).map(named);
}

export async function terraformCounts(db: Db, orderBy: string | undefined): Promise<NamedCount[]> {
  const counts = tally((await currentVersions(db)).map((version) => [version.terraform_version ?? '', 1]));
  return orderBy === 'version' ? counts.sort(([a], [b]) => compareReleases(a, b)).map(named) : commonestFirst(counts);
}
