// The native answers' shapes for the OpenAPI document. `satisfies` ties each to its type in the model.
import { z } from 'zod';
import {
  DIFF_ACTIONS,
  ENTRY_TYPES,
  STATE_STATUSES,
  type Diff,
  type StateList,
  type Timeline,
} from '../../core/model/history.js';
import type { VersionContents, VersionList, VersionResources } from '../../core/model/history.js';
import { identitySchema, lockSchema, resourceSchema } from '../routes/schemas.js';

const total = z.int().describe('How many match, on all pages');
const count = z.int();

const version = z.object({
  id: z.int().describe("Kabang's number for it. It says nothing of order"),
  name: z.string().describe("The backend's id for it, or else a digest of its content"),
  current: z.boolean(),
  lineage: z.string().nullable(),
  serial: z.number().nullable(),
  terraform_version: z.string().nullable(),
  resource_count: count.describe('Instances, those of data sources included'),
  modified_at: z.string(),
  published_at: z.string().nullable().describe("Null if it was fetched from the backend's history"),
});

export const stateSummary = identitySchema.extend({
  environment: z.string().nullable(),
  status: z.enum(STATE_STATUSES),
  reason: z.string().nullable().describe('Why it is not loaded'),
  since: z.string().nullable().describe('When it went, or when reading it began to fail'),
  lock: lockSchema.nullable(),
  held: count.describe('Declarations kept only because their removal is not yet certain'),
  version: version.nullable().describe('The current version. Null if the state is gone, or has never been read'),
  version_count: count,
  activity: z
    .array(z.object({ modified_at: z.string(), resource_count: count }))
    .describe('Its last 20 versions, oldest first'),
});

export const stateList = z.object({ total, states: z.array(stateSummary) }) satisfies z.ZodType<StateList>;

const markedVersion = version.extend({
  settled: z
    .boolean()
    .nullable()
    .describe('False if it was seen only in the middle of an apply. Null if Kabang has no record of seeing it'),
  who: z.string().nullable().describe('Who held the lock, or whom the backend names as the author'),
});

export const versionList = z.object({ total, versions: z.array(markedVersion) }) satisfies z.ZodType<VersionList>;

const entry = z.object({
  type: z.enum(ENTRY_TYPES).describe('`restored` is a rollback, or a return after a deletion'),
  time: z.string().describe('When its version was written, or when Kabang saw the state go or return'),
  version: markedVersion.nullable().describe('The version that it ended in. Null for a deletion'),
  previous: z.int().nullable().describe('The id of the version that it started from. Null for the oldest entry'),
  folded: z.array(markedVersion).describe('The versions between those two, newest first'),
  authors: z.array(z.string()).describe('Each `who` of `version` and `folded`'),
  reason: z.string().nullable().describe('How a deletion showed'),
});

export const timeline = z.object({ total, entries: z.array(entry) }) satisfies z.ZodType<Timeline>;

const outputHead = z.object({ name: z.string(), module: z.string(), sensitive: z.boolean() });

export const versionContents = z.object({
  version,
  modules: z.array(z.object({ module: z.string(), resource_count: count })),
  types: z.array(z.object({ type: z.string(), resource_count: count })),
  outputs: z.array(outputHead.extend({ value: z.unknown() })),
}) satisfies z.ZodType<VersionContents>;

const deposed = { deposed: z.string().describe('Its key among the deposed objects of its address') };

export const versionResources = z.object({
  version,
  total,
  resources: z.array(resourceSchema),
  deposed: z.array(resourceSchema.extend(deposed)).describe('Whole on every page, and not in `total`'),
}) satisfies z.ZodType<VersionResources>;

const change = {
  action: z.enum(DIFF_ACTIONS),
  changes: z.array(
    z.object({
      path: z.array(z.union([z.string(), z.int()])).describe('Keys and list positions'),
      before: z.unknown().optional().describe('Absent if the value was added'),
      after: z.unknown().optional().describe('Absent if the value was removed'),
    }),
  ),
};

const resourceDiff = resourceSchema.omit({ attributes: true }).extend({ was_tainted: z.boolean(), ...change });

export const diff = z.object({
  from: version.nullable().describe('Null if `to` is the first version'),
  to: version,
  counts: z.object({ added: count, removed: count, changed: count }).describe('Of instances, on all pages'),
  total,
  resources: z.array(resourceDiff),
  outputs: z.array(outputHead.extend(change)).describe('Whole on every page'),
  deposed: z.array(resourceDiff.extend(deposed)).describe('Whole on every page, and not in `counts`'),
}) satisfies z.ZodType<Diff>;
