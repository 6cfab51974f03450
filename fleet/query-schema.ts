// The filters as OpenAPI shows them. `Query` does the checking.
import { z } from 'zod';
import { FILTER_NAMES } from './filter.js';

export function parameter(description: string): z.ZodOptional<z.ZodString> {
  return z.string().optional().describe(description);
}

export const FILTER_PARAMETERS = Object.fromEntries([
  ...FILTER_NAMES.map((name) => [
    name,
    z.array(z.string()).optional().describe('A filter: exact, repeat for "any of".'),
  ]),
  ['labels.KEY', parameter('A filter on a label: put its key in place of KEY.')],
]) as Record<string, z.ZodType>;
