// The three faces of whatever is fetched: on its way, there, or failed.
import type { ComponentChildren, JSX } from 'preact';
import { ApiError, messageOf } from '../../../core/model/errors.js';
import { hasStatus, useLive } from '../data/live.js';
import { REFUSALS, type Data } from '../data/use-data.js';
import { Empty } from './empty.js';
import './loaded.css';
import { Notice } from './notice.js';

export function Skeleton(): JSX.Element {
  return (
    <div class="skeleton" role="status" aria-busy="true" aria-label="Loading">
      <i />
      <i />
      <i />
      <i />
    </div>
  );
}

export function Failure({ error, retry }: Pick<Data<unknown>, 'error' | 'retry'>): JSX.Element {
  const title = error instanceof ApiError ? error.error : 'This could not be loaded';
  const details = error instanceof ApiError ? error.details : messageOf(error);
  if (hasStatus(error, ...REFUSALS)) {
    return (
      <Empty icon="search" title={title}>
        {details}
      </Empty>
    );
  }
  const again = (
    <button class="control" type="button" onClick={retry}>
      Try again
    </button>
  );
  return (
    <Empty icon="error" tone="bad" title={title} action={again}>
      {details}
    </Empty>
  );
}

interface Props<Value> {
  data: Data<Value>;
  children: (value: Value) => ComponentChildren;
}

export function Loaded<Value>({ data: { value, error, busy, retry }, children }: Props<Value>): JSX.Element {
  const serverIsGone = useLive().failure !== undefined;
  if (value === undefined) return error === undefined ? <Skeleton /> : <Failure error={error} retry={retry} />;
  return (
    <div class="loaded" aria-busy={busy}>
      {error !== undefined && !serverIsGone && (
        <Notice tone="warn" title="This could not be refreshed.">
          {messageOf(error)}
        </Notice>
      )}
      {children(value)}
    </div>
  );
}
