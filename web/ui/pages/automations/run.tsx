// One run, with its output as it is written.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import type { RunDetail, RunHostSummary } from '../../../../core/model/automation.js';
import { pageUrl, useAddress } from '../../data/address.js';
import { client } from '../../data/api.js';
import { useLive } from '../../data/live.js';
import { useData, type Data } from '../../data/use-data.js';
import { Card } from '../../parts/card.js';
import { Facts } from '../../parts/facts.js';
import { HostLink } from '../../parts/links.js';
import { Loaded } from '../../parts/loaded.js';
import { Page } from '../../parts/page.js';
import { Table, type Column } from '../../parts/table.js';
import { formatTime, webUrl } from '../../text/format.js';
import { lengthOf } from './runs.js';
import { AutomationLink, Said, Status } from './status.js';

/** As often as the server stores it. */
const OUTPUT_MS = 1000;
const NEAR_END_PX = 24;

const WITHOUT_RESULT: Partial<Record<RunDetail['status'], string>> = {
  refused: 'Nothing was launched, and its hosts stayed due. This counts as a failure.',
  postponed: 'Nothing was launched, and its hosts stayed due.',
  interrupted: 'It ended early. The hosts that have no result stayed due.',
};

/** The pulse does not tell when output grows, so a run is polled until it ends. After that it never changes. */
export function useRun(id: string | number): Data<RunDetail> {
  const data = useData((call) => client.run(Number(id), call), id, { refresh: 'never' });
  const isFollowed = useLive().failure === undefined && data.value?.status === 'running';
  useEffect(() => {
    if (!isFollowed) return undefined;
    const timer = setInterval(() => document.hidden || data.retry(), OUTPUT_MS);
    return () => clearInterval(timer);
  }, [isFollowed]);
  return data;
}

/** It keeps to the end, where a run is or where it failed, unless the reader has scrolled away. */
export function Output({ run: { id, output, status } }: { run: RunDetail }): JSX.Element {
  const box = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    if (isAtEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [output]);

  function onScroll({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: JSX.TargetedEvent<HTMLElement>): void {
    isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PX;
  }

  if (output === null) {
    return (
      <p class="card-body muted">
        Output needs a token with the scope <code>read</code>.
      </p>
    );
  }
  if (output === '') return <p class="card-body muted">{status === 'running' ? 'No output yet.' : 'No output.'}</p>;
  return (
    <pre class="output" ref={box} tabIndex={0} role="region" aria-label={`Output of run ${id}`} onScroll={onScroll}>
      {output}
    </pre>
  );
}

const COLUMNS: Column<RunHostSummary>[] = [
  { title: 'Host', cell: ({ hostname }) => <HostLink name={hostname} /> },
  {
    title: 'Result',
    fit: 'tight',
    cell: ({ status }) => (status === 'due' ? <span class="muted">none</span> : <Status of={status} />),
  },
  { title: 'Due because', cell: ({ reason }) => reason },
  { title: 'Error', cell: ({ error }) => <Said text={error} /> },
];

function Run({ run }: { run: RunDetail }): JSX.Element {
  const job = run.url && webUrl(run.url);
  return (
    <>
      <Card>
        <Facts
          across
          facts={[
            ['Automation', <AutomationLink name={run.automation} />],
            ['Started', formatTime(run.started_at)],
            ['Took', lengthOf(run)],
            [
              'Job',
              job && (
                <a class="link" href={job} target="_blank" rel="noreferrer">
                  Open in AWX
                </a>
              ),
            ],
          ]}
        />
      </Card>
      {run.error && (
        <Card title="Error" padded>
          <Said text={run.error} />
        </Card>
      )}
      <Card title="Hosts" note={useLive().pulse.viewer.only && 'those that this token sees'}>
        <Table columns={COLUMNS} rows={run.hosts} keyOf={({ hostname }) => hostname} />
      </Card>
      <Card title="Output" note={run.output && 'redacted'}>
        <Output run={run} />
      </Card>
    </>
  );
}

export function RunPage(): JSX.Element {
  const id = useAddress().text('id') ?? '';
  const data = useRun(id);
  const status = data.value?.status;
  return (
    <Page
      title={`Run ${id}`}
      trail={[
        ['Automations', pageUrl('/automations')],
        ['Runs', pageUrl('/runs')],
      ]}
      badges={status && <Status of={status} />}
      lead={status && WITHOUT_RESULT[status]}
    >
      <Loaded data={data}>{(run) => <Run run={run} />}</Loaded>
    </Page>
  );
}
