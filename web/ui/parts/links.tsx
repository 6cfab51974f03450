import type { JSX } from 'preact';
import type { ApplicationSummary, HostSummary } from '../../../core/model/fleet-answers.js';
import { pageUrl } from '../data/address.js';
import { useLive } from '../data/live.js';

/** With its environment, by which the link still finds it after it has moved to another state. */
export function applicationUrl({
  id,
  state,
  address,
  fields,
}: Pick<ApplicationSummary, 'id' | 'state' | 'address'> & { fields: { environment?: string | null } }): string {
  return pageUrl('/application', { id, environment: fields.environment ?? undefined, state, address });
}

/** To the declaration that one declaration of a host joins: its namesake in another environment joins another. */
export function joinedUrl(host: string, { id, environment, state }: HostSummary['applications'][number]): string {
  return pageUrl('/application', { id, host, environment: environment ?? undefined, state });
}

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

const MOST_GROUPS = 100;

export function GroupLinks({ names }: { names: readonly string[] }): JSX.Element {
  return (
    <span class="chips">
      {names.slice(0, MOST_GROUPS).map((id) => (
        <a key={id} href={pageUrl('/group', { id })}>
          <code>{id}</code>
        </a>
      ))}
      {names.length > MOST_GROUPS && <span class="muted">and {names.length - MOST_GROUPS} more</span>}
    </span>
  );
}
