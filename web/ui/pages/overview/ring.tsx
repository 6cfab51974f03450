import type { JSX } from 'preact';
import { useLocation } from 'preact-iso';
import { useEffect, useRef } from 'preact/hooks';
import { formatCount } from '../../text/format.js';
import './ring.css';

export interface Slice {
  name: string;
  count: number;
  /** The end of the name of a `--series-` colour. */
  colour: string;
  href: string;
}

/** The legend says all that the picture does, for the keyboard and for screen readers. */
export function Ring({ slices, noun }: { slices: readonly Slice[]; noun: string }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { route } = useLocation();
  useEffect(() => {
    const gone = new AbortController();
    // The chart library is as large as all the rest, and only this needs it. If it cannot be had, the legend remains.
    void import('./draw-ring.js').then(
      ({ drawRing }) => canvas.current && !gone.signal.aborted && drawRing(canvas.current, slices, route, gone.signal),
      () => {},
    );
    return () => gone.abort();
  }, [JSON.stringify(slices)]);

  const total = slices.reduce((sum, { count }) => sum + count, 0);
  return (
    <div class="ring">
      <div class="ring-picture">
        <canvas ref={canvas} width={104} height={104} aria-hidden="true" />
        <p>
          <strong>{formatCount(total)}</strong> {total === 1 ? noun : `${noun}s`}
        </p>
      </div>
      <ul>
        {slices.map(({ name, count, colour, href }) => (
          <li key={name}>
            <a href={href} title={name}>
              <i style={{ background: `var(--series-${colour})` }} />
              <span class="clip">{name}</span>
              <span class="muted">{formatCount(count)}</span>
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
