// Finds attributes without an index: summaries rule out versions, raw text rules out instances, and counts are kept.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { ApiError } from '../../core/model/errors.js';
import type { Resource } from '../../core/model/resources.js';
import { groupBy } from '../../fleet/collections.js';
import { isContainer, stringifyExact } from '../state/json.js';
import { headOf, shortHash, type TypeSummary } from '../store/packing.js';
import type { Db } from '../store/tables.js';
import { like, type Like } from './like.js';
import { hashesOf, parseLine, summaryOf } from './parts.js';
import { visitInstances } from '../store/contents.js';
import { sortedJson } from './sorted-json.js';
import type { VersionRow } from './versions.js';

export interface Patterns {
  type?: string;
  name?: string;
  key?: string;
  /** For the attribute's JSON text. */
  value?: string;
}

/** Shared between threads. The request's thread sets it to 1 when the caller has left. */
export type Abandoned = Int32Array;

/** Of matches, by search and then by digest. A digest names a content, so an entry is never stale. */
const knownCounts = new LRUCache<string, number>({ maxSize: 250_000, sizeCalculation: () => 1 });

export class Search {
  private readonly id: string;
  private readonly type: Like;
  private readonly name: Like;
  private readonly key: Like;
  private readonly value: Like | undefined;
  /** A stored line has its keys in another order, so only the text between commas and braces is sure to be in it. */
  private readonly needles: string[];

  constructor(
    private readonly db: Db,
    { type, name, key, value }: Patterns,
    private readonly abandoned: Abandoned,
    read: (pattern?: string) => Like = like,
  ) {
    this.id = shortHash(JSON.stringify([read.name, type, name, key, value])).slice(0, 20);
    [this.type, this.name, this.key] = [read(type), read(name), read(key)];
    this.value = value === undefined ? undefined : read(value);
    const pieces = this.value?.literals.flatMap((literal) => literal.split(/[,{}]/)) ?? [];
    this.needles = [...new Set(pieces)].sort((a, b) => b.length - a.length);
  }

  /** How many attributes match, by the digest of each version. */
  async count(versions: readonly VersionRow[]): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const [state, own] of groupBy(versions, (version) => version.state)) {
      const unknown: VersionRow[] = [];
      for (const version of own) {
        const count = knownCounts.get(this.id + version.digest) ?? (await this.countFromSummary(version));
        if (count === undefined) unknown.push(version);
        else counts.set(version.digest, count);
      }
      for (const [digest, count] of await this.countInstances(state, unknown)) counts.set(digest, count);
      for (const { digest } of own) knownCounts.set(this.id + digest, counts.get(digest));
    }
    return counts;
  }

  /** Whether a stored instance is worth parsing. */
  mayMatch(line: string): boolean {
    return this.hasNeedles(line) && this.isNamed(headOf(line));
  }

  isNamed({ type, name }: Pick<Resource, 'type' | 'name'>): boolean {
    return this.type.test(type) && this.name.test(name);
  }

  matchingKeys({ attributes }: Resource): string[] {
    return Object.keys(attributes).filter((key) => this.key.test(key) && this.valueMatches(attributes[key]));
  }

  private hasNeedles(json: string): boolean {
    return this.needles.every((needle) => json.includes(needle));
  }

  /** Sorting keys is the dear part, and is done only for a value that could match. */
  private valueMatches(value: unknown): boolean {
    if (!this.value) return true;
    const json = stringifyExact(value);
    return this.hasNeedles(json) && this.value.test(isContainer(value) ? sortedJson(value) : json);
  }

  /** Lets other searches take a turn. One that follows each keystroke leaves many that nobody waits for. */
  private async pause(): Promise<void> {
    await nextTurn();
    if (Atomics.load(this.abandoned, 0) === 1) throw new ApiError(408, 'Abandoned', 'The caller has left.');
  }

  /** Undefined if only the instances can tell. */
  private async countFromSummary(version: VersionRow): Promise<number | undefined> {
    await this.pause();
    let sum = 0;
    for (const summary of await summaryOf(this.db, version)) {
      const count = this.countOfType(summary);
      if (count === undefined) return undefined;
      sum += count;
    }
    return sum;
  }

  private countOfType({ type, count, names, keys, attributes }: TypeSummary): number | undefined {
    if (!this.type.test(type)) return 0;
    const [named, keyed] = [names.filter(this.name.test).length, keys.filter(this.key.test).length];
    if (named === 0 || keyed === 0) return 0;
    const allHaveEveryKey = attributes === count * keys.length;
    return !this.value && named === names.length && allHaveEveryKey ? count * keyed : undefined;
  }

  /** An instance that many versions share is tested once. */
  private async countInstances(state: string, versions: VersionRow[]): Promise<[digest: string, count: number][]> {
    const matches = new Map<string, number>();
    // A history can be long, so the lists of hashes are read twice instead of being held together.
    const wanted = new Set<string>();
    for (const version of versions) for (const hash of await hashesOf(this.db, version)) wanted.add(hash);
    await visitInstances(this.db, state, wanted, (line, hash) => {
      const count = this.mayMatch(line) ? this.matchingKeys(parseLine(line)).length : 0;
      if (count > 0) matches.set(hash, count);
    });
    const counts: [string, number][] = [];
    for (const version of versions) {
      const hashes = matches.size === 0 ? [] : await hashesOf(this.db, version);
      counts.push([version.digest, hashes.reduce((sum, hash) => sum + (matches.get(hash) ?? 0), 0)]);
    }
    return counts;
  }
}
