// All that there is to show before the server has said who is asking.
import type { JSX } from 'preact';
import { messageOf } from '../../../core/model/errors.js';
import { hasStatus } from '../data/live.js';
import { Card } from '../parts/card.js';
import { Empty } from '../parts/empty.js';
import { Skeleton } from '../parts/loaded.js';
import { Brand } from './sidebar.js';

function Reason({ failure }: { failure: unknown }): JSX.Element {
  if (failure === undefined) return <Skeleton />;
  if (hasStatus(failure, 401)) {
    const signIn = (
      <button class="control" type="button" onClick={() => location.reload()}>
        Sign in
      </button>
    );
    return (
      <Empty icon="lock" tone="accent" title="This server needs a token" action={signIn}>
        When your browser asks, give any user name, and the token as the password.
      </Empty>
    );
  }
  if (hasStatus(failure, 403)) {
    return (
      <Empty icon="lock" tone="warn" title="The server refuses this browser">
        {failure.details} A browser keeps a token until it is closed; a private window asks for another.
      </Empty>
    );
  }
  return (
    <Empty icon="error" tone="bad" title="The server does not answer">
      {messageOf(failure)}. This page keeps trying.
    </Empty>
  );
}

export function Gate({ failure }: { failure: unknown }): JSX.Element {
  return (
    <main class="gate">
      <h1>
        <Brand />
      </h1>
      <Card>
        <Reason failure={failure} />
      </Card>
    </main>
  );
}
