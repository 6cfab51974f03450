import type { Output } from '../../core/model/history.js';
import type { Deposed, Resource } from '../../core/model/resources.js';
import type { FailureSigns } from './formats/failures.js';

/**
 * A state with its secrets already removed. Attributes have the shape that the file gave them. A number that a double
 * cannot hold is an exact-number object, so values are written with `stringifyExact`.
 */
export interface State extends StateHead {
  /** Without deposed objects. */
  resources: Resource[];
}

/** All of a state but its resources. */
export interface StateHead {
  lineage: string | null;
  serial: number | null;
  terraformVersion: string | null;
  outputs: Output[];
  /** Absent if there are none. They are kept apart, so that nothing takes one for a live instance. */
  deposed?: Deposed[];
}

/** What some bytes turned out to be. A `reason` never quotes the content. */
export type Document<Content = State> =
  | { kind: 'state'; state: Content; signs: FailureSigns }
  /** Zero bytes: no state yet, a write in progress, or what a migration left. */
  | { kind: 'empty' }
  /** The note of its backend that `terraform init` keeps. */
  | { kind: 'pointer' }
  /** Plainly something else, such as a README or an archive in the same bucket. */
  | { kind: 'foreign'; reason: string }
  /** A state, or what may be one, that is cut off, malformed or undecryptable. */
  | { kind: 'unreadable'; reason: string };
