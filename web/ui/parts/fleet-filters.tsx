import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { labelPair, parseLabelPair } from '../../../core/model/pages.js';
import { useAddress } from '../data/address.js';
import { get } from '../data/api.js';
import { useAsOf } from '../data/as-of.js';
import { FILTER_TITLES, filtersIn, LABEL_PREFIX, type Filters } from '../data/filters.js';
import { Menu } from './menu.js';

/** A menu of the values that hosts have in one field. */
export function FieldMenu({
  field,
  ...menu
}: { field: string } & Omit<Parameters<typeof Menu>[0], 'load'>): JSX.Element {
  const at = useAsOf();
  return <Menu {...menu} load={(q, call) => get('/api/ui/values', { field, q, at }, call)} />;
}

function LabelMenu({ filters }: { filters: Filters }): JSX.Element {
  const address = useAddress();
  const labels = Object.entries(filters).filter(([name]) => name.startsWith(LABEL_PREFIX));
  const chosen = labels.flatMap(([name, values]) =>
    values.map((value) => labelPair(name.slice(LABEL_PREFIX.length), value)),
  );

  function onChange(pairs: string[]): void {
    const changes: Record<string, string[]> = Object.fromEntries(labels.map(([name]) => [name, []]));
    for (const [key, value] of pairs.map(parseLabelPair)) (changes[LABEL_PREFIX + key] ??= []).push(value);
    address.set(changes);
  }

  return <FieldMenu field="labels" title="Label" chosen={chosen} onChange={onChange} />;
}

/** The `usual` filters, those in use, and on request all the others. */
export function FleetFilters({ usual }: { usual: readonly string[] }): JSX.Element {
  const address = useAddress();
  const filters = filtersIn(address.params);
  const used = Object.keys(filters);
  // A filter stays after its last value is taken out: its menu is still open.
  const [everUsed] = useState(new Set<string>());
  for (const name of used) everUsed.add(name.startsWith(LABEL_PREFIX) ? 'labels' : name);
  const [all, showAll] = useState(false);
  const isShown = (name: string): boolean => all || usual.includes(name) || everUsed.has(name);

  return (
    <>
      {Object.entries(FILTER_TITLES)
        .filter(([name]) => isShown(name))
        .map(([name, title]) => (
          <FieldMenu
            key={name}
            field={name}
            title={title}
            chosen={filters[name] ?? []}
            onChange={(values) => address.set({ [name]: values })}
          />
        ))}
      {isShown('labels') && <LabelMenu filters={filters} />}
      <button class="control quiet" type="button" aria-expanded={all} onClick={() => showAll(!all)}>
        {all ? 'Fewer' : 'More'}
      </button>
      {used.length > 0 && (
        <a class="control quiet" href={address.href(Object.fromEntries(used.map((name) => [name, undefined])))}>
          Clear
        </a>
      )}
    </>
  );
}
