import { describe } from 'vitest';
import { findProgram, type ProgramName } from '../../scripts/programs.js';

export function program(name: ProgramName): string {
  const path = findProgram(name);
  if (!path) throw new Error(`Missing program: ${name}. npm test installs it.`);
  return path;
}

/** A suite that drives real programs. Without one of them it is skipped, or fails under CI=true. */
export function describeWith(names: ProgramName[], title: string, suite: () => void) {
  const missing = names.filter((name) => !findProgram(name)).join(', ');
  if (!missing) return describe(title, suite);
  if (process.env.CI === 'true') throw new Error(`"${title}" needs a missing program: ${missing}`);
  console.warn(`Skipping "${title}": missing program: ${missing}`);
  return describe.skip(title, () => {});
}
