import type { JSX } from 'preact';
import type { TargetPreview } from '../../../../core/model/pages.js';
import { useAddress, usePaging } from '../../data/address.js';
import { get } from '../../data/api.js';
import { useData } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { NoMatch } from '../../parts/empty.js';
import { FieldMenu } from '../../parts/fleet-filters.js';
import { Loaded } from '../../parts/loaded.js';
import { Pager } from '../../parts/pager.js';
import { Table, type Column } from '../../parts/table.js';
import { Tabs } from '../../parts/tabs.js';
import { TextBox } from '../../parts/text-box.js';
import { CheckedSnippet, PREVIEWED, Refused } from './preview.js';
import { Reach } from './reach.js';
import { NODE_EXPORTER_PORT, scrapeJob, viewQuery, type Connection, type Scraping, type View } from './snippets.js';

const VIEWS: readonly (readonly [View, title: string, purpose: string])[] = [
  [
    'endpoints',
    'Exporters',
    'Every port in metrics, or one key, with the job, path and scheme that its application gives.',
  ],
  ['hosts', 'Machines', 'Each machine once, however many applications it runs: for node_exporter.'],
  ['probes', 'Probes', 'Domains over HTTP and ports over TCP, through a blackbox exporter.'],
];

function Target({ target, labels }: TargetPreview['targets'][number]): JSX.Element {
  const how = [labels.__scheme__, labels.__metrics_path__].filter(Boolean).join(' ');
  return (
    <>
      <code>{target}</code>
      {how && <div class="mono muted">{how}</div>}
    </>
  );
}

function Whose({ labels }: TargetPreview['targets'][number]): JSX.Element {
  return (
    <>
      {labels.__meta_kabang_application} <span class="muted">{labels.__meta_kabang_environment}</span>
    </>
  );
}

const COLUMNS: Column<TargetPreview['targets'][number]>[] = [
  { title: 'Target', cell: (each) => <Target {...each} /> },
  { title: 'Application', cell: (each) => <Whose {...each} /> },
];

export function PrometheusSetup(connection: Connection): JSX.Element {
  const address = useAddress();
  const paging = usePaging(PREVIEWED);
  const [view, , purpose] = VIEWS.find(([name]) => name === address.text('view')) ?? (VIEWS[0] as (typeof VIEWS)[0]);
  const metric = address.text('metric');
  const scraping: Scraping = { ...connection, view, metric, port: address.text('port')?.trim() };
  const query = { view, ...viewQuery(scraping), ...paging };
  const data = useData((call) => get('/api/ui/targets', query, call), query);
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
            {view === 'endpoints' && (
              <FieldMenu
                single
                field="metric"
                title="One key"
                chosen={metric ? [metric] : []}
                onChange={(chosen) => address.set({ metric: chosen })}
              />
            )}
          </div>
          <CheckedSnippet preview={data} name="prometheus.yml" text={scrapeJob(scraping)} />
          <p>The URL is the one this browser uses. Change its host if Prometheus reaches Kabang by another name.</p>
        </div>
      </Card>
      <Card title="Targets that Prometheus gets">
        <Loaded data={data}>
          {({ refusal, total, targets }) => {
            if (refusal) return <Refused by={refusal} effect="Prometheus keeps the targets that it has." />;
            if (total === 0) return <NoMatch noun="target" />;
            return (
              <>
                <Table columns={COLUMNS} rows={targets} keyOf={JSON.stringify} />
                <Pager total={total} noun="target" {...paging} />
              </>
            );
          }}
        </Loaded>
      </Card>
    </>
  );
}
