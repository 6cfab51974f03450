import { z } from 'zod';

/** How many items a page of a list has. */
export const DEFAULT_LIMIT = 100;
export const MAX_LIMIT = 10_000;

/** An optional query parameter that may be repeated. */
export function anyOf<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item)).optional();
}
