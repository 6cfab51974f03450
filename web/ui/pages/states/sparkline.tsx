import type { JSX } from 'preact';
import './sparkline.css';

const [WIDTH, HEIGHT, MARGIN] = [88, 22, 3];

/** One point for each version, oldest first. */
export function Sparkline({ counts }: { counts: readonly number[] }): JSX.Element {
  const [least, most] = [Math.min(...counts), Math.max(...counts)];
  // A single version is a level line.
  const line = counts.length === 1 ? [least, most] : counts;
  const points = line.map((count, at) => {
    const across = at / (line.length - 1);
    const down = most > least ? (most - count) / (most - least) : 0.5;
    return [MARGIN + across * (WIDTH - 2 * MARGIN), MARGIN + down * (HEIGHT - 2 * MARGIN)] as const;
  });
  const [x, y] = points.at(-1) ?? [];
  return (
    <svg
      class="sparkline"
      width={WIDTH}
      height={HEIGHT}
      role="img"
      aria-label={`Resources by version: ${counts.join(', ')}`}
    >
      <polyline points={points.join(' ')} />
      <circle cx={x} cy={y} r={2.25} />
    </svg>
  );
}
