// The answers' shapes for the OpenAPI document. `satisfies` ties each to its type in the model.
import { z } from 'zod';
import { findingSchema } from '../../core/model/fleet.js';
import { VERDICTS, type Machine, type Resource, type StateIdentity } from '../../core/model/resources.js';
import type { Lock, Status } from '../../core/model/status.js';

export const resourceSchema = z.object({
  address: z.string(),
  module: z.string().describe('Empty for the root module'),
  mode: z.enum(['managed', 'data']),
  type: z.string(),
  name: z.string(),
  index: z.union([z.string(), z.number()]).nullable(),
  tainted: z.boolean(),
  attributes: z.record(z.string(), z.unknown()).describe('Native JSON with exact numbers, and secrets redacted'),
}) satisfies z.ZodType<Resource>;

export const identitySchema = z.object({
  id: z.string().describe('<source>/<path>'),
  source: z.string(),
  path: z.string(),
  workspace: z.string(),
  lineage: z.string().nullable(),
  serial: z.number().nullable(),
}) satisfies z.ZodType<StateIdentity>;

const held = z.literal(true).optional().describe('Gone from the current version, but its removal is not yet certain');
const removed = z
  .literal(true)
  .optional()
  .describe('A held application that is certainly gone, but that hosts elsewhere name');
const address_taken = z.literal(true).optional().describe('A held host whose IP address another host has had since');

const machineSchema = z.object({
  address: z.string(),
  module: z.string(),
  type: z.string(),
  resource_name: z.string(),
  name: z.string().nullable(),
  ids: z.array(z.string()),
  ips: z.array(z.string()),
  tags: z.record(z.string(), z.string()),
  running: z.boolean(),
  held,
  address_taken,
}) satisfies z.ZodType<Machine>;

const DISCOVERY_ONLY = 'Only with view=discovery';

export const resourceAnswerSchema = z.object({
  revision: z.string().describe('Opaque'),
  full: z.boolean().describe('False if this holds only the changes since the revision that was asked for'),
  removed: z.array(z.string()).describe('Ids of the states that have gone since'),
  findings: z.array(findingSchema).optional().describe(DISCOVERY_ONLY),
  incomplete: z.array(z.string()).optional().describe(DISCOVERY_ONLY),
  unread: z.array(z.string()).optional().describe(`${DISCOVERY_ONLY}: the states that cannot be read or listed now`),
  adopt_machines: z.boolean().optional().describe(DISCOVERY_ONLY),
  policy: z.looseObject({}).optional().describe(DISCOVERY_ONLY),
  verdicts: z
    .array(
      z.object({
        application: z.string(),
        state: z.string(),
        address: z.string(),
        held: z.boolean(),
        verdict: z.enum(VERDICTS),
      }),
    )
    .optional()
    .describe(`${DISCOVERY_ONLY}, for a confined token: what the hosts that it cannot see mean for its own`),
  states: z.array(
    identitySchema.extend({
      resources: z.array(resourceSchema.extend({ held, removed, address_taken })),
      environment: z.string().nullable().optional().describe(DISCOVERY_ONLY),
      machines: z.array(machineSchema).optional().describe(DISCOVERY_ONLY),
    }),
  ),
});

export const lockSchema = z
  .object({
    id: z.string(),
    operation: z.string(),
    info: z.string(),
    who: z.string(),
    version: z.string(),
    created: z.string(),
    path: z.string(),
    idle: z.boolean().describe('It only keeps runs out: the state is whole, and nothing is writing it'),
  })
  .partial() satisfies z.ZodType<Lock>;

export const statusSchema = z.object({
  ready: z.boolean(),
  revision: z.string(),
  incomplete: z.array(z.string()),
  store: z.object({ type: z.enum(['sqlite', 'postgresql']), syncing: z.boolean(), error: z.string().nullable() }),
  sources: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      ready: z.boolean(),
      interval_seconds: z.number(),
      last_success: z.string().nullable(),
      last_error: z.string().nullable(),
      states: z.array(
        z.object({
          id: z.string(),
          path: z.string(),
          workspace: z.string(),
          status: z.enum(['loaded', 'skipped', 'failed', 'missing']),
          reason: z.string().nullable(),
          lock: lockSchema.nullable(),
          held: z.number(),
          published_at: z.string().nullable(),
        }),
      ),
    }),
  ),
}) satisfies z.ZodType<Status>;
