import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Party } from '../../../../../core/model/dependencies.js';
import { pageUrl } from '../../../data/address.js';
import { Icon } from '../../../parts/icon.js';
import type { Placed } from './lay-out.js';
import type { Neighbour } from './neighbours.js';
import './picture.css';

export function partyUrl({ id, environment }: Party): string {
  return pageUrl('/application', { id, environment: environment ?? undefined });
}

function Box({ neighbour: { name, detail, party, warned }, frame }: Placed): JSX.Element {
  const look = ['calls-box', !party && 'unknown', warned && 'warned'].filter(Boolean).join(' ');
  return (
    <a class={look} style={{ ...frame }} href={party && partyUrl(party)} title={`${name} (${detail})`}>
      <span class="calls-name strong">
        {warned && <Icon name="warning" size={13} />} {name}
      </span>
      <span class="clip muted small">{detail}</span>
    </a>
  );
}

function Arrow({ neighbour: { doubtful, warned }, path }: Placed): JSX.Element {
  const look = [doubtful && 'doubtful', warned && 'warned'].filter(Boolean).join(' ');
  return <path class={look} d={path} marker-end="url(#calls-head)" />;
}

function Ports({ neighbour: { ports }, label }: Placed): JSX.Element {
  return (
    <text {...label}>
      {ports[0]}
      {ports.length > 1 && ` +${ports.length - 1}`}
    </text>
  );
}

interface Props {
  name: string;
  environment: string | undefined;
  callers: readonly Neighbour[];
  callees: readonly Neighbour[];
}

export function Picture({ name, environment, callers, callees }: Props): JSX.Element {
  const figure = useRef<HTMLElement>(null);
  const [room, setRoom] = useState(0);
  const [library, setLibrary] = useState<typeof import('./lay-out.js')>();
  useEffect(() => {
    // If the library cannot be had, the table remains.
    void import('./lay-out.js').then(setLibrary, () => {});
    const observer = new ResizeObserver(([entry]) => setRoom(Math.floor(entry?.contentRect.width ?? 0)));
    if (figure.current) observer.observe(figure.current);
    return () => observer.disconnect();
  }, []);
  const layout = useMemo(
    () => (room > 0 ? library?.layOut(callers, callees, room) : undefined),
    [library, room, JSON.stringify([callers, callees])],
  );

  return (
    <figure
      ref={figure}
      class="calls-picture"
      aria-label={`Callers of ${name} at the left, and what it calls at the right`}
    >
      {layout && (
        <div style={{ width: layout.width, height: layout.height }}>
          <svg aria-hidden="true">
            <marker id="calls-head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="5" markerHeight="5">
              <polygon points="0,0 8,4 0,8" />
            </marker>
            {layout.placed.map((each) => (
              <Arrow {...each} />
            ))}
            {layout.placed.map((each) => (
              <Ports {...each} />
            ))}
          </svg>
          <div class="calls-box own" style={{ ...layout.own }}>
            <span class="calls-name strong">{name}</span>
            <span class="clip muted small">{environment}</span>
          </div>
          {layout.placed.map((each) => (
            <Box {...each} />
          ))}
        </div>
      )}
    </figure>
  );
}
