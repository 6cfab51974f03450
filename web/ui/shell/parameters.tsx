// A list that passed over a misspelt filter would show the whole fleet as if it were the part that was asked for.
import type { JSX } from 'preact';
import type { PagePath } from '../../../core/model/pages.js';
import { useAddress } from '../data/address.js';
import { FILTER_TITLES, LABEL_PREFIX } from '../data/filters.js';
import { Card } from '../parts/card.js';
import { Empty } from '../parts/empty.js';
import { Page } from '../parts/page.js';

const FILTERS = [...Object.keys(FILTER_TITLES), `${LABEL_PREFIX}KEY`];

/** What each page with a list takes, beside `at`. */
const PARAMETERS: Partial<Record<PagePath, readonly string[]>> = {
  '/': [],
  '/applications': [...FILTERS, 'q', 'page'],
  '/application': ['id', 'state', 'address', 'host', 'environment', 'unjoined', 'page'],
  '/hosts': [...FILTERS, 'q', 'page'],
  '/host': ['name'],
  '/groups': ['q', 'page'],
  '/group': ['id', 'page'],
  '/activity': [...FILTERS, 'host', 'type', 'before'],
  '/automations': [],
  '/automation': ['id', 'status', 'page'],
  '/runs': ['automation', 'host', 'before'],
  '/findings': ['severity', 'code', 'state', 'page'],
  '/connect': [...FILTERS, 'to', 'view', 'address', 'port', 'metric', 'page'],
  '/states': ['q', 'source', 'status', 'locked', 'order', 'page'],
  '/search': ['type', 'name', 'key', 'value', 'tf_version', 'history', 'page'],
  '/plans': ['state', 'page'],
};

export function unknownParameters(path: string, params: URLSearchParams): string[] {
  const known = PARAMETERS[path as PagePath];
  const isKnown = (name: string): boolean =>
    name === 'at' || !known || known.includes(name.startsWith(LABEL_PREFIX) ? `${LABEL_PREFIX}KEY` : name);
  return [...new Set(params.keys())].filter((name) => !isKnown(name));
}

export function UnknownParameter({ path, name }: { path: string; name: string }): JSX.Element {
  const address = useAddress();
  const known = PARAMETERS[path as PagePath] ?? [];
  const typed = name.toLowerCase();
  const meant = known.find((each) => typed.length > 1 && (each.startsWith(typed) || typed === `${each}s`));
  const values = address.params.getAll(name);
  const ways = (
    <div class="row">
      {meant && FILTERS.at(-1) !== meant && (
        <a class="control" href={address.href({ [name]: undefined, [meant]: values })}>
          Use {meant}
        </a>
      )}
      <a class="control" href={address.href({ [name]: undefined })}>
        Leave it out
      </a>
    </div>
  );
  return (
    <Page title="Unknown filter">
      <Card>
        <Empty icon="search" tone="warn" title={`This page has no filter “${name}”`} action={ways}>
          {known.length > 0 && `It takes ${known.join(', ')}.`}
        </Empty>
      </Card>
    </Page>
  );
}
