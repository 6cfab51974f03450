// The costly part of reading a state: parsing, decrypting, redacting and packing. It runs in worker threads.
import { tally, withHeld, type Declarations } from '../../fleet/holding.js';
import type { EncryptionSettings } from '../state/decrypt.js';
import { Discoverer } from '../state/discover.js';
import type { Document } from '../state/document.js';
import { looksLikeMachine } from '../state/machines.js';
import { visitDocument } from '../state/read.js';
import { createRedactor } from '../state/redact.js';
import type { ReadingRules } from '../state/rules.js';
import { packDeclarations, unpackDeclarations } from '../store/declarations.js';
import { shortHash, VersionPacker, type PackedVersion } from '../store/packing.js';
import { checkPacks, whyTooMany } from './weight.js';

/** Declarations as they are stored, with their `tally`. */
export interface Publishable {
  discovery: Uint8Array;
  count: number;
  held: number;
}

export interface IngestedState {
  kind: 'state';
  version: PackedVersion;
  /** A name for each tainted or deposed object. */
  leftovers: string[];
  failedChecks: string[];
  untriedChecks: string[];
  /** Where machines are adopted: the resource types that look like machines, but are not known as such. */
  passedOver: string[];
  /** What to publish if removals are certain. */
  certain: Publishable;
  /** What to publish if they are not. Absent if nothing was removed. */
  uncertain?: Publishable;
}

export type Ingested = IngestedState | Exclude<Document, { kind: 'state' }>;

export interface Ingester {
  /** `published` is what the state has had published so far. */
  ingest(bytes: Uint8Array, published: Uint8Array | null, encryption?: EncryptionSettings): Ingested;
}

export function publishable(declarations: Declarations, adopting: boolean): Publishable {
  return { discovery: packDeclarations(declarations), ...tally(declarations, adopting) };
}

export function createIngester(rules: ReadingRules & { adoptMachines: boolean }): Ingester {
  const redactor = createRedactor(rules.redaction);
  return {
    ingest(bytes, published, encryption) {
      const [discoverer, packer] = [new Discoverer(rules.machines), new VersionPacker()];
      const tainted: string[] = [];
      const passedOver = new Set<string>();
      const document = visitDocument(bytes, { redactor, encryption }, (resource) => {
        discoverer.add(resource);
        packer.add(resource);
        checkPacks(packer.bytes);
        if (rules.adoptMachines && looksLikeMachine(resource, rules.machines)) passedOver.add(resource.type);
        // With its id, an object that fails again at the same address is a new one.
        if (resource.tainted) tainted.push(shortHash(JSON.stringify([resource.address, resource.attributes.id])));
      });
      if (document.kind !== 'state') return document;
      const { deposed, failedChecks, untriedChecks } = document.signs;
      const version = packer.finish(document.state);
      const declared = discoverer.finish();
      const reason = whyTooMany(declared, bytes.length);
      if (reason) return { kind: 'unreadable', reason };
      const { certain, uncertain } = withHeld(unpackDeclarations(published), declared);
      return {
        kind: 'state',
        version,
        leftovers: [...tainted, ...deposed],
        failedChecks,
        // A destroy tries no check either, and ends whatever had failed.
        untriedChecks: version.hashes.length > 0 ? untriedChecks : [],
        passedOver: [...passedOver].sort(),
        certain: publishable(certain, rules.adoptMachines),
        uncertain: uncertain && publishable(uncertain, rules.adoptMachines),
      };
    },
  };
}
