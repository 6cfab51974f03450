// The parts of the API's answers that Kabang reads.
import { z } from 'zod';

const linkSchema = z.object({ data: z.object({ id: z.string(), type: z.string().optional() }).nullish() }).optional();
export const workspaceSchema = z.object({
  attributes: z.object({
    name: z.string(),
    locked: z.boolean(),
    'locked-reason': z.string().nullish(),
    'execution-mode': z.string().nullish(),
    permissions: z.object({ 'can-read-state-versions': z.boolean().optional() }).optional(),
  }),
  relationships: z.object({ 'current-state-version': linkSchema, 'current-run': linkSchema, 'locked-by': linkSchema }),
});
export const versionSchema = z.object({
  id: z.string(),
  attributes: z.object({
    'created-at': z.string(),
    status: z.string().nullish(),
    intermediate: z.boolean().nullish(),
    'hosted-state-download-url': z.string().nullish(),
  }),
  relationships: z.object({ 'created-by': linkSchema }).optional().catch(undefined),
});
export const runSchema = z.object({ attributes: z.object({ status: z.string() }) });
export const userSchema = z.object({ attributes: z.object({ username: z.string() }) });
export const metaSchema = z.object({
  pagination: z.object({ 'next-page': z.number().nullable(), 'total-count': z.number() }),
});

export type Workspace = z.output<typeof workspaceSchema>;
export type Version = z.output<typeof versionSchema>;
