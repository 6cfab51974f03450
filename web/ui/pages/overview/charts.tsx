import type { JSX } from 'preact';
import type { NamedCount } from '../../../../core/model/terraboard.js';
import { pageUrl } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Loaded } from '../../parts/loaded.js';
import { Ring, type Slice } from './ring.js';
import { sumOf } from './sources.js';

const MOST_SLICES = 6;

/** The first six, and the rest as one. */
function slicesOf(counts: readonly NamedCount[], hrefOf: (name: string | undefined) => string): Slice[] {
  const slices = counts.slice(0, MOST_SLICES).map(({ name, count }, at) => ({
    name: name || 'unknown',
    count: Number(count),
    colour: `${at}`,
    href: hrefOf(name),
  }));
  const rest = counts.slice(MOST_SLICES);
  if (rest.length === 0) return slices;
  const count = rest.reduce((sum, each) => sum + Number(each.count), 0);
  const sole = rest.length === 1 ? rest[0]?.name : undefined;
  return [...slices, { name: sole || `${rest.length} more`, count, colour: 'rest', href: hrefOf(sole) }];
}

export function Charts(): JSX.Element {
  const { sources } = useLive().pulse;
  const types = useData((call) => get('/api/resource/types/count', {}, call));
  const versions = useData((call) => get('/api/lineages/tfversion/count', { orderBy: 'version' }, call));
  const locked = sumOf(sources, 'locked');
  const locks: Slice[] = [
    { name: 'locked', count: locked, colour: 'warn', href: pageUrl('/states', { locked: 'true' }) },
    {
      name: 'unlocked',
      count: sumOf(sources, 'states') - locked,
      colour: 'rest',
      href: pageUrl('/states', { locked: 'false' }),
    },
  ];
  return (
    <div class="columns charts">
      <Card title="Resource types">
        <Loaded data={types}>
          {(counts) => <Ring noun="resource" slices={slicesOf(counts, (type) => pageUrl('/search', { type }))} />}
        </Loaded>
      </Card>
      <Card title="Terraform versions">
        <Loaded data={versions}>
          {(counts) => (
            <Ring noun="state" slices={slicesOf(counts, (name) => pageUrl('/search', { tf_version: name }))} />
          )}
        </Loaded>
      </Card>
      <Card title="Locks">
        <Ring noun="state" slices={locks} />
      </Card>
    </div>
  );
}
