import type { JSX } from 'preact';
import type { TargetPreview } from '../../../../core/model/pages.js';
import { useAddress } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Empty, NoMatch } from '../../parts/empty.js';
import { FieldMenu } from '../../parts/fleet-filters.js';
import { Loaded } from '../../parts/loaded.js';
import { Snippet } from '../../parts/snippet.js';
import { Table, type Column } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { TextBox } from '../../parts/text-box.js';
import { previewNote } from '../../text/format.js';
import { Reach } from './reach.js';
import { NODE_EXPORTER_PORT, scrapeJob, viewQuery, type Connection, type Scraping, type View } from './snippets.js';

const VIEWS: readonly (readonly [View, title: string, purpose: string])[] = [
  ['endpoints', 'Exporters', 'Every port in metrics, with the job, path and scheme that its application gives.'],
  ['hosts', 'Machines', 'Each machine once, however many applications it runs: for node_exporter.'],
  ['probes', 'Probes', 'Domains over HTTP and ports over TCP, through a blackbox exporter.'],
  ['default', 'One key', 'One key of metrics, from bare hosts whose ports are labels: for rules written for file SD.'],
];

const COLUMNS: Column<TargetPreview['targets'][number]>[] = [
  { title: 'Target', cell: ({ target }) => <code>{target}</code> },
  { title: 'Application', cell: ({ labels }) => labels.__meta_kabang_application },
  { title: 'Environment', fit: 'tight', cell: ({ labels }) => labels.__meta_kabang_environment },
];

function Targets(scraping: Scraping): JSX.Element {
  const query = { view: scraping.view, ...viewQuery(scraping) };
  const data = useData((call) => get('/api/ui/targets', query, call), query);
  return (
    <Card title="Matching targets" note={data.value && previewNote(data.value.targets.length, data.value.total)}>
      <Loaded data={data}>
        {({ total, targets }) =>
          total === 0 ? <NoMatch noun="target" /> : <Table columns={COLUMNS} rows={targets} keyOf={JSON.stringify} />
        }
      </Loaded>
    </Card>
  );
}

export function PrometheusSetup(connection: Connection): JSX.Element {
  const address = useAddress();
  const [view, , purpose] = VIEWS.find(([name]) => name === address.text('view')) ?? (VIEWS[0] as (typeof VIEWS)[0]);
  const metric = address.text('metric');
  const scraping: Scraping = { ...connection, view, metric, port: address.text('port') };
  const tabs = VIEWS.map(([name, text]) => ({ text, href: address.href({ view: name }), current: name === view }));
  return (
    <>
      <Card title="Scrape job" padded>
        <div class="stack">
          <Tabs compact label="What to scrape" tabs={tabs} />
          <p>{purpose}</p>
          <div class="toolbar">
            <Reach usual="hostname" />
            {view === 'hosts' && <TextBox label="Port" name="port" placeholder={NODE_EXPORTER_PORT} />}
            {view === 'default' && (
              <FieldMenu
                single
                field="metric"
                title="Key"
                chosen={metric ? [metric] : []}
                onChange={(chosen) => address.set({ metric: chosen })}
              />
            )}
          </div>
          {view === 'default' && !metric ? (
            <Empty icon="target" title="Choose the key to scrape" />
          ) : (
            <Snippet name="prometheus.yml" text={scrapeJob(scraping)} />
          )}
          <p>The URL is the one this browser uses. Change its host if Prometheus reaches Kabang by another name.</p>
        </div>
      </Card>
      <Targets {...scraping} />
    </>
  );
}
