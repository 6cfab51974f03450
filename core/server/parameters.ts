import { z } from 'zod';

/** An optional query parameter that may be repeated. */
export function anyOf<Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodType<z.output<Item>[]>> {
  return z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item)).optional();
}
