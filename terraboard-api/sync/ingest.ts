// The costly part of reading a state: parsing, decrypting, redacting and packing. It runs in worker threads.
import type { EncryptionSettings } from '../state/decrypt.js';
import { discover } from '../state/discover.js';
import type { Document } from '../state/document.js';
import { readDocument } from '../state/read.js';
import { createRedactor } from '../state/redact.js';
import type { ReadingRules } from '../state/rules.js';
import { joinDeclarations, packDeclarations, removedFrom, unpackDeclarations } from '../store/declarations.js';
import { packVersion, shortHash, type PackedVersion } from '../store/packing.js';

export interface IngestedState {
  kind: 'state';
  version: PackedVersion;
  /** A hash for each tainted object. */
  tainted: string[];
  /** What to publish if removals are certain. */
  declarations: Uint8Array;
  /** What to publish if they are not. Absent if nothing was removed. */
  withHeld?: { declarations: Uint8Array; count: number };
}

export type Ingested = IngestedState | Exclude<Document, { kind: 'state' }>;

export interface Ingester {
  /** `published` is what the state has had published so far. */
  ingest(bytes: Uint8Array, published: Uint8Array | null, encryption?: EncryptionSettings): Ingested;
}

export function createIngester(rules: ReadingRules): Ingester {
  const redactor = createRedactor(rules.redaction);
  return {
    ingest(bytes, published, encryption) {
      const document = readDocument(bytes, { redactor, encryption });
      if (document.kind !== 'state') return document;
      const { resources } = document.state;
      const live = discover(resources, rules.machines);
      const held = removedFrom(unpackDeclarations(published), live);
      const count = held.resources.length + held.machines.length;
      return {
        kind: 'state',
        version: packVersion(document.state),
        // With its id, an object that fails again at the same address is a new one.
        tainted: resources
          .filter(({ tainted }) => tainted)
          .map(({ address, attributes }) => shortHash(JSON.stringify([address, attributes.id]))),
        declarations: packDeclarations(live),
        withHeld: count > 0 ? { declarations: packDeclarations(joinDeclarations(live, held)), count } : undefined,
      };
    },
  };
}
