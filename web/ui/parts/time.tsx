import type { JSX } from 'preact';
import { useLive } from '../data/live.js';
import { formatAge, formatTime } from '../text/format.js';

/** It is drawn again with every pulse, and so keeps up with the clock. */
export function Age({ of }: { of: string | number }): JSX.Element {
  useLive();
  const age = Date.now() - new Date(of).getTime();
  return <span title={formatTime(of)}>{Number.isNaN(age) ? of : formatAge(age)}</span>;
}
