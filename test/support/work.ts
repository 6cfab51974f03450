// Work as a count, which unlike time does not depend on the machine or its load.
import { Session } from 'node:inspector/promises';
import { afterFile } from './cleanup.js';

const session = new Session();
session.connect();
afterFile(() => session.disconnect());
await session.post('Profiler.enable');
// V8 counts the loops only of functions that it compiles after this.
await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

/** How many functions and blocks of JavaScript `run` enters. It does not see inside a built-in such as `includes`. */
export async function workOf(run: () => void) {
  await session.post('Profiler.takePreciseCoverage');
  run();
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const blocks = result.flatMap(({ functions }) => functions.flatMap(({ ranges }) => ranges));
  return blocks.reduce((sum, { count }) => sum + count, 0);
}
