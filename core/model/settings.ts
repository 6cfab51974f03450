// Building blocks for the configuration schemas that each part declares.
import { z } from 'zod';
import { parseDuration } from './duration.js';

const DURATION_EXAMPLE = 'must be a duration with a unit, such as 500ms, 10s or 15m';

/** Gives milliseconds. */
export const durationSetting = z
  .union([z.string(), z.literal(0)], DURATION_EXAMPLE)
  .transform((text) => parseDuration(String(text).trim()))
  .pipe(z.number(DURATION_EXAMPLE));

/** A `${VARIABLE}` always arrives as text, so numbers and booleans are taken in quotes too. */
export const booleanSetting = z.union([z.boolean(), z.stringbool()], 'must be true or false');

export const countSetting = z
  .union([z.number(), z.string().trim().regex(/^\d+$/).transform(Number)], 'must be a whole number')
  .pipe(z.int('must be a whole number').nonnegative());

/** One text, or a list of them. For names, use `namesSetting`. */
export const listSetting = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : value),
  z.array(z.string().min(1)),
);

/** Without brackets, `a, b` is one text to YAML, and as a name it would silently match nothing. */
export const namesSetting = z
  .unknown()
  .refine((value) => typeof value !== 'string' || !value.includes(','), 'must not hold a comma; write a list as [a, b]')
  .pipe(listSetting);
