import type { JSX } from 'preact';
import { pageUrl } from '../data/address.js';
import { useLive } from '../data/live.js';

export function HostLink({ name }: { name: string }): JSX.Element {
  return (
    <a class="strong" href={pageUrl('/host', { name })}>
      {name}
    </a>
  );
}

/** To a state, or with `address` to one resource in it. Only text for a viewer who may not read states. */
export function StateLink({ id, address }: { id: string; address?: string }): JSX.Element {
  const href = useLive().pulse.viewer.reads_states ? pageUrl('/state', { id, address }) : undefined;
  const text = address === undefined ? id : <code>{address}</code>;
  return href ? <a href={href}>{text}</a> : <span>{text}</span>;
}

export function Place({ state, address }: { state: string; address?: string }): JSX.Element {
  return (
    <span>
      {address !== undefined && (
        <>
          <StateLink id={state} address={address} /> <span class="muted">in</span>{' '}
        </>
      )}
      <StateLink id={state} />
    </span>
  );
}
