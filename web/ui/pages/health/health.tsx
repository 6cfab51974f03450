// The health of declared targets as Prometheus last told it, and how it reads in a badge or a column.
import type { JSX } from 'preact';
import type { RequestOptions } from '../../../../core/client/client.js';
import type { Query } from '../../../../core/client/request.js';
import type { HostScraping, PageCoverage, Scraping } from '../../../../core/model/coverage.js';
import type { HostSummary } from '../../../../core/model/fleet-answers.js';
import { get } from '../../data/api.js';
import { useAsOf } from '../../data/as-of.js';
import { useLive } from '../../data/live.js';
import { useData, type Data } from '../../data/use-data.js';
import { Dot, type Tone } from '../../parts/badge.js';
import type { Column } from '../../parts/table.js';
import { Age } from '../../parts/time.js';

/** With no `servers`, none is configured. For a past time there is no value, since health is not kept. */
export type Health = Data<PageCoverage | undefined>;

/** Health changes with no change of the fleet, so it is asked for with every pulse. */
export function useHealth(path: '/api/ui/coverage' | '/api/ui/health', query: Query): Health {
  const isPast = useAsOf() !== undefined;
  const { prometheus } = useLive().pulse;
  async function load(call: RequestOptions): Promise<PageCoverage | undefined> {
    if (isPast) return undefined;
    return prometheus ? get(path, query, call) : { servers: [] };
  }
  return useData(load, [isPast, query], { refresh: 'always' });
}

const TONES: Record<Scraping['status'], Tone> = {
  down: 'bad',
  absent: 'warn',
  dropped: 'warn',
  unknown: 'plain',
  up: 'good',
};

/** Nobody need be alarmed about a host in maintenance or provisioning. */
export function toneOf({ status, host_status }: HostScraping): Tone {
  return status === 'up' || host_status === 'active' ? TONES[status] : 'plain';
}

/** The worst of some targets, such as "1 of 3 down". Undefined if there are none. */
export function verdictOnTargets(targets: readonly HostScraping[] = []): [text: string, tone: Tone] | undefined {
  const alike = Object.keys(TONES).map((worst) => targets.filter(({ status }) => status === worst));
  const [first, ...others] = alike.find(({ length }) => length > 0) ?? [];
  if (!first) return undefined;
  const share = others.length + 1 < targets.length ? `${others.length + 1} of ${targets.length} ` : '';
  return [share + first.status, [first, ...others].map(toneOf).find((tone) => tone !== 'plain') ?? 'plain'];
}

/** When the oldest of some targets was last scraped. */
export function Scraped({ targets }: { targets: readonly Scraping[] }): JSX.Element | null {
  const times = targets.flatMap(({ last_scrape: time }) => (time ? Date.parse(time) : []));
  return times.length > 0 ? <Age of={Math.min(...times)} /> : null;
}

/** A column for a list of these hosts, with their filters or one declaration. There is none with no Prometheus. */
export function useHealthColumn(hosts: readonly HostSummary[] = [], query: Query = {}): Column<HostSummary>[] {
  const { value, error } = useHealth('/api/ui/health', { ...query, host: hosts.map(({ hostname }) => hostname) });

  function cell({ hostname }: HostSummary): JSX.Element | null {
    if (error !== undefined) return <span class="muted">not known</span>;
    const targets = value?.targets?.filter((each) => each.hostname.toLowerCase() === hostname.toLowerCase()) ?? [];
    const [text, tone] = verdictOnTargets(targets) ?? [];
    return text ? <Dot tone={tone}>{text}</Dot> : null;
  }
  return value?.servers.length ? [{ title: 'Health', fit: 'tight', cell }] : [];
}
