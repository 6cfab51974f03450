// The answer of /api/ui/search.
import type { StateSummary, ValueChange, Version } from './history.js';

/** A piece of a value's JSON, with the text that was searched for set apart. */
export interface Excerpt {
  /** Within the attribute. */
  path: ValueChange['path'];
  before: string;
  match: string;
  after: string;
}

export interface AttributeHit {
  state: string;
  status: StateSummary['status'];
  version: Version;
  address: string;
  /** The key of a deposed object. */
  deposed?: string;
  key: string;
  /** Only if no value was searched for. */
  value?: unknown;
  /** The first few of the `places` in the value that match. */
  excerpts: Excerpt[];
  places: number;
}

export interface AttributeHits {
  total: number;
  hits: AttributeHit[];
}
