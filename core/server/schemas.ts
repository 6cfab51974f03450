import { z } from 'zod';
import { SEVERITIES, type Finding, type FindingCode } from '../model/findings.js';

export const findingSchema = z.object({
  code: z.enum(Object.keys(SEVERITIES) as FindingCode[]),
  severity: z.enum(['error', 'warning']),
  message: z.string(),
  fix: z.string(),
  state: z.string().optional(),
  address: z.string().optional(),
}) satisfies z.ZodType<Finding>;
